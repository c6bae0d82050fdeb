"""Environment variables. Each area declares its own beside its code, as an `EnvSettings`."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from playforms import cron, yaml12
from playforms.errors import PlayformsError

# No child process inherits these, and no seed can refer to them.
SERVER_SECRETS = (
    "ACCESS_TOKEN_SECRET",
    "ADMIN_PASSWORD",
    "ANSIBLEFORMS_ENCRYPTION_SECRET",
    "DATABASE_URL",
    "DB_PASSWORD",
    "ENCRYPTION_SECRET",
    "ENCRYPTION_SECRET_PREVIOUS",
    "METRICS_TOKEN",
    "MYSQL_PWD",
    "PGPASSWORD",
    "PLAYFORMS_TOKEN",
    "VAULT_TOKEN",
)
_EVERY_PROGRAM_NEEDS = {"HOME", "LANG", "LC_ALL", "PATH", "TMPDIR", "TZ", "USER"}
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def _seconds(value: Any) -> Any:
    if isinstance(value, str) and value[-1:].lower() in _UNIT_SECONDS and value[:-1].isdecimal():
        return int(value[:-1]) * _UNIT_SECONDS[value[-1].lower()]
    return value


def _cron(expression: str) -> str:
    if expression and not cron.is_valid(expression):
        raise ValueError("not a cron expression of five or six fields")
    return expression


Duration = Annotated[int, BeforeValidator(_seconds), Field(gt=0)]
Cron = Annotated[str, AfterValidator(_cron)]
Location = Annotated[Path, AfterValidator(Path.absolute)]
LogLevel = Literal["emerg", "alert", "crit", "error", "warning", "notice", "info", "debug"]


class EnvSettings(BaseSettings):
    """A variable is its field's name in capitals. Each `SecretStr` has a `_FILE` twin."""

    model_config = SettingsConfigDict(frozen=True, env_ignore_empty=True, defer_build=True)

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            causes = (f"{str(each['loc'][0]).upper()}: {each['msg']}" for each in error.errors())
            raise PlayformsError("Invalid setting", "; ".join(causes)) from None

    @model_validator(mode="before")
    @classmethod
    def _read_secret_files(cls, values: dict[str, Any]) -> dict[str, Any]:
        for name, field in cls.model_fields.items():
            twin = f"{name.upper()}_FILE"
            if field.annotation is SecretStr and (path := os.environ.get(twin)):
                if name in values:
                    raise PlayformsError(f"Set {name.upper()} or {twin}, not both")
                try:
                    values[name] = secret_text(Path(path).read_bytes())
                except (OSError, UnicodeDecodeError) as error:
                    raise PlayformsError(f"{twin} cannot be read", str(error)) from None
        return values


class Settings(EnvSettings):
    """Server"""

    data_dir: Location = Field(
        Path("persistent"),
        validate_default=True,
        description="Folder of the database, keys, logs, forms and clones.",
    )
    database_url: SecretStr = Field(
        SecretStr(""),
        description="`postgresql://…` or `sqlite:///…`. Default: `playforms.db` in `DATA_DIR`.",
    )
    host: str = Field("127.0.0.1", description="Address to listen on.")
    port: int = Field(8000, ge=0, le=65535, description="Port to listen on.")
    base_url: str = Field("", description="Path prefix of every page and route, such as `/forms`.")
    allow_schema_creation: bool = Field(True, description="Create the tables in an empty database.")
    encryption_secret: SecretStr = Field(
        SecretStr(""),
        description="Encrypts stored secrets. Required with PostgreSQL; generated with SQLite.",
    )
    config_seed_path: Location | None = Field(None, description="The config seed. Unset: no seed.")
    config_seed_reload_seconds: float = Field(
        60, ge=0, description="Seconds between looks at the seed. 0: no poll."
    )
    config_seed_reload_cron: Cron = Field(
        "", description="When to look at the seed; wins over the seconds."
    )
    repo_path: Location | None = Field(None, description="Clones. Default: `repositories/`.")
    git_timeout_seconds: int = Field(300, gt=0, description="Longest run of one git command.")
    log_path: Location | None = Field(None, description="Log folder. Default: `logs/`.")
    log_level: LogLevel = Field("notice", description="Lowest level in the log file.")
    log_console_level: LogLevel = Field("notice", description="Lowest level on standard error.")
    log_tz: ZoneInfo = Field(ZoneInfo("UTC"), description="Time zone of logs and cron.")
    metrics_token: SecretStr = Field(
        SecretStr(""), description="Bearer token of `/api/v2/metrics`. Unset: no metrics."
    )
    yaml_max_mb: int = Field(10, gt=0, description="Largest YAML file, aliases expanded.")
    yaml_max_depth: int = Field(100, gt=0, le=200, description="Deepest nesting in a YAML file.")
    request_max_mb: int = Field(10, gt=0, description="Largest request body, uploads apart.")
    upload_max_mb: int = Field(256, gt=0, description="Largest upload.")

    @cached_property
    def prefix(self) -> str:
        """`BASE_URL` as "" or "/forms"."""
        return f"/{self.base_url.strip('/')}".rstrip("/")

    @property
    def yaml_limits(self) -> yaml12.Limits:
        return yaml12.Limits(self.yaml_max_mb * 2**20, self.yaml_max_depth)

    @property
    def log_file(self) -> Path:
        return (self.log_path or self.data_dir / "logs") / "playforms.log"

    @property
    def keys_dir(self) -> Path:
        return self.data_dir / "keys"


def secret_text(data: bytes) -> str:
    """A secret from a file, without the line ending that editors and `echo` add."""
    return data.decode("utf-8-sig").rstrip("\r\n")


def is_server_secret(variable: str) -> bool:
    return variable.upper().removesuffix("_FILE") in SERVER_SECRETS


def child_environment(withheld: Iterable[str] = ()) -> dict[str, str]:
    """Our environment without the server's secrets, nor the `withheld` variables."""
    hidden = set(withheld) - _EVERY_PROGRAM_NEEDS
    return {
        name: value
        for name, value in os.environ.items()
        if name not in hidden and not is_server_secret(name)
    }


def listed(setting: str) -> list[str]:
    """The entries between commas."""
    return [part for each in setting.split(",") if (part := each.strip())]
