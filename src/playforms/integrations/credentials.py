"""Finds the credential that a form or another record names."""

import re
from typing import Any

from playforms.errors import Forbidden, Invalid, NotFound
from playforms.integrations.allow_lists import UNRESTRICTED, AllowLists
from playforms.integrations.secret_stores import SecretStores
from playforms.resources.kinds.credential import Credential
from playforms.resources.record import Values, defaults
from playforms.resources.state import as_record
from playforms.resources.store import Store

_INLINE = re.compile(r"(?:secret:(?P<store>[^:]+)|vault):(?P<ref>.+)", re.DOTALL)
# The keys of a secret that fill each field of a credential; the first that is there wins.
_LOGIN_KEYS = {
    "user": ("user", "username", "login"),
    "password": ("password", "token", "api_key", "apikey", "secret"),
    "client_key": ("client_key", "private_key"),
    "key_passphrase": ("key_passphrase", "passphrase"),
}


class Credentials:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.stores = SecretStores(store)

    def resolve(self, reference: str, allowed: AllowLists = UNRESTRICTED) -> Credential:
        return self.named(self.authorize(reference, allowed))

    def record(self, reference: str, allowed: AllowLists = UNRESTRICTED) -> dict[str, Any]:
        """As an expression sees it: an inline reference gives every key of its secret."""
        if not (inline := _inline(name := self.authorize(reference, allowed))):
            return as_extravar(self.named(name))
        secret = self.stores.read(*inline)
        return {"user": "", "password": ""} | secret | _login(secret)

    def authorize(self, reference: str, allowed: AllowLists) -> str:
        """What `match` gives, if these lists allow it. Reads nothing from a secret store."""
        name = self.match(reference)
        inline = _inline(name)
        # A list of credentials also bounds inline references, until stores are listed too.
        if not inline or allowed.secret_stores is None:
            allowed.require_credential(name)
        if allowed.secret_stores is not None:
            store = inline[0] if inline else self._stored(name).secret_store
            if store:
                allowed.require_secret_store(store)
        return name

    def named(self, name: str) -> Credential:
        """By its exact name or inline reference, ready to sign in with."""
        credential = self._stored(name)
        if not credential.secret_store:
            return credential
        secret = self.stores.read(credential.secret_store, credential.secret_ref)
        login = _login(secret)
        if not login.keys() - {"user"}:
            keys = ", ".join(_LOGIN_KEYS["password"])
            raise Invalid(f"The secret of the credential '{name}' has none of the keys {keys}")
        if _inline(name):
            login |= _address(secret)
        return as_record(Credential, vars(credential) | login)

    def _stored(self, name: str) -> Credential:
        if not (inline := _inline(name)):
            return self._store.get(Credential, name).record
        values = {"name": name, "secret_store": inline[0], "secret_ref": inline[1]}
        plain = {"credential_type": "userpass", "is_database": False}
        return as_record(Credential, defaults(Credential) | values | plain)

    def match(self, reference: str) -> str:
        """The name that a form's reference means: exact, else a regex, else `a,b`'s fallback."""
        if reference == "__self__":
            raise Forbidden("The credential __self__ is not available; use `playforms backup`")
        if _inline(reference) or self._store.find(Credential, reference):
            return reference
        names = self._store.names(Credential)
        for choice in filter(None, map(str.strip, reference.split(",", 1))):
            if choice in names:
                return choice
            try:
                pattern = re.compile(choice, re.IGNORECASE)
            except re.error:
                continue
            # `prod` means "prod" before it means "nonprod".
            for matches in (pattern.fullmatch, pattern.search):
                if found := next(filter(matches, names), None):
                    return str(found)
        raise NotFound(f"No credential matches '{reference}'")


def as_extravar(credential: Credential) -> dict[str, Any]:
    fields = ["name", "user", "password", "host", "port"]
    if credential.is_database:
        fields += ["db_name", "db_type", "secure", "is_database"]
    return {name: getattr(credential, name) for name in fields}


def _inline(reference: str) -> tuple[str, str] | None:
    """The store and the path of `secret:<store>:<path>` or `vault:<path>`."""
    found = _INLINE.fullmatch(reference)
    return (found["store"] or "vault", found["ref"]) if found else None


def _login(secret: Values) -> Values:
    return {
        field: str(values[0])
        for field, keys in _LOGIN_KEYS.items()
        if (values := [secret[key] for key in keys if secret.get(key) is not None])
    }


def _address(secret: Values) -> Values:
    texts = {key: str(secret[key]) for key in ("host", "db_name", "db_type") if secret.get(key)}
    port = str(secret.get("port"))
    return texts | {"port": int(port) if port.isdecimal() else None}
