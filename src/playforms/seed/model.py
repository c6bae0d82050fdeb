"""A seed once it is read and checked: one model, whichever generation the file was written for."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from playforms.errors import PlayformsError, Problem
from playforms.resources.integrity import Breach
from playforms.resources.record import Record, Values
from playforms.yaml12 import Document, KeyPath


class SeedError(PlayformsError):
    """A refused seed: AnsibleForms' sentence first, then each problem with its place."""

    def __init__(
        self,
        headline: str,
        problems: list[Problem],
        *,
        remainder: "Seed | None" = None,
        breaches: Sequence[Breach] = (),
    ) -> None:
        super().__init__("\n".join([headline, *map(str, problems)]))
        self.headline, self.problems, self.breaches = headline, problems, breaches
        # The items that were valid, so that `seed check` can look further. Never to be applied.
        self.remainder = remainder


@dataclass(frozen=True, slots=True)
class Item:
    """The fields that the file declares for one record, and where it does."""

    values: Values = field(repr=False)
    path: KeyPath


@dataclass
class Section:
    items: dict[str, Item] = field(default_factory=dict)
    prune: bool | None = None


@dataclass(frozen=True)
class Seed:
    document: Document
    digest: str
    sections: dict[type[Record], Section]
    # Environment variables that it refers to; no playbook inherits them.
    variables: frozenset[str]
    # Values that `--skip-variables` left unknown.
    unresolved: frozenset[KeyPath]

    @property
    def section_names(self) -> list[str]:
        return [name for name in self.document.value or {} if name != "version"]
