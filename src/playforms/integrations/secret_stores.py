"""Reads secrets from the declared stores. They are kept in memory for a moment, never on disk."""

import time
from typing import Any

from playforms.errors import Invalid
from playforms.integrations.http import Tls, tls_of
from playforms.integrations.vault import Vault, VaultSettings
from playforms.resources.kinds.credential import Credential
from playforms.resources.kinds.secret_store import SecretStore
from playforms.resources.store import Store, not_found
from playforms.resources.unsupported import require_supported

_DEFAULT_CACHE_SECONDS = 60


class SecretStores:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: dict[tuple[Vault, str], tuple[float, dict[str, Any]]] = {}

    def read(self, name: str, reference: str) -> dict[str, Any]:
        vault, now = self.open(name), time.monotonic()
        self._kept = {key: kept for key, kept in self._kept.copy().items() if kept[0] > now}
        if not (kept := self._kept.get((vault, reference))):
            kept = (now + vault.cache_seconds, vault.read(reference))
            self._kept[vault, reference] = kept
        return dict(kept[1])

    def open(self, which: str | int) -> Vault:
        if stored := self._store.find(SecretStore, which):
            return self._declared(stored.record)
        if which == "vault" and (settings := VaultSettings.load()).vault_addr:
            return _from_environment(settings)
        raise not_found(SecretStore, which)

    def _declared(self, record: SecretStore) -> Vault:
        require_supported(record)
        url, token, tls = record.url, record.token, tls_of(record)
        if record.credential:
            login = self._store.get(Credential, record.credential).record
            if login.secret_store:
                raise Invalid(
                    f"The credential of the secret store '{record.name}' must hold its own token"
                )
            url, token, tls = url or login.url, login.password or token, tls_of(record, login)
        if not url or not token:
            raise Invalid(f"The secret store '{record.name}' needs an address and a token")
        if record.kv_version not in (None, 1, 2):
            raise Invalid(f"kv_version of the secret store '{record.name}' must be 1 or 2")
        seconds = record.cache_ttl_seconds
        return Vault(
            name=record.name,
            url=url.rstrip("/"),
            token=token.strip(),
            namespace=record.namespace,
            kv_version=record.kv_version or 2,
            default_mount=record.default_mount.strip("/") or "secret",
            tls=tls,
            cache_seconds=_DEFAULT_CACHE_SECONDS if seconds is None else seconds,
        )


def _from_environment(settings: VaultSettings) -> Vault:
    return Vault(
        name="vault",
        url=settings.vault_addr.rstrip("/"),
        token=settings.vault_token.get_secret_value(),
        namespace=settings.vault_namespace,
        kv_version=settings.vault_kv_version,
        default_mount=settings.vault_default_mount,
        tls=Tls(ignore_certs=settings.vault_skip_verify),
        cache_seconds=settings.vault_cache_ttl_ms / 1000,
    )
