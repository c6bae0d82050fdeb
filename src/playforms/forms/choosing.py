"""Settles an enum or radio field. Its value is always an option that the server offered."""

from typing import Any

from playforms.forms.cells import NOTHING, Cell, Sheet
from playforms.forms.choices import Choices
from playforms.forms.drafts import Result
from playforms.forms.inputs import Unusable
from playforms.forms.placeholders.values import UNDEFINED, Origin, Value

# In place of an answer's basis: the answer is a dumped value, which was on offer when chosen.
ACCEPTED = "accepted"


class Chooser:
    def __init__(self, answers: dict[str, tuple[Any, str | None]]) -> None:
        self._answers = answers
        # Cells of tables whose options are made from the table, and so come after it.
        self._late: list[tuple[Sheet, Cell]] = []
        self._accepted: dict[str, Value] = {}

    def choose(self, sheet: Sheet, cell: Cell, result: Result | None, default: Value) -> None:
        field, outer = cell.field, sheet.outer or sheet
        if field.from_ in outer.blueprint.fields and field.from_ not in outer.cells:
            return self._choose_late(sheet, cell, default)
        cell.choices = choices = _choices(outer, cell, result)
        cell.selected, has_default = choices.match(default.data)
        answer, basis = self._answers.get(cell.path, (default.data, None))
        # A row keeps what its source gave it, even if that is no longer on offer.
        if sheet.starts_with(field) and not has_default and answer == default.data:
            cell.value = default
            return None
        if cell.is_answered:
            selected, is_offered = choices.match(answer)
            cell.is_changed, cell.selected = selected != cell.selected or not has_default, selected
            if not is_offered:
                if cell.state == "waiting":  # a stored choice is tried again when options arrive
                    self._answers[cell.path] = (answer, None)
                raise _not_offered()
            self._answers[cell.path] = (choices.answer(selected), basis)
        cell.value = _chosen(choices, cell.selected)
        return None

    def accept_late_choices(self) -> bool:
        """Now that their options are known. If any is, the form is evaluated again."""
        count = len(self._accepted)
        for sheet, cell in self._late:
            offered = (sheet.outer or sheet).scope.get(cell.field.from_, NOTHING)
            own = cell.value.data if cell.field.multiple else [cell.value.data]
            own = [] if cell.value.data is UNDEFINED else own
            others = [item for item in Choices(cell.field, offered).items if item not in own]
            source = Value([*own, *others], offered.origin, secrets=offered.secrets)
            cell.choices, cell.selected = Choices(cell.field, source), list(range(len(own)))
            if cell.fault and cell.path not in self._accepted:
                selected, is_offered = cell.choices.match(self._answers[cell.path][0])
                if is_offered:
                    self._accepted[cell.path] = _chosen(cell.choices, selected)
        self._late = []
        return len(self._accepted) > count

    def _choose_late(self, sheet: Sheet, cell: Cell, default: Value) -> None:
        self._late.append((sheet, cell))
        cell.value = start = default if sheet.starts_with(cell.field) else NOTHING
        answer, basis = self._answers.get(cell.path, (start.data, None))
        if basis == ACCEPTED:
            cell.value = Value.load(answer)
        elif cell.path in self._accepted:
            cell.value = self._accepted[cell.path]
            self._answers[cell.path] = (cell.value.dump(), ACCEPTED)
        elif answer != start.data:
            raise _not_offered()
        cell.is_changed = cell.value.data != start.data


def _choices(outer: Sheet, cell: Cell, result: Result | None) -> Choices:
    field = cell.field
    if result is None:
        listed = Value(field.values or [], Origin.AUTHOR)
        return Choices(field, outer.scope.get(field.from_, listed) if field.from_ else listed)
    if result.choices is None or result.choices.field is not field:
        result.choices = Choices(field, result.value)
    return result.choices


def _chosen(choices: Choices, selected: list[int]) -> Value:
    return Value(choices.chosen(selected), choices.source.origin, secrets=choices.source.secrets)


def _not_offered() -> Unusable:
    return Unusable("choice", "must be one of the options")
