"""From a form and answers to each field's value and errors. Pure."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from playforms.forms.definition import Form
from playforms.forms.fields import FormField


@dataclass
class FieldState:
    field: FormField
    # None: no value.
    value: Any
    options: list[Any]
    errors: list[dict[str, str]]

    @property
    def label(self) -> str:
        return self.field.label or self.field.name


def evaluate(form: Form, answers: Mapping[str, Any]) -> dict[str, FieldState]:
    states = {each.name: _state(each, answers) for each in form.fields}
    for state in states.values():
        if not state.errors:
            state.errors = [
                {"type": rule, "description": text} for rule, text in _broken(state, states)
            ]
    return states


def option_value(definition: FormField, option: Any) -> Any:
    if not isinstance(option, dict):
        return option
    column = "value" if definition.type == "radio" else definition.value_column
    return option.get(column, next(iter(option.values()), None))


def _state(definition: FormField, answers: Mapping[str, Any]) -> FieldState:
    state = FieldState(definition, None, definition.values or [], [])
    is_answered = definition.name in answers and not definition.hide
    value = answers[definition.name] if is_answered else definition.default
    try:
        state.value = _typed(definition, value, is_answered=is_answered)
    except ValueError as error:
        state.errors.append({"type": "type", "description": f"{state.label} {error}"})
    return state


def _typed(definition: FormField, value: Any, *, is_answered: bool) -> Any:
    if definition.type == "checkbox":
        if value not in (None, True, False):
            raise ValueError("must be true or false")
        return bool(value)
    if value is None:
        return None
    if definition.type in ("enum", "radio"):
        return _chosen(definition, value, is_answered=is_answered)
    if isinstance(value, dict | list | bool):
        raise ValueError("must be a number" if definition.type == "number" else "must be text")
    if definition.type != "number":
        return str(value)
    with suppress(ValueError, OverflowError):
        return (
            None
            if value == ""
            else int(value)
            if float(value) == int(float(value)) and "." not in str(value)
            else float(value)
        )
    raise ValueError("must be a number")


def _chosen(definition: FormField, value: Any, *, is_answered: bool) -> Any:
    offered = {str(option_value(definition, each)): each for each in definition.values or []}
    markers = {"__auto__": list(offered)[:1], "__all__": list(offered), "__none__": [], "": []}
    wanted = [
        str(option_value(definition, v)) for v in (value if isinstance(value, list) else [value])
    ]
    wanted = markers.get(value, wanted) if isinstance(value, str) else wanted
    if is_answered and (
        set(wanted) - offered.keys() or (len(wanted) > 1 and not definition.multiple)
    ):
        raise ValueError("must be one of the choices offered")
    chosen = [option_value(definition, each) for key, each in offered.items() if key in wanted]
    return (chosen if definition.multiple else chosen[0]) if chosen else None


def _broken(state: FieldState, states: Mapping[str, FieldState]) -> Iterator[tuple[str, str]]:
    rules, value, label = state.field, state.value, state.label
    is_blank = value is None or (isinstance(value, str) and not value.strip())
    if rules.required and (is_blank or (rules.type == "checkbox" and not value)):
        yield "required", f"{label} is required"
    if value in (None, "", []):
        return
    length = len(value if isinstance(value, list) else str(value))
    if rules.min_length is not None and length < rules.min_length:
        yield "minLength", f"{label} must be at least {rules.min_length} characters long"
    if rules.max_length is not None and length > rules.max_length:
        yield "maxLength", f"{label} must be at most {rules.max_length} characters long"
    is_number = isinstance(value, int | float)
    if rules.min_value is not None and not (is_number and value >= rules.min_value):
        yield "minValue", f"{label} must be at least {rules.min_value}"
    if rules.max_value is not None and not (is_number and value <= rules.max_value):
        yield "maxValue", f"{label} must be at most {rules.max_value}"
    # In JavaScript, `$` does not match before a final line feed.
    if rules.regex and not re.search(
        re.sub(r"(?<!\\)\$$", r"\\Z", rules.regex.expression), str(value)
    ):
        yield "regex", rules.regex.description or f"{label} does not have the right form"
    if (twin := states.get(rules.same_as)) and twin.value != value:
        yield "sameAs", f"{label} must be the same as {twin.label}"
