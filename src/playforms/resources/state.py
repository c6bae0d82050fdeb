"""Stored records and changes to them, as plain values."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from hashlib import sha256
from typing import Any, Generic

from playforms.errors import PlayformsError
from playforms.resources.record import MASK, Mark, R, Record, Values, attributes, caption, defaults

# Stands for a secret that does not decrypt. It equals no declared value, so an apply mends it.
UNREADABLE = "\0unreadable"


@dataclass(frozen=True, slots=True)
class Stored(Generic[R]):
    """A row, with its secrets decrypted. A single row that was never written has no id."""

    kind: type[R]
    id: int | None
    values: Values = field(repr=False)
    managed: bool = False
    # The fields that the seed declared at its last apply.
    seeded: frozenset[str] = frozenset()
    state: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def record(self) -> R:
        if UNREADABLE in self.values.values():
            name = self.values.get(self.kind.kind.key, "")
            raise PlayformsError(f"A secret of {caption(self.kind, name)} cannot be decrypted")
        return as_record(self.kind, self.values)

    def masked(self) -> Values:
        fields = attributes(self.kind)
        return {
            name: MASK if value and fields[name].is_secret else value
            for name, value in self.values.items()
        }


State = Mapping[type[Record], Mapping[str, Stored[Any]]]


@dataclass(frozen=True)
class Change:
    """Creates (no `before`), updates or deletes (no `values`) one record.

    `values` holds every field. A hashed field that differs from `before` is still in clear.
    """

    kind: type[Record]
    name: str
    before: Stored[Any] | None
    values: Values | None = field(repr=False)
    managed: bool = False
    seeded: frozenset[str] = frozenset()
    state: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def caption(self) -> str:
        return caption(self.kind, self.name)

    @cached_property
    def changed_fields(self) -> list[str]:
        old = self.before.values if self.before else defaults(self.kind)
        return [name for name, value in (self.values or {}).items() if value != old[name]]

    @property
    def new_passwords(self) -> list[str]:
        values, hashed = self.values or {}, hashed_fields(self.kind)
        return [values[name] for name in hashed if name in self.changed_fields and values[name]]


def edit(stored: Stored[Any], name: str, given: Values) -> Change:
    """A change to some fields that leaves the seed's claim as it is."""
    return Change(stored.kind, name, stored, stored.values | given, stored.managed, stored.seeded)


def as_record(kind: type[R], values: Values) -> R:
    # Stored values were checked when written, and `model_construct` costs ten times this.
    record = kind.__new__(kind)
    record.__setstate__({"__dict__": values, "__pydantic_fields_set__": set()})
    return record


@cache
def hashed_fields(kind: type[Record]) -> tuple[str, ...]:
    return tuple(name for name, each in attributes(kind).items() if Mark.HASHED in each.marks)


def fingerprint_column(hashed_field: str) -> str:
    """Where the fingerprint of the seed's password is kept, encrypted."""
    return f"seeded_{hashed_field}"


def fingerprint(name: str, password: str) -> str:
    return sha256(f"{name}\0{password}".encode()).hexdigest() if password else ""
