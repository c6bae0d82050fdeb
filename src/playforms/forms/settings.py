import re
from pathlib import Path

from pydantic import Field

from playforms.settings import Duration, EnvSettings, Location


class FormSettings(EnvSettings):
    """Forms"""

    config_path: Location | None = Field(None, description="Base config. Default: `config.yaml`.")
    forms_path: Location | None = Field(
        None, description="Used without one. Default: `forms.yaml`."
    )
    forms_folder_path: Location | None = Field(None, description="Form files. Default: `forms/`.")
    vars_files_path: Location | None = Field(
        None, description="Root of relative `varsFiles`. Default: `vars/`."
    )
    form_draft_lifetime: Duration = Field(
        8 * 3600, description="How long an open form is kept after its last change, such as `8h`."
    )
    form_max_rows: int = Field(5000, gt=0, description="Most rows in one form's tables and lists.")
    mask_extravars_regex: re.Pattern[str] = Field(
        re.compile("password|secret|token"),
        description="Extravars with such a key are masked in job views.",
    )

    @property
    def mask(self) -> re.Pattern[str]:
        return re.compile(self.mask_extravars_regex.pattern, re.IGNORECASE)

    def config_files(self, data_dir: Path) -> dict[str, Path]:
        """By their usual names. The first that exists is the config."""
        given = {"config.yaml": self.config_path, "forms.yaml": self.forms_path}
        return {name: path or data_dir / name for name, path in given.items()}

    def forms_folder(self, data_dir: Path) -> Path:
        return self.forms_folder_path or data_dir / "forms"
