"""The rules between records, which hold for the seed and the API alike."""

import base64
import binascii
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from playforms.resources.kinds import BY_SECTION, KINDS
from playforms.resources.record import Exclusive, Image, Record, Refers, Values, caption, marked
from playforms.resources.state import Change, State, as_record

Key = tuple[type[Record], str]

_DATA_URI = re.compile(r"data:image/(?:png|jpeg|gif|webp|svg\+xml|x-icon);base64,(.*)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Breach:
    kind: type[Record]
    name: str
    field: str
    message: str
    is_missing_reference: bool = False

    def __str__(self) -> str:
        return f"{self.message} ({caption(self.kind, self.name)})"


class Outcome:
    """The values that records would have after some changes."""

    def __init__(self, state: State, changes: Iterable[Change] = ()) -> None:
        self._state = state
        self._changed: dict[type[Record], dict[str, Values | None]] = {}
        for change in changes:
            self._changed.setdefault(change.kind, {})[change.name] = change.values

    def values(self, kind: type[Record], name: str) -> Values | None:
        if name in (changed := self._changed.get(kind, {})):
            return changed[name]
        stored = self._state[kind].get(name)
        return stored.values if stored else None

    def all(self, kind: type[Record]) -> dict[str, Values]:
        stored = {name: each.values for name, each in self._state[kind].items()}
        merged = stored | self._changed.get(kind, {})
        return {name: values for name, values in merged.items() if values is not None}

    def find(self, section: str, name: str) -> Record | None:
        kind = BY_SECTION[section]
        values = self.values(kind, name) if name else None
        return None if values is None else as_record(kind, values)


def breaches(state: State, changes: list[Change]) -> list[Breach]:
    """What is wrong with the records that `changes` write, and what they break in others."""
    before, after = Outcome(state), Outcome(state, changes)
    written = {(c.kind, c.name) for c in changes if c.changed_fields or not c.before}
    found = [
        breach for kind, name in _in_order(changes, written) for breach in _of(after, kind, name)
    ]
    touched = {(c.kind.kind.section, c.name) for c in changes if c.before}
    for kind, name in _referrers(after, touched):
        if (kind, name) not in written:
            known = set(_of(before, kind, name))
            found += [breach for breach in _of(after, kind, name) if breach not in known]
    return found


def displaced(state: State, changes: list[Change], claims: Iterable[Key]) -> dict[Key, Values]:
    """The flags that other records lose to the `claims`, such as "the default runner"."""
    after = Outcome(state, changes)
    lost: dict[Key, Values] = {}
    for kind, name in claims:
        claimant = after.values(kind, name) or {}
        for field, rule in marked(kind, Exclusive).items():
            if not claimant.get(field):
                continue
            for other, values in after.all(kind).items():
                if (
                    other != name
                    and values[field]
                    and values.get(rule.per) == claimant.get(rule.per)
                ):
                    lost.setdefault((kind, other), {})[field] = False
    return lost


def referred_names(value: Any) -> list[str]:
    return value if isinstance(value, list) else [value] if value else []


def _in_order(changes: list[Change], wanted: set[Key]) -> Iterator[Key]:
    return (key for change in changes if (key := (change.kind, change.name)) in wanted)


def _referrers(outcome: Outcome, targets: set[tuple[str, str]]) -> Iterator[Key]:
    sections = {section for section, _ in targets}
    for kind in KINDS:
        links = {f: to.section for f, to in marked(kind, Refers).items() if to.section in sections}
        for name, values in outcome.all(kind).items() if links else ():
            named = {(to, each) for f, to in links.items() for each in referred_names(values[f])}
            if named & targets:
                yield kind, name


def _of(outcome: Outcome, kind: type[Record], name: str) -> Iterator[Breach]:
    if (values := outcome.values(kind, name)) is None:
        return
    for field, link in marked(kind, Refers).items():
        target = BY_SECTION[link.section]
        for wanted in referred_names(values[field]):
            if wanted != link.implied and outcome.values(target, wanted) is None:
                yield Breach(kind, name, field, f"No {target.kind.label} named '{wanted}'", True)
    for field in ("port", "mail_port"):
        if values.get(field) is not None and values[field] not in range(1, 65536):
            message = f"A {kind.kind.label}'s port is a whole number from 1 to 65535"
            yield Breach(kind, name, field, message)
    for field, image in marked(kind, Image).items():
        if values[field] and not 0 < _image_bytes(values[field]) <= image.max_kb * 1024:
            formats = "a PNG, JPEG, GIF, WebP, SVG or ICO image"
            yield Breach(
                kind, name, field, f"{field} must be {formats} of {image.max_kb} KB at most"
            )
    for field, message in as_record(kind, values).problems(outcome.find):
        yield Breach(kind, name, field, message)


def _image_bytes(uri: str) -> int:
    try:
        match = _DATA_URI.fullmatch(uri)
        return len(base64.b64decode(match[1], validate=True)) if match else 0
    except (binascii.Error, ValueError):
        return 0
