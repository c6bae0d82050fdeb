"""Whether a field is on, and what is wrong with its value."""

import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from playforms.forms.blueprint import dependency_root
from playforms.forms.cells import NOTHING, Cell, Sheet
from playforms.forms.fields import Bound, Dependency, FormField
from playforms.forms.placeholders.template import Placeholder, is_marker, pick, template
from playforms.forms.placeholders.values import (
    UNDEFINED,
    ExpressionError,
    Unresolved,
    Value,
    as_text,
    is_truthy,
    number_in,
)
from playforms.forms.view import RuleError

# Whether a JavaScript regular expression is found in a text.
Matches = Callable[[str, str], bool]

_BOUNDS = (
    ("minLength", "min_length", operator.ge, "must have a length of at least {}"),
    ("maxLength", "max_length", operator.le, "must have a length of at most {}"),
    ("minValue", "min_value", operator.ge, "must be at least {}"),
    ("maxValue", "max_value", operator.le, "must be at most {}"),
    ("minSize", "min_size", operator.ge, "must have at least {} bytes"),
    ("maxSize", "max_size", operator.le, "must have at most {} bytes"),
)


class Broken(NamedTuple):
    rule: str
    # The author's description, and what to say after the label without one.
    authored: str
    generated: str
    bound: str = ""


def is_on(field: FormField, sheet: Sheet, matches: Matches) -> bool:
    if not field.dependencies:
        return True
    holds = (_holds(each, sheet, matches) for each in field.dependencies)
    combined = all(holds) if field.dependency_fn.endswith("and") else any(holds)
    return combined != field.dependency_fn.startswith("n")


def errors(cell: Cell, sheet: Sheet, matches: Matches) -> list[RuleError]:
    if not cell.is_on or cell.fault:
        return [cell.fault] if cell.fault else []
    field, data = cell.field, cell.value.data
    if field.required and _is_missing(field, cell.value):
        failed = [Broken("required", "", "is required")]
    elif data in (UNDEFINED, None, "", [], {}):
        failed = []
    else:
        failed = [*_bounds(field, data, sheet), *_comparisons(cell, sheet, matches)]
    return [
        RuleError(rule, sheet.text(own) or f"{sheet.label(field)} {generated}", bool(own), bound)
        for rule, own, generated, bound in failed
    ]


def _holds(dependency: Dependency, sheet: Sheet, matches: Matches) -> bool:
    name, is_negated = dependency.name.removeprefix("!"), dependency.name.startswith("!")
    other = sheet.cells.get(dependency_root(name))
    if dependency.is_valid is not None:
        if other is None or not other.is_on:
            return False
        is_valid = not errors(other, sheet, matches)
        return (is_valid == dependency.is_valid) != is_negated
    column = name.partition(".")[2] or (other.field.value_column if other else "")
    value = sheet.scope.get(dependency_root(name), NOTHING)
    if value.members is not None or "." in column:
        data = Placeholder(name, 0).read(sheet.scope).data
    elif column:
        data = pick(
            value.data[0] if isinstance(value.data, list) and value.data else value.data, column
        )
    else:
        data = value.data
    return any(_is_same(data, each) for each in dependency.values or ()) != is_negated


def _is_same(one: Any, other: Any) -> bool:
    """JavaScript's `===`."""
    is_scalar = not isinstance(one, list | dict)
    return is_scalar and one == other and isinstance(one, bool) == isinstance(other, bool)


def _is_missing(field: FormField, value: Value) -> bool:
    data = value.data
    if field.type == "checkbox":
        return data is not True
    if field.is_computed or field.type == "enum":
        return data in (UNDEFINED, None) or is_marker(data, value.origin)
    if data in (UNDEFINED, None):
        return True
    return field.type != "yaml" and (
        data in ([], {}) or (isinstance(data, str) and not data.strip())
    )


def _bounds(field: FormField, data: Any, sheet: Sheet) -> Iterator[Broken]:
    for rule, key, holds, message in _BOUNDS:
        if (bound := _bound(getattr(field, key), sheet)) is None:
            continue
        measure: float | None
        if key.endswith("length"):
            measure = len(data if isinstance(data, list | dict) else as_text(data))
        elif key.endswith("size"):
            measure = data["size"] if field.type == "file" else bound
        else:
            plain = pick(data, field.value_column) if field.is_choice else data
            measure = float(literal) if (literal := number_in(as_text(plain))) else None
        if measure is None or not holds(measure, bound):
            yield Broken(rule, "", message.format(as_text(bound)), as_text(bound))


def _bound(written: Bound, sheet: Sheet) -> float | None:
    if not isinstance(written, str):
        return written
    try:
        literal = number_in(template(written).text(sheet.scope).data)
    except Unresolved:
        return None
    return float(literal) if literal else None


def _comparisons(cell: Cell, sheet: Sheet, matches: Matches) -> Iterator[Broken]:
    field, data = cell.field, cell.value.data
    plain = pick(data, field.value_column) if field.is_choice else data
    plain = data["originalname"] if field.type == "file" else plain

    def other(name: str) -> Any:
        return (sheet.outer or sheet).scope.get(name, NOTHING).data

    if field.regex:
        texts = plain if field.multiple else [plain]
        try:
            if not all(matches(field.regex.expression, as_text(text)) for text in texts):
                yield Broken("regex", field.regex.description, "does not have the expected form")
        except ExpressionError as error:
            yield Broken("regex", f"This cannot be checked: {error}", "")
    for name, rule, wanted in (
        ("validIf", field.valid_if, True),
        ("validIfNot", field.valid_if_not, False),
    ):
        if rule and is_truthy(other(rule.field)) != wanted:
            yield Broken(name, rule.description, "is not valid")
    for name, rule, wanted in (("in", field.in_, True), ("notIn", field.not_in, False)):
        if rule and rule.when in (None, sheet.mode):
            listed = other(rule.field)
            if not isinstance(listed, list) or any(_is_same(plain, x) for x in listed) != wanted:
                yield Broken(name, rule.description, "is not allowed" if wanted else "is taken")
    if field.same_as and as_text(data) != as_text(sheet.scope.get(field.same_as, NOTHING).data):
        twin = sheet.cells.get(field.same_as)
        label = sheet.label(twin.field) if twin else field.same_as
        yield Broken("sameAs", "", f"must be the same as {label}", label)
    if field.type == "file" and field.accept and not _is_accepted(field.accept, data):
        yield Broken("accept", "", f"must be a file of type {', '.join(field.accept)}")


def _is_accepted(accept: list[str], upload: dict[str, Any]) -> bool:
    name, kind = upload["originalname"].lower(), upload["mimetype"].lower()
    wanted = (part.strip().lower() for each in accept for part in each.split(","))
    return any(
        kind.startswith(each.rstrip("*")) if "/" in each else name.endswith(f".{each.lstrip('*.')}")
        for each in wanted
    )
