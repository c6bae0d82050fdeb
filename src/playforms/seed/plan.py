"""What applying a seed would change. Pure: the declared and the stored state in, changes out."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from playforms.errors import Problem
from playforms.resources import integrity, unsupported
from playforms.resources.integrity import Breach, Key
from playforms.resources.kinds import KINDS
from playforms.resources.kinds.repository import Repository
from playforms.resources.record import Exclusive, Lock, Record, caption, defaults, marked
from playforms.resources.state import (
    Change,
    State,
    Stored,
    edit,
    fingerprint,
    fingerprint_column,
    hashed_fields,
)
from playforms.seed.model import Item, Section, Seed, SeedError

ACTIONS = ("created", "updated", "released", "pruned", "adopted")


@dataclass(frozen=True)
class Plan:
    changes: list[Change]
    unchanged: int
    breaches: list[Breach]

    def summary(self, recloned: list[str]) -> dict[str, Any]:
        lists: dict[str, list[str]] = {action: [] for action in ACTIONS}
        for change in self.changes:
            for action in actions(change):
                lists[action].append(change.caption)
        trees = [caption(Repository, name) for name in recloned]
        return {**lists, "recloned": trees, "unchanged": self.unchanged}


def actions(change: Change) -> tuple[str, ...]:
    """The lists of the summary that name this change; the first says it best."""
    if change.before is None:
        return ("created",)
    if change.values is None:
        return ("pruned",)
    if change.managed and not change.before.managed:
        return ("adopted", "updated")
    if change.before.managed and not change.managed:
        return ("released",)
    # With no value to change, the write only notes which fields the seed declares.
    return ("updated",) if change.changed_fields else ()


def plan(seed: Seed, state: State) -> Plan:
    wanted: dict[Key, Change] = {}
    claims: list[Key] = []
    for kind in KINDS:
        section = seed.sections.get(kind, Section())
        for name, item in section.items.items():
            wanted[kind, name] = _declare(kind, name, item, state[kind].get(name))
            if any(item.values.get(flag) for flag in marked(kind, Exclusive)):
                claims.append((kind, name))
        for name, stored in state[kind].items():
            if stored.managed and name not in section.items:
                wanted[kind, name] = Change(
                    kind, name, stored, None if section.prune else stored.values
                )
    for (kind, name), flags in integrity.displaced(state, list(wanted.values()), claims).items():
        loser = wanted.get((kind, name)) or edit(state[kind][name], name, {})
        wanted[kind, name] = replace(loser, values=(loser.values or {}) | flags)
    changes = [change for change in wanted.values() if _writes(change)]
    unchanged = len(wanted) - sum(1 for change in changes if actions(change))
    return Plan(changes, unchanged, integrity.breaches(state, changes))


def refuse(seed: Seed, breaches: list[Breach]) -> None:
    if breaches:
        problems = [locate(seed, each) for each in breaches]
        raise SeedError("; ".join(map(str, breaches)), problems, breaches=breaches)


def locate(seed: Seed, breach: Breach) -> Problem:
    item = seed.sections.get(breach.kind, Section()).items.get(breach.name)
    if item:
        return Problem(seed.document.locate((*item.path, breach.field)), str(breach))
    hint = "this record is not in the seed, and still needs what the seed changes or prunes"
    return Problem(seed.document.locate(()), str(breach), hint)


def not_supported(seed: Seed) -> Iterator[Problem]:
    """What the seed declares that Playforms will not act on."""
    for name in seed.section_names:
        if lack := unsupported.SECTIONS.get(name):
            yield Problem(seed.document.locate((name,)), lack.reason(name))
    creations = (
        Change(kind, name, None, defaults(kind) | item.values)
        for kind, section in seed.sections.items()
        for name, item in section.items.items()
    )
    declared = integrity.Outcome(EMPTY, creations)
    for (kind, name), reason in unsupported.in_records(declared).items():
        yield Problem(seed.document.locate(seed.sections[kind].items[name].path), reason)


EMPTY: State = {
    kind: {} if kind.kind.key else {"": Stored(kind, None, defaults(kind))} for kind in KINDS
}


def _declare(kind: type[Record], name: str, item: Item, stored: Stored[Any] | None) -> Change:
    default = defaults(kind)
    values = dict(stored.values if stored else default)
    # A revert in git reverts: what the seed declared before, and omits now, takes its default.
    omitted = stored.seeded.intersection(default) - item.values.keys() if stored else frozenset()
    given = {field: default[field] for field in omitted} | item.values
    state = {}
    for field in given.keys() & hashed_fields(kind):
        # Only a new value in the seed replaces a password, which its user may have changed since.
        column, seen = fingerprint_column(field), fingerprint(name, given[field])
        if stored and stored.values[field] and seen and stored.state.get(column) == seen:
            del given[field]
        else:
            state[column] = seen
    managed = kind.kind.lock is not Lock.NOTHING
    return Change(kind, name, stored, values | given, managed, frozenset(item.values), state)


def _writes(change: Change) -> bool:
    before = change.before
    return (
        before is None
        or (change.values, change.managed, change.seeded)
        != (before.values, before.managed, before.seeded)
        or any(before.state.get(column, "") != value for column, value in change.state.items())
    )
