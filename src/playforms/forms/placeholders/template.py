"""Text with placeholders: parsed once, then filled in from a scope."""

import json
import re
from functools import lru_cache
from typing import Any

from playforms.forms.placeholders.values import (
    UNDEFINED,
    Origin,
    Piece,
    Scope,
    Unresolved,
    Value,
    as_text,
    conceal,
    leaves,
)

_STEP = re.compile(r"\[(\d{1,9})\]|([^.\[]+)", re.ASCII)
_ROOT = re.compile(r"[^.\[]*")
_MARKERS = ("__auto__", "__all__", "__none__")


class Placeholder:
    __slots__ = ("column", "offset", "path", "root", "written")

    def __init__(self, written: str, offset: int) -> None:
        self.written, self.offset = written, offset
        self.root = _ROOT.findall(written)[0]
        self.column = written.partition(".")[2]
        steps = _STEP.findall(written[len(self.root) :])
        self.path: list[int | str] = [int(index) if index else key for index, key in steps]

    def follows_path(self, value: Value) -> bool:
        is_container = value.data is None or isinstance(value.data, dict | list)
        return is_container and (value.by_path or "." in self.column)

    def read(self, scope: Scope) -> Value:
        if (value := scope.get(self.root)) is None:
            return Value(UNDEFINED, Origin.AUTHOR)
        if self.follows_path(value):
            path = self.path
            while path and value.members and (member := value.members.get(str(path[0]))):
                value, path = member, path[1:]
            data = _follow(value.data, path)
        else:
            data = pick(value.data, self.column or value.column)
            data = UNDEFINED if is_marker(data, value.origin) else data
        if data is value.data:
            return value
        secrets = value.secrets and value.secrets.intersection(leaves(data))
        return Value(data, value.origin, secrets=secrets)


class Filled:
    """A template's fixed `texts`, and the `values` that stand between them."""

    __slots__ = ("names", "texts", "values")

    def __init__(self, texts: list[str], values: list[Value], names: list[str]) -> None:
        self.texts, self.values, self.names = texts, values, names

    @property
    def origin(self) -> Origin:
        return max((value.origin for value in self.values), default=Origin.AUTHOR)

    @property
    def secrets(self) -> frozenset[str]:
        return frozenset[str]().union(*(value.secrets for value in self.values))

    def piece(self, index: int) -> Piece:
        value = self.values[index]
        is_data = not isinstance(value.data, str)
        return Piece(as_text(value.data), value.origin, name=self.names[index], is_data=is_data)

    def traced(self, index: int) -> list[Piece]:
        """The value's text, split by who wrote it where that is known."""
        return list(self.values[index].pieces) or [self.piece(index)]

    def pieces(self) -> list[Piece]:
        pieces = [Piece(self.texts[0], fixed=True)]
        for index, text in enumerate(self.texts[1:]):
            pieces += [self.piece(index), Piece(text, fixed=True)]
        return pieces

    def pasting(self, pasted: dict[int, str]) -> "Filled":
        """With the values at these indexes made part of the fixed text."""
        result = Filled([self.texts[0]], [], [])
        for index, text in enumerate(self.texts[1:]):
            if index in pasted:
                result.texts[-1] += pasted[index] + text
            else:
                result.texts.append(text)
                result.values.append(self.values[index])
                result.names.append(self.names[index])
        return result


class Template:
    """`names` are the roots that it refers to, each once, in order."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.placeholders: list[Placeholder] = []
        self._texts: list[str] = []
        done = search = 0
        while (start := source.find("$(", search)) >= 0 and (end := source.find(")", start)) >= 0:
            search = end + 1
            if written := source[start + 2 : end].replace("\n", ""):
                self._texts.append(source[done:start])
                self.placeholders.append(Placeholder(written, start))
                done = search
        self._texts.append(source[done:])
        self.names = tuple(dict.fromkeys(each.root for each in self.placeholders))

    def fill(self, scope: Scope, *, ignore_incomplete: bool = False) -> Filled:
        """Raises `Unresolved` for a name that is missing from the scope, or is undefined."""
        values = [each.read(scope) for each in self.placeholders]
        filled = Filled(self._texts[:], values, [each.written for each in self.placeholders])
        missing, words = [], {}
        for index, (placeholder, value) in enumerate(zip(self.placeholders, values, strict=True)):
            if value.data is UNDEFINED:
                missing.append(placeholder.root)
            elif value.data is not None or placeholder.follows_path(scope[placeholder.root]):
                continue
            words[index] = as_text(value.data)
            before, after = filled.texts[index : index + 2]
            if before.endswith("'") and after.startswith("'"):
                filled.texts[index : index + 2] = before[:-1], after[1:]
        if missing and not ignore_incomplete:
            raise Unresolved(missing)
        return filled.pasting(words) if words else filled

    def with_stand_ins(self) -> Filled:
        """For checking its syntax."""
        zeros = [Value(0, Origin.AUTHOR) for _ in self.placeholders]
        return Filled(self._texts[:], zeros, [each.written for each in self.placeholders])

    def text(self, scope: Scope) -> Value:
        """For a default, a label or a bound. Raises `Unresolved`."""
        filled = self.fill(scope)
        escaped = {
            each.written for each in self.placeholders if each.follows_path(scope[each.root])
        }
        for index, value in enumerate(filled.values):
            is_authors_text = value.origin is Origin.AUTHOR and isinstance(value.data, str)
            if is_authors_text and filled.names[index] in escaped and not value.secrets:
                text = json.dumps(value.data, ensure_ascii=False)[1:-1]
                filled.values[index] = value._replace(data=text)
        text = "".join(piece.text for piece in filled.pieces())
        secrets = frozenset([text] if filled.secrets else [])
        if filled.origin is Origin.AUTHOR:
            return Value(text, Origin.AUTHOR, secrets=secrets)
        parts: list[Piece] = []
        markup = ""
        for index, fixed in enumerate(filled.texts):
            parts.append(Piece(fixed, Origin.OUTSIDE, fixed=True))
            markup += fixed
            if index < len(filled.values):
                parts += filled.traced(index)
                markup += markup_of(filled.values[index])
        return Value(text, filled.origin, secrets=secrets, pieces=tuple(parts), markup=markup)


template = lru_cache(maxsize=8192)(Template)


def markup_of(value: Value) -> str:
    """Its text, with the markup characters concealed that the author did not write."""
    if value.markup is not None:
        return value.markup
    text = as_text(value.data)
    return text if value.origin is Origin.AUTHOR else str(conceal(text))


def _follow(data: Any, path: list[int | str]) -> Any:
    for step in path:
        if isinstance(data, dict):
            data = data.get(str(step), UNDEFINED)
        elif not isinstance(data, list | str):
            return UNDEFINED
        elif step == "length" and isinstance(data, str):
            data = len(data.encode("utf-16-le", "surrogatepass")) // 2
        elif step == "length":
            data = len(data)
        elif str(step).isdecimal() and int(step) < len(data):
            data = data[int(step)]
        else:
            return UNDEFINED
    return data


def pick(data: Any, column: str) -> Any:
    """A record's column (or its first), that column of each record in a list, or a scalar."""
    if isinstance(data, list):
        return [_cell(row, column) for row in data]
    return _cell(data, column) if data != {} else UNDEFINED


def is_marker(data: Any, origin: Origin) -> bool:
    """Such a default counts as no value. Typed, it is text like any other."""
    return origin is not Origin.TYPED and data in _MARKERS


def _cell(row: Any, column: str) -> Any:
    if not isinstance(row, dict) or column == "*":
        return row
    return row[column] if column in row else next(iter(row.values()), None)
