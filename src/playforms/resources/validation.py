"""Checks input against a declaration, in the words that AnsibleForms' validator uses."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from playforms.errors import Invalid, causes, suggest
from playforms.yaml12 import KeyPath

M = TypeVar("M", bound=BaseModel)

_MESSAGES = {
    "string_type": "must be string",
    "bool_type": "must be boolean",
    "int_type": "must be integer",
    "list_type": "must be array",
    "dict_type": "must be object",
    "model_type": "must be object",
    "literal_error": "must be equal to one of the allowed values",
    "greater_than_equal": "must be >= {ge}",
    "less_than_equal": "must be <= {le}",
    "string_too_short": "must NOT have fewer than {min_length} characters",
    "string_too_long": "must NOT have more than {max_length} characters",
    "string_pattern_mismatch": 'must match pattern "{pattern}"',
}


@dataclass(frozen=True, slots=True)
class Violation:
    """`path` leads to the value that is wrong; `key` is the unknown key in it, if any."""

    path: KeyPath
    message: str
    hint: str = ""
    key: str | None = None

    def __str__(self) -> str:
        return f"/{'/'.join(map(str, self.path))} {self.message}"

    @property
    def place(self) -> KeyPath:
        return self.path if self.key is None else (*self.path, self.key)


def validate(
    model: type[BaseModel], data: Any, path: KeyPath = ()
) -> tuple[dict[str, Any], list[Violation]]:
    """The fields that `data` gives, or what is wrong with it."""
    try:
        record = model.model_validate(data)
    except ValidationError as error:
        order = {"missing": 0, "extra_forbidden": 1}
        details = sorted(error.errors(), key=lambda each: order.get(each["type"], 2))
        return {}, [_violation(model, each, path) for each in details]
    values = {name: record.__dict__[name] for name in data}
    return values, list(_unstorable(values, path))


def _unstorable(value: Any, path: KeyPath) -> Iterator[Violation]:
    entries = value.items() if isinstance(value, Mapping) else enumerate(value)
    for key, each in entries:
        if isinstance(each, dict | list):
            yield from _unstorable(each, (*path, key))
        elif isinstance(each, str) and not is_storable(each):
            yield Violation((*path, key), "must be UTF-8 text without NUL characters")


def is_storable(text: str) -> bool:
    return "\0" not in text and (text.isascii() or text == text.encode(errors="replace").decode())


def _violation(model: type[BaseModel], error: ErrorDetails, path: KeyPath) -> Violation:
    where, kind, context = (*path, *error["loc"]), error["type"], error.get("ctx", {})
    if kind == "missing":
        return Violation(where[:-1], f"must have required property '{where[-1]}'")
    if kind == "extra_forbidden":
        key = str(where[-1])
        hint = suggest(key, model.model_fields) or f"allowed: {', '.join(model.model_fields)}"
        return Violation(where[:-1], f"must NOT have additional properties '{key}'", hint, key)
    message = _MESSAGES[kind].format(**context) if kind in _MESSAGES else error["msg"]
    hint = ""
    if kind == "literal_error":
        hint = f"allowed: {context['expected']}"
    elif error["input"] is None:
        hint = 'it has no value; write "" for an empty text, or remove the key'
    elif kind == "bool_type":
        hint = "write true or false"
    elif kind == "string_type" and not isinstance(error["input"], dict | list):
        hint = "put it in quotes"
    return Violation(where, message, hint)


def text(body: Mapping[str, Any], key: str) -> str:
    """One text of a request's body; empty if it is not there."""
    value = "" if body.get(key) is None else body[key]
    if not isinstance(value, str) or not is_storable(value):
        raise Invalid(f"{key} must be text without NUL characters")
    return value


def parsed(model: type[M], given: Any) -> M:
    """A request's body as this model. A refusal names keys, and never a value."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        raise Invalid("Invalid request", "; ".join(causes(error.errors()))) from None
