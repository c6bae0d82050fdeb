"""The options of an enum or radio field, and which of them an answer means."""

import json
import re
from collections import Counter
from contextlib import suppress
from functools import cached_property
from typing import Any
from zlib import crc32

from playforms.forms.fields import FormField
from playforms.forms.placeholders.template import pick
from playforms.forms.placeholders.values import MASK, UNDEFINED, Value, as_json, as_text, without
from playforms.forms.view import Option, Options

_KEY = re.compile(r"~(\d{1,9})-[0-9a-f]{8}")


def cell_text(data: Any) -> str:
    return "" if data is None or data is UNDEFINED else as_text(data)


class Choices:
    def __init__(self, field: FormField, source: Value) -> None:
        self.field, self.source = field, source
        data = [] if source.data in (None, UNDEFINED, "") else source.data
        self.items: list[Any] = data if isinstance(data, list) else [data]
        first = self.items[0] if self.items else None
        is_radio = field.type == "radio"
        self.value_column = "value" if is_radio else field.value_column
        self.columns: list[str] = []
        if isinstance(first, dict):
            self.columns = ["label"] if is_radio else field.columns or list(first)
        self._preview = field.preview_column or next(iter(self.columns), "")

    def chosen(self, indexes: list[int]) -> Any:
        """The field's value."""
        if not indexes:
            return UNDEFINED
        if self.field.type == "radio":
            return self._value(indexes[0])
        return [self.items[at] for at in indexes] if self.field.multiple else self.items[indexes[0]]

    def match(self, wanted: Any) -> tuple[list[int], bool]:
        """The options that a default or an answer names, and whether each name was found."""
        if wanted in (None, UNDEFINED, [], "__none__") or (
            wanted == "" and "" not in self._by_text
        ):
            return [], True
        if wanted == "__auto__" or (wanted == "__all__" and self.field.multiple):
            every = list(range(len(self.items)))
            return every if wanted == "__all__" else every[:1], True
        names = wanted if isinstance(wanted, list) and wanted not in self.items else [wanted]
        found = {self._find(name) for name in names}
        indexes = sorted(at for at in found if at is not None)
        if indexes[1:] and not self.field.multiple:
            return [], False
        return indexes, None not in found

    def answer(self, indexes: list[int]) -> Any:
        """What names these options again later. It holds no column that the user cannot see."""
        names = [self._name(at) for at in indexes]
        return names if self.field.multiple else names[0] if names else None

    def page(self, selected: list[int], search: str, offset: int, limit: int) -> Options:
        indexes: Any = range(len(self.items))
        if wanted := search.strip().casefold():
            indexes = [at for at, text in enumerate(self._searched) if wanted in text]
        chosen = set(selected)
        items = [self._option(at, at in chosen) for at in indexes[offset : offset + limit]]
        columns = [] if self.field.type == "radio" else self.columns
        return Options(
            columns, items, [self._option(at, True) for at in selected], len(indexes), offset
        )

    def label(self, index: int) -> str:
        return self._text(index, self._preview)

    def _option(self, index: int, is_selected: bool) -> Option:
        cells = [self._text(index, column) for column in self.columns or [""]]
        return Option(self._key(index), self.label(index), cells, is_selected)

    def _text(self, index: int, column: str) -> str:
        item = self.items[index]
        cell = item.get(column) if isinstance(item, dict) else item
        return cell_text(without(cell, self.source.secrets, MASK))

    def _key(self, index: int) -> str:
        return f"~{index}-{crc32(as_json(self._shown(index)).encode(errors='replace')):08x}"

    def _shown(self, index: int) -> Any:
        item = self.items[index]
        if isinstance(item, dict):
            visible = (self.value_column or next(iter(item), ""), *self.columns)
            item = {column: item[column] for column in visible if column in item}
        return without(item, self.source.secrets, MASK)

    def _value(self, index: int) -> Any:
        item = self.items[index]
        return pick(item, self.value_column) if isinstance(item, dict) else item

    def _name(self, index: int) -> Any:
        value = self._value(index)
        if isinstance(value, str | int | float) and self._counts[as_text(value)] == 1:
            return self._key(index) if value in self.source.secrets else value
        shown = self._shown(index)
        return shown if isinstance(shown, dict) and self._find(shown) == index else self._key(index)

    def _find(self, name: Any) -> int | None:
        if isinstance(name, str) and name not in self._by_text:
            if key := _KEY.fullmatch(name):
                at = int(key[1])
                return at if at < len(self.items) and self._key(at) == name else None
            with suppress(ValueError, RecursionError):
                name = json.loads(name) if name.startswith("{") else name
        if not isinstance(name, dict):
            return self._by_text.get(as_text(name))
        # Its other columns may have changed since, as a figure of use does.
        value = as_text(name.get(self.value_column or self._first_key, UNDEFINED))
        if self._counts[value] == 1:
            return self._by_text[value]
        records = ((at, item) for at, item in enumerate(self.items) if isinstance(item, dict))
        return next((at for at, item in records if name and _is_part(name, item)), None)

    @property
    def _first_key(self) -> str:
        return next(iter(self.items[0]), "") if self.columns else ""

    @cached_property
    def _values(self) -> list[str]:
        return [as_text(self._value(at)) for at in range(len(self.items))]

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(self._values)

    @cached_property
    def _by_text(self) -> dict[str, int]:
        backwards = range(len(self.items) - 1, -1, -1)
        has_second_name = self.columns and not self.value_column
        shown = {self._text(at, self.columns[0]): at for at in backwards} if has_second_name else {}
        return shown | {self._values[at]: at for at in backwards}

    @cached_property
    def _searched(self) -> list[str]:
        columns = self.field.filter_columns or [self._preview]
        return [
            "\n".join(self._text(at, column) for column in columns).casefold()
            for at in range(len(self.items))
        ]


def _is_part(part: dict[str, Any], record: dict[str, Any]) -> bool:
    return all(key in record and as_text(record[key]) == as_text(part[key]) for key in part)
