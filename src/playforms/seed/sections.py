"""Checks a seed's sections against the declarations, and turns older spellings into one model."""

import base64
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import Any

from pydantic import BaseModel, ConfigDict

from playforms import yaml12
from playforms.errors import suggest
from playforms.resources import unsupported
from playforms.resources.kinds import KINDS
from playforms.resources.kinds.notices import Announcement, Disclaimer
from playforms.resources.kinds.runner import Runner
from playforms.resources.kinds.sso import SsoProvider
from playforms.resources.record import Exclusive, Image, Record, Values, attributes, marked
from playforms.resources.validation import Violation, validate
from playforms.seed.model import Item, Section
from playforms.yaml12 import KeyPath

# Each top-level key that holds records, in the order in which they are checked.
SECTION_KINDS: dict[str, type[Record]] = {
    **{name: kind for kind in KINDS for name in (kind.kind.section, kind.kind.old_section) if name},
    "awx": Runner,
}
WITHOUT_PRUNE = (Announcement, Disclaimer)
_SAME_SECTION = [
    *((kind.kind.section, kind.kind.old_section) for kind in KINDS if kind.kind.old_section),
    ("chat_assistant", "chat"),
]
_TOP_LEVEL = ("version", *SECTION_KINDS, *unsupported.SECTIONS)
_IMAGE_TYPES = {
    ".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp",
    ".svg": "svg+xml", ".ico": "x-icon",
}  # fmt: skip


class _Items(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)
    items: list[Any]


class _PrunableItems(_Items):
    prune: bool = False


class SectionReader:
    """Collects every violation, and keeps what is valid so that later checks still run."""

    def __init__(
        self,
        whole: set[KeyPath],
        unresolved: set[KeyPath],
        read_image: Callable[[str], bytes] | None,
    ) -> None:
        self._whole, self._unresolved, self._read_image = whole, unresolved, read_image
        self.sections: dict[type[Record], Section] = {}
        self.violations: list[Violation] = []
        self._places: dict[type[Record], dict[str, list[KeyPath]]] = defaultdict(dict)

    def read(self, tree: dict[str, Any]) -> None:
        self.violations += _top_level_violations(tree)
        for name, kind in SECTION_KINDS.items():
            if name not in tree:
                continue
            section = self.sections.setdefault(kind, Section())
            if kind.kind.key:
                self._read_list(kind, section, name, tree[name])
            elif item := self._read_item(kind, tree[name], (name,)):
                section.items[""] = item

    def clashes(self) -> Iterator[tuple[str, list[KeyPath]]]:
        """Each rule between items that is broken, with the items that break it."""
        for kind, section in self.sections.items():
            repeated = {name: at for name, at in self._places[kind].items() if len(at) > 1}
            if repeated:
                names = ", ".join(sorted(repeated))
                places = [p for at in repeated.values() for p in at[1:]]
                if kind is Disclaimer:
                    yield f"Seed file declares disclaimer version {names} more than once", places
                else:
                    written = places[0][0] if kind is not Runner else "runners"
                    yield f"Seed file declares duplicate {written} names: {names}", places
            for field, rule in marked(kind, Exclusive).items():
                holders: dict[Any, dict[str, KeyPath]] = defaultdict(dict)
                for name, item in section.items.items():
                    if item.values.get(field):
                        holders[item.values.get(rule.per)][name] = (*item.path, field)
                for group, claims in holders.items():
                    if len(claims) > 1:
                        names = ", ".join(sorted(claims))
                        refusal = rule.refusal.format(field=field, group=group, names=names)
                        yield refusal, list(claims.values())[1:]

    def _read_list(self, kind: type[Record], section: Section, name: str, data: Any) -> None:
        if isinstance(data, dict) and "prune" in data:
            data = {**data, "prune": self._typed(data["prune"], (name, "prune"))}
        self._validate(_Items if kind in WITHOUT_PRUNE else _PrunableItems, data, (name,))
        if not isinstance(data, dict) or not isinstance(data.get("items"), list):
            return
        if section.prune is None and "prune" in data:  # `runners` is read first, and beats `awx`
            section.prune = data["prune"] is True
        for index, entry in enumerate(data["items"]):
            path = (name, "items", index)
            if not isinstance(entry, dict):
                self.violations.append(Violation(path, "must be object"))
                continue
            item = self._read_item(kind, {"type": "awx", **entry} if name == "awx" else entry, path)
            if isinstance(key := entry.get(kind.kind.key), str | int):
                self._places[kind].setdefault(str(key), []).append((*path, kind.kind.key))
            if item and kind.kind.key in item.values:
                section.items.setdefault(str(item.values[kind.kind.key]), item)

    def _read_item(self, kind: type[Record], data: Any, path: KeyPath) -> Item | None:
        if isinstance(data, dict):
            fields = attributes(kind)
            data = {
                name: self._typed(value, (*path, name))
                if name in fields and fields[name].type in (bool, int)
                else value
                for name, value in data.items()
            }
            if kind is SsoProvider:
                self.violations += _missing_client(data, path)
        if (values := self._validate(kind, data, path)) is None:
            return None
        for name in marked(kind, Image).keys() & values.keys():
            values[name] = self._image(values[name], (*path, name))
        return Item(kind.normalize(values, {}), path)

    def _typed(self, value: Any, path: KeyPath) -> Any:
        """A value that is just one reference may fill a number or a boolean."""
        if path in self._whole and type(typed := yaml12.plain_scalar(value)) in (bool, int):
            return typed
        return value

    def _validate(self, model: type[BaseModel], data: Any, path: KeyPath) -> Values | None:
        values, violations = validate(model, data, path)
        # What an unresolved reference stands for is unknown, so its type proves nothing.
        self.violations += [each for each in violations if each.path not in self._unresolved]
        return None if violations else values

    def _image(self, name: str, path: KeyPath) -> str:
        if not name or name.startswith("data:") or path in self._unresolved:
            return name
        if self._read_image is None:
            cause = "must be a data: URI here"
        elif (suffix := PurePath(name).suffix.lower()) not in _IMAGE_TYPES:
            cause = f"must be a file that ends in {', '.join(_IMAGE_TYPES)}"
        else:
            try:
                content = base64.b64encode(self._read_image(name)).decode()
                return f"data:image/{_IMAGE_TYPES[suffix]};base64,{content}"
            except OSError as error:
                cause = f"names a file that cannot be read: {error.strerror}"
        self.violations.append(Violation(path, cause, "the path is relative to the seed file"))
        return ""


def repeated_sections(tree: dict[str, Any]) -> list[tuple[str, KeyPath]]:
    return [
        (f"{new}: and {old}: are the same section, give it once as {new}:", (old,))
        for new, old in _SAME_SECTION
        if new in tree and old in tree
    ]


def _top_level_violations(tree: dict[str, Any]) -> Iterator[Violation]:
    for key in tree:
        if key not in _TOP_LEVEL:
            hint = suggest(key, _TOP_LEVEL) or f"allowed: {', '.join(_TOP_LEVEL)}"
            yield Violation((), f"must NOT have additional properties '{key}'", hint, key)
    if type(version := tree.get("version", 1)) is not int:
        yield Violation(("version",), "must be integer", "allowed: 1")
    elif version != 1:
        yield Violation(("version",), "must be equal to one of the allowed values", "allowed: 1")
    for key in unsupported.SECTIONS:
        if not isinstance(tree.get(key, {}), dict):
            yield Violation((key,), "must be object")


def _missing_client(data: dict[str, Any], path: KeyPath) -> Iterator[Violation]:
    missing = [key for key in ("client_id", "client_secret", "credential") if key not in data]
    if "credential" in missing and len(missing) > 1:
        yield from (Violation(path, f"must have required property '{key}'") for key in missing)
        hint = "give client_id with client_secret, or credential"
        yield Violation(path, "must match a schema in anyOf", hint)
