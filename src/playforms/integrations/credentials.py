"""Finds the credential that a form or another record names."""

import re
from typing import Any

from playforms.errors import Forbidden, NotFound, PlayformsError
from playforms.resources.kinds.credential import Credential
from playforms.resources.store import Store


class Credentials:
    def __init__(self, store: Store) -> None:
        self._store = store

    def named(self, name: str) -> Credential:
        """By its exact name, ready to sign in with."""
        credential = self._store.get(Credential, name).record
        if credential.secret_store:
            raise PlayformsError(f"Not supported: secret stores (credential:{name})")
        return credential

    def match(self, reference: str) -> str:
        """The name that a form's reference means: exact, else a regex, else `a,b`'s fallback."""
        if reference == "__self__":
            raise Forbidden("The credential __self__ is not available; use `playforms backup`")
        if self._store.find(Credential, reference):
            return reference
        names = [stored.values["name"] for stored in self._store.all(Credential)]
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
