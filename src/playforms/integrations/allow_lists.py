"""Which credentials, secret stores and runners a user's roles let them use. Pure."""

import re
from dataclasses import dataclass

from playforms.errors import Forbidden


@dataclass(frozen=True, slots=True)
class AllowLists:
    """`None` restricts nothing; an empty list allows nothing."""

    credentials: tuple[str, ...] | None = None
    secret_stores: tuple[str, ...] | None = None
    runners: tuple[str, ...] | None = None

    def require_credential(self, name: str) -> None:
        patterns = self.credentials
        if patterns is not None and not any(re.fullmatch(p, name, re.I) for p in patterns):
            raise _refusal("credential", name)

    def require_secret_store(self, name: str) -> None:
        _require_listed(self.secret_stores, "secret store", name)

    def require_runner(self, name: str) -> None:
        _require_listed(self.runners, "runner", name)


UNRESTRICTED = AllowLists()


def _require_listed(names: tuple[str, ...] | None, label: str, name: str) -> None:
    if names is not None and name.casefold() not in map(str.casefold, names):
        raise _refusal(label, name)


def _refusal(label: str, name: str) -> Forbidden:
    return Forbidden("No access", f"Your roles do not allow the {label} '{name}'")
