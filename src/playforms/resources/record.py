"""How an admin object is declared.

A kind is a `Record` subclass. Its seed section, JSON Schema, table, routes, masking and reference
page all derive from the fields, their types and the marks below. Nothing here does I/O.
"""

import builtins
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, PlainValidator, WithJsonSchema
from pydantic.fields import FieldInfo
from pydantic_core import PydanticCustomError

Values = dict[str, Any]
MASK = "**********"
MAX_INTEGER = 2**31 - 1


class Lock(Enum):
    """What the seed takes away from the API and the pages."""

    RECORD = "record"
    FIELDS = "fields"
    NOTHING = "nothing"


class Mark(Enum):
    SECRET = "encrypted at rest, masked in every read"
    HASHED = "stored as a password hash"
    MULTILINE = "text of several lines"
    SPELLING = "another way to write other fields; `normalize` replaces it, so it has no column"


@dataclass(frozen=True)
class Refers:
    """The value names a record of another section. `implied` is a name that need not exist."""

    section: str
    implied: str = ""


@dataclass(frozen=True)
class Exclusive:
    """At most one record has this flag, among those that agree on the field `per`."""

    refusal: str
    per: str = ""


@dataclass(frozen=True)
class Image:
    """A `data:` URI. In a seed, also the path of a file."""

    max_kb: int


@dataclass(frozen=True)
class Kind:
    section: str
    label: str
    title: str
    table: str
    route: str
    old_section: str = ""
    # The field that identifies a record; empty for a kind that has a single row.
    key: str = "name"
    lock: Lock = Lock.RECORD
    # Text columns that the server writes and nobody declares.
    state: tuple[str, ...] = ()


def _wrong_type(expected: str) -> PydanticCustomError:
    return PydanticCustomError("wrong_type", "must be {expected}", {"expected": expected})


def _number(value: object) -> int | None:
    if type(value) not in (str, int):
        raise _wrong_type("string,integer")
    text = str(value).strip()
    if text and not (text.isdecimal() and len(text) <= 10 and int(text) <= MAX_INTEGER):
        raise _wrong_type(f"a whole number from 0 to {MAX_INTEGER}")
    return int(text) if text else None


def _text_or_integer(value: object) -> str:
    if type(value) not in (str, int):
        raise _wrong_type("string,integer")
    return str(value)


def json_text(container: type, name: str) -> Callable[[object], Any]:
    """A validator that takes a mapping or list, or the same as JSON text."""

    def parse(value: object) -> Any:
        if not isinstance(value, container | str):
            raise _wrong_type(f"{name},string")
        try:
            text = value if isinstance(value, str) else json.dumps(value, allow_nan=False)
            parsed = json.loads(text) if text else container()
        except (ValueError, RecursionError):
            parsed = None
        if not isinstance(parsed, container):
            raise _wrong_type(f"a JSON {name}")
        return parsed

    return parse


_EITHER = WithJsonSchema({"type": ["string", "integer"]})
Name = Annotated[str, Field(min_length=1, max_length=250)]
Secret = Annotated[str, Mark.SECRET, Field(repr=False)]
Lines = Annotated[str, Mark.MULTILINE]
SecretLines = Annotated[Secret, Mark.MULTILINE]
Number = Annotated[int | None, PlainValidator(_number), _EITHER]
TextOrInteger = Annotated[str, PlainValidator(_text_or_integer), _EITHER]
JsonObject = Annotated[
    dict[str, Any],
    PlainValidator(json_text(dict, "object")),
    WithJsonSchema({"type": ["object", "string"]}),
]
CredentialName = Annotated[str, Refers("credentials")]

R = TypeVar("R", bound="Record")
M = TypeVar("M")
Finder = Callable[[str, str], "Record | None"]


@dataclass(frozen=True)
class Attribute:
    """One field of a kind, as the code that derives things from it needs it."""

    name: str
    type: builtins.type
    default: Any
    required: bool
    choices: tuple[str, ...]
    description: str
    marks: tuple[object, ...]
    is_secret: bool

    def mark(self, wanted: builtins.type[M]) -> M | None:
        return next((mark for mark in self.marks if isinstance(mark, wanted)), None)


class Record(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True, defer_build=True)

    kind: ClassVar[Kind]

    @classmethod
    def normalize(cls, given: Values, before: Mapping[str, Any]) -> Values:
        """Valid input in its one stored spelling. `before` is what an edit starts from."""
        return given

    def problems(self, find: Finder) -> Iterator[tuple[str, str]]:
        """The field and message of each rule that the whole record breaks.

        `find(section, name)` looks in the state that the change would leave.
        """
        return iter(())


@cache
def attributes(kind: type[Record]) -> dict[str, Attribute]:
    return {name: _attribute(name, field) for name, field in kind.model_fields.items()}


@cache
def defaults(kind: type[Record]) -> Values:
    """Each stored field with its default. Shared: copy before changing."""
    return {a.name: a.default for a in attributes(kind).values() if Mark.SPELLING not in a.marks}


@cache
def marked(kind: type[Record], wanted: type[M]) -> dict[str, M]:
    found = {name: attribute.mark(wanted) for name, attribute in attributes(kind).items()}
    return {name: mark for name, mark in found.items() if mark is not None}


def name_of(kind: type[Record], values: Mapping[str, Any]) -> str:
    return str(values[kind.kind.key]) if kind.kind.key else ""


def caption(kind: type[Record], name: str) -> str:
    """How summaries and audit entries name a record."""
    return f"{kind.kind.label}:{name}" if kind.kind.key else kind.kind.label


def _attribute(name: str, field: FieldInfo) -> Attribute:
    origin, arguments = get_origin(field.annotation), get_args(field.annotation)
    choices = arguments if origin is Literal else ()
    plain: Any = str if choices else int if type(None) in arguments else origin or field.annotation
    default = plain() if field.is_required() else field.get_default(call_default_factory=True)
    marks = tuple(field.metadata)
    is_secret = Mark.SECRET in marks or Mark.HASHED in marks
    description = field.description or ""
    return Attribute(
        name, plain, default, field.is_required(), choices, description, marks, is_secret
    )
