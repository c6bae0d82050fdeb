"""Which rows a table or list has: those of its source, as the user has changed them."""

from collections import defaultdict
from typing import Any, NamedTuple

from playforms.forms.cells import Cell, Line
from playforms.forms.fields import FormField
from playforms.forms.inputs import Unusable
from playforms.forms.placeholders.template import pick
from playforms.forms.placeholders.values import UNDEFINED, Value, as_text
from playforms.forms.view import Edit


class Entry(NamedTuple):
    """What a draft keeps of a row, besides the answers in it."""

    key: str
    source_index: int | None = None
    is_deleted: bool = False


def markers(field: FormField, line: Line) -> dict[str, bool]:
    states = {
        insert_marker(field): line.index is None,
        field.update_marker: line.is_updated,
        field.delete_marker: line.is_deleted,
    }
    return {marker: True for marker, holds in states.items() if marker and holds}


def insert_marker(field: FormField) -> str:
    tells_apart = field.delete_marker or field.update_marker or not field.allow_delete
    return field.insert_marker or ("__inserted__" if tells_apart else "")


def value(cell: Cell, start: Value) -> Value:
    records = [line.sheet.record() for line in cell.rows]
    data = [
        (_table_row(line) if cell.field.type == "table" else record.data)
        | markers(cell.field, line)
        for line, record in zip(cell.rows, records, strict=True)
    ]
    origin = max([start.origin, *(record.origin for record in records)])
    return Value(data, origin, secrets=start.secrets.union(*(each.secrets for each in records)))


def _table_row(line: Line) -> dict[str, Any]:
    """An existing row keeps all that its source gave it, but for the cells that were changed."""
    row = {} if line.index is None else dict(line.sheet.initial.data)
    for cell in line.sheet.in_order:
        if line.index is None or cell.is_changed:
            data, column = cell.value.data, cell.field.value_column
            row[cell.field.name] = pick(data, column) if cell.choices and column else data
    return {name: data for name, data in row.items() if data is not UNDEFINED}


def edited(field: FormField, path: str, entries: list[Entry], edit: Edit) -> list[Entry]:
    entries = entries[:]
    if edit.add_row == path and field.allow_insert:
        numbers = (int(entry.key[1:]) for entry in entries if entry.source_index is None)
        entries.append(Entry(f"n{max(numbers, default=0) + 1}"))
    places = {f"{path}/{entry.key}": at for at, entry in enumerate(entries)}
    if (at := places.get(edit.restore_row)) is not None:
        entries[at] = entries[at]._replace(is_deleted=False)
    elif (at := places.get(edit.delete_row)) is not None:
        is_new = entries[at].source_index is None
        if is_new or (field.allow_delete and not field.delete_marker):
            del entries[at]
        elif field.allow_delete:
            entries[at] = entries[at]._replace(is_deleted=True)
    elif (at := places.get(edit.move_row_up or edit.move_row_down)) is not None and field.sortable:
        entries.insert(max(0, at + (-1 if edit.move_row_up else 1)), entries.pop(at))
    return entries


def matched(
    field: FormField, names: list[str], originals: list[dict[str, Any]], given: Any
) -> dict[Entry, dict[str, Any]]:
    """Whole rows, as a script sends them, each with the row of the source that it stands for."""
    if not isinstance(given, list) or not all(isinstance(row, dict) for row in given):
        raise Unusable("type", "must be a list of records")
    free, partners = dict.fromkeys(range(len(originals))), dict[int, int]()
    known = [name for name in names if any(name in row for row in originals)]
    # The same rows first; then edited ones, by the columns that cannot be edited.
    for columns in (known, field.readonly_columns):
        by_content = defaultdict[str, list[int]](list)
        for index in reversed(free):
            by_content[_content(originals[index], columns)].append(index)
        for at, row in enumerate(given):
            candidates = by_content[_content(row, columns)]
            if at not in partners and candidates and row.get(insert_marker(field)) is not True:
                partners[at] = candidates.pop()
                del free[partners[at]]
    rows: dict[Entry, dict[str, Any]] = {}
    for at, row in enumerate(given):
        is_deleted = bool(field.delete_marker) and row.get(field.delete_marker) is True
        if at in partners:
            rows[Entry(str(partners[at]), partners[at], is_deleted)] = row
        elif not is_deleted:
            rows[Entry(f"n{at + 1}")] = row
    if not field.allow_insert and any(entry.source_index is None for entry in rows):
        raise Unusable("allowInsert", "takes no new rows")
    if not field.allow_delete and (free or any(entry.is_deleted for entry in rows)):
        raise Unusable("allowDelete", "must keep its rows")
    return rows | {Entry(str(index), index, True): {} for index in free if field.delete_marker}


def _content(row: dict[str, Any], columns: list[str]) -> str:
    cells = (row.get(name) for name in columns)
    return as_text(["" if cell is None else as_text(cell) for cell in cells])
