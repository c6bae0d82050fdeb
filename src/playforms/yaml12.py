"""The one YAML loader and writer: the 1.2 core schema, built from the events of PyYAML's C parser.

PyYAML's own loader is YAML 1.1 (`no` is false, `12:30` is 750), accepts repeated keys and has no
bound on aliases. Messages here never quote the source, since the faulty line may hold a password.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml
from yaml.cyaml import CParser  # type: ignore[attr-defined]

from playforms.errors import Invalid, Position, Problem

KeyPath = tuple[str | int, ...]

_WORDS: dict[str, Any] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
    **{
        f"{sign}.{word}": float(f"{sign}inf")
        for sign in ("", "+", "-")
        for word in ("inf", "Inf", "INF")
    },
}
_NUMBER = re.compile(
    r"(?P<decimal>[-+]?[0-9]{1,400})|(?P<prefixed>0o[0-7]{1,400}|0x[0-9a-fA-F]{1,400})"
    r"|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?"
)
_CORE = "tag:yaml.org,2002:"
_SCALAR_TAGS: dict[str, tuple[type, ...]] = {
    f"{_CORE}null": (type(None),),
    f"{_CORE}bool": (bool,),
    f"{_CORE}int": (int,),
    f"{_CORE}float": (int, float),
}
_TOO_DEEP = "nested deeper than YAML_MAX_DEPTH allows"
_UNKNOWN_TAG = "unknown tag; quote a value that starts with '!'"


@dataclass(frozen=True, slots=True)
class Limits:
    max_bytes: int = 10 * 2**20
    max_depth: int = 100


class YamlError(Invalid):
    def __init__(self, position: Position, cause: str) -> None:
        super().__init__(f"Invalid YAML: {cause} at line {position.line}, column {position.column}")
        self.problem = Problem(position, f"invalid YAML: {cause}")


class Document:
    """A parsed file. Aliases share their objects, so treat `value` as read-only."""

    def __init__(self, data: bytes, name: str, limits: Limits) -> None:
        self.name = name
        self._data, self._limits = data, limits
        self.value: Any = _Builder(data, name, limits).build()

    @cached_property
    def _marked(self) -> tuple[Any, dict[int, dict[str | int, Any]]]:
        # Few files ever need a position, so they come from a second pass.
        marks: dict[int, dict[str | int, Any]] = {}
        return _Builder(self._data, self.name, self._limits, marks).build(), marks

    def locate(self, path: Sequence[str | int]) -> Position:
        """Where the key or list item at `path` stands; failing that, its nearest ancestor."""
        node, marks = self._marked
        position = Position(self.name)
        for step in path:
            if (mark := marks.get(id(node), {}).get(step)) is None:
                break
            position, node = Position(self.name, mark.line + 1, mark.column + 1), node[step]
        return position


def read_bytes(path: Path, limits: Limits) -> bytes:
    """The file's content, cut just past the limit so that a huge one is refused quickly."""
    with path.open("rb") as file:
        return file.read(limits.max_bytes + 1)


def read(path: Path, limits: Limits, name: str = "") -> Document:
    return Document(read_bytes(path, limits), name or str(path), limits)


def plain_scalar(text: str) -> Any:
    """What an unquoted scalar means. As in JSON, 1.0 and 1 are the same number."""
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "0123456789+-." or not (match := _NUMBER.fullmatch(text)):
        return text
    if match["decimal"]:
        return int(text)
    if match["prefixed"]:
        return int(text, 0)
    number = float(text)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


class _Builder:
    def __init__(
        self,
        data: bytes,
        name: str,
        limits: Limits,
        marks: dict[int, dict[str | int, Any]] | None = None,
    ) -> None:
        self._data, self._name, self._limits, self._marks = data, name, limits, marks
        self._next: Callable[[], Any] = CParser(data).get_event
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._size = 0
        self._deepest = 0

    def build(self) -> Any:
        if len(self._data) > self._limits.max_bytes:
            raise YamlError(Position(self._name), "the file is larger than YAML_MAX_MB allows")
        try:
            self._next()
            if type(self._next()) is yaml.StreamEndEvent:
                return None
            value = self._node(self._next(), 0)
            self._next()
            if type(event := self._next()) is not yaml.StreamEndEvent:
                raise self._error(event.start_mark, "a file holds one document only")
        except yaml.MarkedYAMLError as error:
            cause = f"{error.problem}{self._unseen_cause(error.problem_mark)}"
            # The parser reads ahead, and may meet its own limit before we meet ours.
            cause = _TOO_DEEP if "nesting depth" in cause else cause
            raise self._error(error.problem_mark, cause) from None
        except yaml.reader.ReaderError as error:
            position = Position(self._name, self._data.count(b"\n", 0, error.position) + 1)
            raise YamlError(position, f"{error.reason}; save the file as UTF-8 text") from None
        return value

    def _unseen_cause(self, mark: Any) -> str:
        """The parser's words are no help when the fault is a character that nobody can see."""
        lines = self._data.splitlines()[max(mark.line - 1, 0) : mark.line + 1]
        if lines and lines[-1].lstrip(b" ").startswith(b"\t"):
            return " (indent with spaces, not tabs)"
        if any("\N{NO-BREAK SPACE}".encode() in line for line in lines):
            return " (this line or the one before has a no-break space)"
        return ""

    def _error(self, mark: Any, cause: str) -> YamlError:
        return YamlError(Position(self._name, mark.line + 1, mark.column + 1), cause)

    def _node(self, event: Any, depth: int) -> Any:
        if type(event) is yaml.AliasEvent:
            return self._alias(event, depth)
        if event.anchor is None:
            return self._content(event, depth)
        size, deepest, self._deepest = self._size, self._deepest, depth
        value = self._content(event, depth)
        self._anchors[event.anchor] = (value, self._size - size, self._deepest - depth)
        self._deepest = max(deepest, self._deepest)
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise self._error(event.start_mark, "unknown alias; quote a value that starts with '*'")
        value, size, height = self._anchors[event.anchor]
        self._size += size
        if self._size > self._limits.max_bytes:
            raise self._error(event.start_mark, "aliases expand past what YAML_MAX_MB allows")
        self._reach(event, depth + height)
        return value

    def _reach(self, event: Any, depth: int) -> None:
        if depth > self._limits.max_depth:
            raise self._error(event.start_mark, _TOO_DEEP)
        self._deepest = max(self._deepest, depth)

    def _content(self, event: Any, depth: int) -> Any:
        if type(event) is yaml.ScalarEvent:
            self._size += len(event.value) + 1
            if event.tag is not None:
                return self._tagged(event)
            return plain_scalar(event.value) if event.implicit[0] else event.value
        self._size += 1
        self._reach(event, depth + 1)
        is_mapping = type(event) is yaml.MappingStartEvent
        if event.tag not in (None, "!", _CORE + ("map" if is_mapping else "seq")):
            raise self._error(event.start_mark, _UNKNOWN_TAG)
        return self._mapping(depth + 1) if is_mapping else self._sequence(depth + 1)

    def _tagged(self, event: Any) -> Any:
        if event.tag in ("!", f"{_CORE}str"):
            return event.value
        if event.tag not in _SCALAR_TAGS:
            raise self._error(event.start_mark, _UNKNOWN_TAG)
        if type(value := plain_scalar(event.value)) not in _SCALAR_TAGS[event.tag]:
            raise self._error(event.start_mark, "the value does not fit its tag")
        return value

    def _new_marks(self, container: Any) -> dict[str | int, Any] | None:
        if self._marks is None:
            return None
        self._marks[id(container)] = {}
        return self._marks[id(container)]

    def _sequence(self, depth: int) -> list[Any]:
        items: list[Any] = []
        marks = self._new_marks(items)
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            if marks is not None:
                marks[len(items)] = event.start_mark
            items.append(self._node(event, depth))
        return items

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        marks = self._new_marks(mapping)
        inherited: set[str] = set()
        while type(event := self._next()) is not yaml.MappingEndEvent:
            if type(event) is not yaml.ScalarEvent:
                raise self._error(event.start_mark, "a key must be text; quote '{{ ... }}' values")
            self._node(event, depth)
            key, value = event.value, self._node(self._next(), depth)
            if key == "<<" and event.implicit[0]:
                inherited |= self._merge(event, mapping, value)
                continue
            if key in mapping and key not in inherited:
                raise self._error(event.start_mark, f"repeated key '{key}'")
            inherited.discard(key)
            mapping[key] = value
            if marks is not None:
                marks[key] = event.start_mark
        return mapping

    def _merge(self, event: Any, mapping: dict[str, Any], sources: Any) -> set[str]:
        """Copy in the keys that `mapping` lacks, and return them."""
        added = set()
        for source in sources if isinstance(sources, list) else [sources]:
            if not isinstance(source, dict):
                raise self._error(event.start_mark, "'<<' takes a mapping or a list of mappings")
            for key in (key for key in source if key not in mapping):
                mapping[key] = source[key]
                added.add(key)
                if self._marks is not None:
                    self._marks[id(mapping)][key] = self._marks[id(source)][key]
        return added


class _Representer(yaml.representer.SafeRepresenter):
    def ignore_aliases(self, data: Any) -> bool:
        return True


class _Dumper(yaml.CSafeDumper, _Representer):
    pass


class _IndentingDumper(yaml.SafeDumper, _Representer):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _represent_text(dumper: _Representer, text: str) -> yaml.ScalarNode:
    style = "|" if "\n" in text else None
    # PyYAML quotes by the rules of 1.1, where `1e3` is text and these characters end a line.
    if type(plain_scalar(text)) is not str or any(mark in text for mark in "\x85\u2028\u2029"):
        style = '"'
    return dumper.represent_scalar(f"{_CORE}str", text, style)


_Representer.add_representer(str, _represent_text)


def dump(value: Any, *, indents_lists: bool = True) -> str:
    """Text that this loader reads back as `value`. Indenting takes PyYAML's slower writer."""
    dumper = _IndentingDumper if indents_lists else _Dumper
    return yaml.dump(value, Dumper=dumper, sort_keys=False, allow_unicode=True, width=2**30)
