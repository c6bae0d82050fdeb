"""An evaluated form as the server holds it, secrets and hidden values included."""

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from playforms.forms.blueprint import Blueprint
from playforms.forms.choices import Choices
from playforms.forms.definition import WizardPage
from playforms.forms.fields import FormField
from playforms.forms.placeholders.template import template
from playforms.forms.placeholders.values import (
    MASK,
    UNDEFINED,
    Origin,
    Unresolved,
    Value,
    as_text,
)
from playforms.forms.view import RuleError, State

NOTHING = Value(UNDEFINED, Origin.AUTHOR)


@dataclass(slots=True)
class Cell:
    """One field."""

    field: FormField
    path: str
    state: State = "ready"
    # Why it waits or failed.
    cause: str = ""
    value: Value = NOTHING
    is_answered: bool = False
    # Its answer differs from what it started with.
    is_changed: bool = False
    is_readonly: bool = False
    # The text that was typed, where the value alone would not give it back.
    typed: str | None = None
    # What is wrong with the answer itself, before any rule.
    fault: RuleError | None = None
    errors: list[RuleError] = dataclasses.field(default_factory=list)
    choices: Choices | None = None
    selected: list[int] = dataclasses.field(default_factory=list)
    rows: list["Line"] = dataclasses.field(default_factory=list)
    inner: "Sheet | None" = None

    @property
    def is_on(self) -> bool:
        return self.state != "off"


@dataclass(slots=True)
class Sheet:
    """The fields of a form, a wizard page or a row."""

    blueprint: Blueprint
    # "" for the form; otherwise ends in "/".
    prefix: str
    scope: dict[str, Value]
    # Answers by field name: those that came with this call, and what the fields start with.
    given: Mapping[str, Any]
    initial: Value = NOTHING
    # False where the draft's earlier answers were for other rows than these.
    remembers: bool = True
    readonly: frozenset[str] = frozenset()
    left_out: frozenset[str] = frozenset()
    # Of a table's row: the sheet whose fields its rules name, and `add` or `edit`.
    outer: "Sheet | None" = None
    mode: str = ""
    cells: dict[str, Cell] = dataclasses.field(default_factory=dict)

    @property
    def in_order(self) -> list[Cell]:
        """As the file lists them."""
        return [self.cells[name] for name in self.blueprint.fields]

    @property
    def is_valid(self) -> bool:
        return not any(cell.errors for cell in self.cells.values())

    def starts_with(self, field: FormField) -> bool:
        """Whether the row that it was made from has a value for this field."""
        return isinstance(self.initial.data, dict) and field.name in self.initial.data

    def record(self) -> Value:
        """Its values as one, for placeholders."""
        members = {c.field.name: c.value for c in self.in_order if c.value.data is not UNDEFINED}
        return gathered(members)

    def text(self, written: str) -> str:
        """A label or message, safe to show. While it waits for a value it stays as written."""
        if "$(" not in written:
            return written
        try:
            filled = template(written).fill(self.scope)
        except Unresolved:
            return written
        shown = [MASK if value.secrets else as_text(value.data) for value in filled.values]
        return "".join(map("".join, zip(filled.texts, [*shown, ""], strict=True)))

    def label(self, field: FormField) -> str:
        return self.text(field.label) or field.name

    def every_cell(self) -> Iterator[tuple["Sheet", Cell]]:
        for cell in self.in_order:
            yield self, cell
            for inner in (*filter(None, [cell.inner]), *(line.sheet for line in cell.rows)):
                yield from inner.every_cell()


@dataclass(slots=True)
class Line:
    """A row of a table or list."""

    key: str
    # Its place among the rows that the field's source gave; None for a new row.
    index: int | None
    is_deleted: bool
    sheet: Sheet

    @property
    def is_updated(self) -> bool:
        return self.index is not None and any(c.is_changed for c in self.sheet.cells.values())


@dataclass(slots=True)
class PageSheet:
    page: WizardPage
    sheet: Sheet
    is_skipped: bool


@dataclass(slots=True)
class Filling:
    """A whole form."""

    sheet: Sheet
    pages: list[PageSheet]

    def every_cell(self) -> Iterator[tuple[Sheet, Cell]]:
        for sheet in (self.sheet, *(page.sheet for page in self.pages)):
            yield from sheet.every_cell()


def gathered(members: Mapping[str, Value]) -> Value:
    data = {name: value.data for name, value in members.items() if value.data is not UNDEFINED}
    origin = max((value.origin for value in members.values()), default=Origin.AUTHOR)
    secrets = frozenset[str]().union(*(value.secrets for value in members.values()))
    return Value(data, origin, secrets=secrets, members=members)
