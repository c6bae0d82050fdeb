"""What the form evaluator calls. Every method may be called from any thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from playforms.forms.placeholders.template import Template
from playforms.forms.placeholders.values import Scope, Value
from playforms.integrations.allow_lists import UNRESTRICTED, AllowLists
from playforms.integrations.credentials import Credentials
from playforms.periodic import Periodic
from playforms.resources.kinds.credential import Credential
from playforms.resources.store import Store
from playforms.settings import Settings


@dataclass(frozen=True, slots=True)
class Caller:
    """For whom an expression runs."""

    user: str = ""
    allowed: AllowLists = UNRESTRICTED
    locale: str = "en-US"
    time_zone: str = "UTC"


ANYONE = Caller()


class Sources:
    """Without a store it is offline: files can be read, and no outside system can be called."""

    def __init__(
        self, settings: Settings, store: Store | None = None, credentials: Credentials | None = None
    ) -> None:
        self._settings = settings

    def expression(
        self,
        template: Template,
        scope: Scope,
        caller: Caller = ANYONE,
        *,
        local: bool = False,
        ignore_incomplete: bool = False,
    ) -> Value:
        raise NotImplementedError

    def query(
        self,
        template: Template,
        scope: Scope,
        db_config: Any,
        caller: Caller = ANYONE,
        *,
        jq: str = "",
        ignore_incomplete: bool = False,
    ) -> Value:
        raise NotImplementedError

    def is_slow(self, template: Template) -> bool:
        raise NotImplementedError

    def matches(self, checks: Sequence[tuple[str, str]], caller: Caller = ANYONE) -> list[bool]:
        raise NotImplementedError

    def expression_problem(self, template: Template) -> str:
        raise NotImplementedError

    def jq_problem(self, program: str) -> str:
        raise NotImplementedError

    def test_database(self, credential: Credential) -> None:
        raise NotImplementedError

    def tasks(self) -> list[Periodic]:
        return []

    def stop(self) -> None:
        pass
