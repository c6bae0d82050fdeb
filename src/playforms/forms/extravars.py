"""Builds extravars from an evaluated form, and takes extravars back to answers."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, cast

from playforms.errors import Invalid
from playforms.forms import rows
from playforms.forms.blueprint import Blueprint
from playforms.forms.cells import Cell, Filling, Sheet
from playforms.forms.dates import with_month_moved
from playforms.forms.fields import FormField
from playforms.forms.placeholders.template import is_marker, pick
from playforms.forms.placeholders.values import UNDEFINED, as_text

Path = tuple[str | int, ...]


def build(filling: Filling) -> dict[str, Any]:
    built: dict[str, Any] = {}
    for sheet, prefix in _parts(filling):
        built = _merged(built, _of_sheet(sheet, prefix))
    return built


def answers_from(blueprint: Blueprint, extravars: Mapping[str, Any]) -> dict[str, Any]:
    """For callers that send the result, and not the answers."""
    answers = _answers(blueprint, extravars, "")
    for page in blueprint.form.wizard:
        inner = blueprint.subform(page.subform)
        answers[page.key] = _answers(inner, extravars, page.default_model) or None
    return answers


def check_given(filling: Filling, built: dict[str, Any], given: Mapping[str, Any]) -> None:
    """Refuses what no field produces, and a computed value that is not the server's."""
    owners: dict[Path, Cell] = {}
    for sheet, prefix in _parts(filling):
        for cell in (each for each in sheet.in_order if each.is_on and each.field.is_output):
            owners |= dict.fromkeys(paths_of(cell.field, prefix), cell)
    above = {path[:length] for path in owners for length in range(len(path))}
    foreign, differing = [], []
    pending: list[tuple[Path, Any]] = [((name,), data) for name, data in given.items()]
    while pending:
        path, data = pending.pop()
        if cell_there := owners.get(path):
            if cell_there.is_readonly and not _covers(_read(built, path), data):
                differing.append(cell_there.path)
        elif path in above and isinstance(data, dict | list):
            inside = data.items() if isinstance(data, dict) else enumerate(data)
            pending += [((*path, step), each) for step, each in inside]
        elif data is not None:
            foreign.append(".".join(map(str, path)))
    if foreign:
        raise Invalid(f"No field produces these extravars: {', '.join(sorted(foreign))}")
    if differing:
        message = f"The server computes other values for: {', '.join(sorted(differing))}"
        raise Invalid(message, {"invalid": sorted(differing)})


def paths_of(field: FormField, prefix: str) -> list[Path]:
    """`prefix` is a wizard page's `defaultModel`."""
    if not field.model:
        return [(*_path(prefix), field.name)]
    paths = (_path(m[1:]) if m.startswith("/") else _path(f"{prefix}.{m}") for m in field.model)
    return [path for path in paths if path and isinstance(path[0], str)]


@lru_cache(maxsize=4096)
def _path(model: str) -> Path:
    steps = re.findall(r"\[(\d{1,4})\]|([^.\[\]]+)", model)
    return tuple(
        int(index) if index else key.strip() for index, key in steps if index or key.strip()
    )


def _parts(filling: Filling) -> Iterator[tuple[Sheet, str]]:
    yield filling.sheet, ""
    yield from ((p.sheet, p.page.default_model) for p in filling.pages if not p.is_skipped)


def _of_sheet(sheet: Sheet, prefix: str = "") -> dict[str, Any]:
    built: dict[str, Any] = {}
    for cell in sheet.in_order:
        if cell.is_on and cell.field.is_output:
            data = _output(cell)
            for path in paths_of(cell.field, prefix):
                _place(built, path, data)
    return built


def _output(cell: Cell) -> Any:
    field, data = cell.field, cell.value.data
    if cell.inner:
        return _of_sheet(cell.inner)
    if field.type == "list":
        return [_of_sheet(line.sheet) | rows.markers(field, line) for line in cell.rows]
    if field.type == "enum" and not field.output_object:
        return pick(data, field.value_column)
    if field.is_computed and is_marker(data, cell.value.origin):
        return UNDEFINED
    return with_month_moved(field, data, 1)


def _place(target: Any, path: tuple[Any, ...], data: Any) -> None:
    """Containers on the way are copied, since they may be a field's own value."""
    step, rest = path[0], path[1:]
    if not rest and data is UNDEFINED:
        return
    if isinstance(step, int):
        target += [None] * (step + 1 - len(target))
    present = _read(target, (step,))
    if not rest:
        target[step] = _merged(present, data)
        return
    kind = list if isinstance(rest[0], int) else dict
    target[step] = kind(present) if isinstance(present, kind) else kind()
    _place(target[step], rest, data)


def _merged(earlier: Any, later: Any) -> Any:
    if not (isinstance(earlier, dict) and isinstance(later, dict)):
        return later
    return earlier | {key: _merged(earlier.get(key), item) for key, item in later.items()}


def _read(data: Any, path: Path) -> Any:
    for step in path:
        keys = range(len(data)) if isinstance(data, list) else data
        if not isinstance(data, list | Mapping) or step not in keys:
            return UNDEFINED
        data = cast(Any, data)[step]
    return data


def _answers(blueprint: Blueprint, extravars: Any, prefix: str) -> dict[str, Any]:
    answers = {}
    for field in blueprint.fields.values():
        found = (_read(extravars, path) for path in paths_of(field, prefix) if field.is_output)
        if (
            data := next((each for each in found if each is not UNDEFINED), UNDEFINED)
        ) is UNDEFINED:
            continue
        if field.type == "list" and isinstance(data, list):
            marks = (rows.insert_marker(field), field.delete_marker)
            data = [
                _answers(blueprint.inner(field), row, "") | {m: row[m] for m in marks if m in row}
                if isinstance(row, dict)
                else row
                for row in data
            ]
        elif field.subform and isinstance(data, dict):
            data = _answers(blueprint.inner(field), data, "")
        answers[field.name] = with_month_moved(field, data, -1)
    return answers


def _covers(built: Any, given: Any) -> bool:
    if isinstance(given, dict) and isinstance(built, dict):
        return all(_covers(built.get(key, UNDEFINED), item) for key, item in given.items())
    return as_text(built) == as_text(given) or (built is UNDEFINED and given is None)
