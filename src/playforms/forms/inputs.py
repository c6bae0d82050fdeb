"""Turns what a control or a script sent into a field's value."""

import json
import math
from typing import Any
from zoneinfo import ZoneInfo

from playforms import yaml12
from playforms.forms import dates
from playforms.forms.fields import FormField
from playforms.forms.placeholders.values import UNDEFINED, as_text, leaves, number_in

_EMPTY: dict[str, Any] = {"checkbox": False, "datetime": None}
_EXACT_INTEGERS = 2**63


class Unusable(Exception):
    """An answer that is no value of this type. `rule` is its error's type."""

    def __init__(self, rule: str, description: str) -> None:
        self.rule, self.description = rule, description


def value_of(field: FormField, given: Any, zone: ZoneInfo, limits: yaml12.Limits) -> Any:
    is_blank = given in (None, UNDEFINED) or (isinstance(given, str) and not given.strip())
    if field.type in ("text", "textarea", "password", "expression", "html"):
        if isinstance(given, list | dict):
            raise Unusable("type", "must be text")
        return UNDEFINED if given in (None, UNDEFINED) else _storable(as_text(given))
    if is_blank:
        return _EMPTY.get(field.type, UNDEFINED)
    if field.type == "checkbox":
        if (word := as_text(given).lower()) not in ("true", "false", "1", "0", "on", "off"):
            raise Unusable("type", "must be true or false")
        return word in ("true", "1", "on")
    if field.type == "number":
        return number(given)
    if field.type == "datetime":
        try:
            return dates.parse(field, given, zone)
        except ValueError:
            example = dates.EXAMPLES[field.date_type]
            raise Unusable("type", f"must be written as {example}") from None
    return from_yaml(given, limits)


def prefilled(field: FormField, texts: list[str]) -> Any:
    """What an address's parameter means, as this field's default."""
    if field.type == "checkbox":
        return texts[0].lower() not in ("", "false")
    return texts if field.multiple else texts[0]


def number(given: Any) -> int | float:
    if (literal := number_in(as_text(given))) is None or not math.isfinite(float(literal)):
        raise Unusable("type", "must be a number")
    parsed: int | float = json.loads(literal)
    if isinstance(parsed, int) and abs(parsed) >= _EXACT_INTEGERS:
        raise Unusable("type", "is too large a number")
    return int(parsed) if parsed % 1 == 0 and abs(parsed) < 2**53 else parsed


def from_yaml(given: Any, limits: yaml12.Limits) -> Any:
    if isinstance(given, str):
        try:
            given = yaml12.Document(_storable(given).encode(), "", limits).value
        except yaml12.YamlError as error:
            at = error.problem.position.line
            raise Unusable("validYaml", f"has {error.problem.message} on line {at}") from None
    for leaf in leaves(given):
        if isinstance(leaf, str):
            _storable(leaf)
        elif isinstance(leaf, float) and not math.isfinite(leaf):
            raise Unusable("validYaml", "must hold only finite numbers")
    return given


def as_yaml(data: Any) -> str:
    if data is UNDEFINED or data is None:
        return ""
    return yaml12.dump(data, indents_lists=False).removesuffix("...\n")


def _storable(text: str) -> str:
    if not text.isascii() and text != text.encode(errors="replace").decode():
        raise Unusable("type", "must be valid Unicode")
    if "\0" in text:
        raise Unusable("type", "must not hold a NUL character")
    return text
