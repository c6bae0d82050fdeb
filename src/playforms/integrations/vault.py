"""HashiCorp Vault's key-value engines, versions 1 and 2."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from pydantic import Field, SecretStr

from playforms.errors import Invalid, NotFound, Unavailable
from playforms.integrations import http
from playforms.settings import EnvSettings

_TIMEOUT_SECONDS = 10


class VaultSettings(EnvSettings):
    """The secret store `vault`, when none of that name is declared"""

    vault_addr: str = Field("", description="Address of HashiCorp Vault.")
    vault_token: SecretStr = Field(SecretStr(""), description="Its token.")
    vault_namespace: str = Field("", description="Its namespace.")
    vault_kv_version: int = Field(2, ge=1, le=2, description="Version of its KV engine.")
    vault_default_mount: str = Field("secret", description="Mount of a path without a `/`.")
    vault_skip_verify: bool = Field(False, description="Do not check its certificate.")
    vault_cache_ttl_ms: int = Field(60000, ge=0, description="How long a secret stays in memory.")


@dataclass(frozen=True)
class Vault:
    name: str
    url: str
    token: str = field(repr=False)
    namespace: str
    kv_version: int
    default_mount: str
    tls: http.Tls
    cache_seconds: float

    def read(self, reference: str) -> dict[str, Any]:
        data = self._get(self._path(reference), f"'{reference}'")
        secret = data.get("data") if self.kv_version == 2 else data
        if not isinstance(secret, dict):
            raise NotFound(f"The secret store '{self.name}' has no secret at '{reference}'")
        return secret

    def token_facts(self) -> dict[str, Any]:
        """Proves the address and the token, and reads no secret."""
        data = self._get("auth/token/lookup-self", "its token")
        return {key: data.get(key) for key in ("ttl", "renewable", "policies")}

    def mounts(self) -> list[dict[str, Any]]:
        engines = self._get("sys/internal/ui/mounts", "its mounts").get("secret") or {}
        return [
            {"path": path.rstrip("/"), "version": (engine.get("options") or {}).get("version", "1")}
            for path, engine in sorted(engines.items())
            if engine.get("type") == "kv"
        ]

    def _path(self, reference: str) -> str:
        parts = reference.strip("/").split("/")
        if len(parts) == 1:
            parts.insert(0, self.default_mount)
        # These two are Vault's own API, where a read gives away the token or the configuration.
        if {"", ".", ".."} & set(parts) or parts[0] in ("auth", "sys"):
            raise Invalid(f"'{reference}' is not the path of a secret")
        if self.kv_version == 2 and "data" not in parts[1:2]:
            parts.insert(1, "data")
        return quote("/".join(parts))

    def _get(self, path: str, subject: str) -> dict[str, Any]:
        headers = {"X-Vault-Token": self.token}
        if self.namespace:
            headers["X-Vault-Namespace"] = self.namespace
        answer = http.request(
            "GET", f"{self.url}/v1/{path}", tls=self.tls, timeout=_TIMEOUT_SECONDS, headers=headers
        )
        store = f"The secret store '{self.name}'"
        if answer.status_code == 404:
            hint = f"it is read as KV version {self.kv_version}"
            raise NotFound(f"{store} has nothing at {subject}", hint)
        if answer.status_code == 403:
            raise Invalid(f"{store} refused access to {subject}", "check its token")
        if not answer.is_success:
            raise Unavailable(f"{store} answered {answer.status_code} for {subject}")
        try:
            return dict(answer.json()["data"])
        except (ValueError, KeyError, TypeError):
            raise Invalid(f"{store} does not answer as HashiCorp Vault does") from None
