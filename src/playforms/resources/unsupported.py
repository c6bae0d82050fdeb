"""The one table of AnsibleForms features that Playforms lacks.

A seed may declare them, so that one file serves both products. They are named by `seed check`,
at boot and in Status, and whatever needs one fails with its reason.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from playforms.errors import Invalid
from playforms.resources.integrity import Outcome
from playforms.resources.kinds.appearance import Defaults
from playforms.resources.kinds.channel import Channel
from playforms.resources.kinds.repository import TWO_WAY_FLAGS, Repository
from playforms.resources.kinds.runner import Runner
from playforms.resources.kinds.secret_store import SecretStore
from playforms.resources.record import Finder, Record, caption, name_of
from playforms.resources.state import as_record


@dataclass(frozen=True)
class Lack:
    """A seed section that has no kind, or the records of a kind that pass `is_needed_by`."""

    feature: str
    sections: tuple[str, ...] = ()
    kind: type[Record] | None = None
    is_needed_by: Callable[[Any, Finder], bool] = lambda record, find: True

    def reason(self, subject: str) -> str:
        return f"Not supported: {self.feature} ({subject})"


def _uses_microsoft_365(channel: Channel, find: Finder) -> bool:
    login = find("credentials", channel.credential)
    return channel.type == "mail" and getattr(login, "credential_type", "") == "entraid"


NOT_SUPPORTED = (
    Lack("the chat assistant", sections=("chat", "chat_assistant")),
    Lack("the MCP server", sections=("mcp",)),
    Lack(
        "CyberArk and other secret stores that are not HashiCorp Vault",
        kind=SecretStore,
        is_needed_by=lambda store, _: store.type != "vault",
    ),
    Lack("mail through Microsoft 365", kind=Channel, is_needed_by=_uses_microsoft_365),
    Lack(
        "two-way git sync of admin objects",
        kind=Repository,
        is_needed_by=lambda repository, _: any(getattr(repository, f) for f in TWO_WAY_FLAGS),
    ),
    Lack(
        "interface languages other than English and French",
        kind=Defaults,
        is_needed_by=lambda defaults, _: defaults.default_language not in ("", "en", "fr"),
    ),
    Lack(
        "Semaphore, Rundeck and Jenkins runners",
        kind=Runner,
        is_needed_by=lambda runner, _: runner.type not in ("awx", "rte"),
    ),
)
SECTIONS = {section: lack for lack in NOT_SUPPORTED for section in lack.sections}


def in_records(outcome: Outcome) -> dict[tuple[type[Record], str], str]:
    """The reason for each record that needs something we lack."""
    return {
        (lack.kind, name): lack.reason(caption(lack.kind, name))
        for lack in NOT_SUPPORTED
        if lack.kind
        for name, values in outcome.all(lack.kind).items()
        if lack.is_needed_by(as_record(lack.kind, values), outcome.find)
    }


def require_supported(record: Record, find: Finder = lambda section, name: None) -> None:
    kind = type(record)
    for lack in NOT_SUPPORTED:
        if lack.kind is kind and lack.is_needed_by(record, find):
            raise Invalid(lack.reason(caption(kind, name_of(kind, vars(record)))))
