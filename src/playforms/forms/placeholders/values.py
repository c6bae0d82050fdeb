"""A value with where it came from, and how JavaScript would print it."""

import json
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from decimal import Decimal
from enum import Enum, IntEnum
from html import escape
from typing import Any, NamedTuple

from playforms import json_text
from playforms.errors import Invalid

MASK = "********"
NUMERIC = re.compile(r"\s*([+-]?)0*([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?\s*", re.ASCII)
_LONGEST_NUMBER = 400
KEYWORDS = ("true", "false", "null")


class ExpressionError(Invalid):
    """Why one expression or query gave no result."""


class Unresolved(Exception):
    """The template waits for `names`."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = tuple(dict.fromkeys(names))
        super().__init__(", ".join(self.names))


class Undefined(Enum):
    UNDEFINED = "undefined"

    def __bool__(self) -> bool:
        return False


UNDEFINED = Undefined.UNDEFINED


class Origin(IntEnum):
    """In order of distrust, so `max` gives the origin of a mixture."""

    AUTHOR = 0
    OUTSIDE = 1
    TYPED = 2


class Piece(NamedTuple):
    """A stretch of text. One that is `fixed` is the template's own, and is never escaped."""

    text: str
    origin: Origin = Origin.AUTHOR
    fixed: bool = False
    name: str = ""
    url_encoded: bool = False
    # Whether it is the JSON of a list, a record or a boolean, and not a text.
    is_data: bool = False

    @property
    def label(self) -> str:
        return f"$({self.name})" if self.name else "A computed value"


class Value(NamedTuple):
    """JSON data or `UNDEFINED`. It is never changed in place."""

    data: Any
    origin: Origin = Origin.TYPED
    # True for expressions, tables, lists, constants and `__user__`: `$(x.a[0])` follows the path.
    # False for the rest: `$(x.a)` picks a column, and `$(x)` picks `column`.
    by_path: bool = True
    column: str = ""
    # The strings in `data` that are, or were made from, a password or a token.
    secrets: frozenset[str] = frozenset()
    # Of computed text: who wrote which stretch, and which of its `<>&"'` the author wrote.
    pieces: tuple[Piece, ...] = ()
    markup: str | None = None
    # Of `__parent__` and a wizard page: the values inside, each with its own origin.
    members: Mapping[str, "Value"] | None = None

    def html(self) -> str:
        """The author's markup as it is, and all else escaped. It still needs sanitising."""
        if self.markup is not None:
            return reveal(self.markup, as_html=True)
        text = as_text(self.data)
        return text if self.origin is Origin.AUTHOR else escape(text)

    def shown(self) -> Any:
        """Its data, safe for a browser."""
        return without(self.data, self.secrets, MASK)

    def dump(self) -> list[Any]:
        """As JSON data, which `load` takes back."""
        data = [] if self.data is UNDEFINED else [self.data]
        pieces = [list(piece) for piece in self.pieces]
        return [data, self.origin, self.by_path, self.column, [*self.secrets], pieces, self.markup]

    @classmethod
    def load(cls, dumped: list[Any]) -> "Value":
        data, origin, by_path, column, secrets, rows, markup = dumped
        pieces = tuple(Piece(row[0], Origin(row[1]), *row[2:]) for row in rows)
        data = data[0] if data else UNDEFINED
        return cls(data, Origin(origin), by_path, column, frozenset(secrets), pieces, markup)


Scope = Mapping[str, Value]

# Private-use characters that stand in for markup characters which the author did not write.
_STAND_INS = {character: chr(0xF700 + ord(character)) for character in "<>&\"'"}
_CONCEAL = str.maketrans(_STAND_INS)
_REVEAL = str.maketrans({stand_in: real for real, stand_in in _STAND_INS.items()})
_REVEAL_AS_HTML = str.maketrans({stand_in: escape(real) for real, stand_in in _STAND_INS.items()})


def without(data: Any, secrets: Collection[str], mask: str) -> Any:
    if secrets and isinstance(data, dict):
        return {key: without(item, secrets, mask) for key, item in data.items()}
    if secrets and isinstance(data, list):
        return [without(item, secrets, mask) for item in data]
    return mask if isinstance(data, str) and data in secrets else data


def is_truthy(data: Any) -> bool:
    """By JavaScript's rules."""
    return isinstance(data, list | dict) or (bool(data) and data == data)


def conceal(data: Any) -> Any:
    if isinstance(data, dict):
        return {conceal(key): conceal(item) for key, item in data.items()}
    if isinstance(data, list):
        return [conceal(item) for item in data]
    return data.translate(_CONCEAL) if isinstance(data, str) else data


def reveal(text: str, *, as_html: bool = False) -> str:
    return text.translate(_REVEAL_AS_HTML if as_html else _REVEAL)


def leaves(data: Any, *, keys: bool = True) -> Iterator[str | float]:
    """Every string and number in `data`."""
    pending = [data]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            pending += item.values()
            yield from item if keys else ()
        elif isinstance(item, list):
            pending += item
        elif isinstance(item, str | int | float) and not isinstance(item, bool):
            yield item


def unsafe(piece: Piece, place: str, advice: str = "") -> ExpressionError:
    return ExpressionError(f"{piece.label} cannot be placed safely {place}", advice or None)


def number_in(text: str) -> str | None:
    """Numeric text as a literal that JavaScript, jq and SQL all read as that decimal number."""
    if len(text) > _LONGEST_NUMBER or not (found := NUMERIC.fullmatch(text)):
        return None
    sign, digits, exponent = found.groups("")
    return f"{sign.strip('+')}{'0' * digits.startswith('.')}{digits.rstrip('.')}{exponent}"


def as_text(data: Any) -> str:
    """What pasting gives: text as it is, and the rest as JavaScript's compact JSON."""
    if isinstance(data, str):
        return data
    if isinstance(data, float):
        return _number_text(data)
    if isinstance(data, list):
        return f"[{','.join(map(_member_text, data))}]"
    if isinstance(data, dict):
        members = (f"{_member_text(str(key))}:{_member_text(item)}" for key, item in data.items())
        return f"{{{','.join(members)}}}"
    return "undefined" if data is UNDEFINED else json.dumps(data)


def as_json(data: Any) -> str:
    """For another program to parse, where the spelling of numbers does not matter."""
    return json_text.encode(data).decode()


def _member_text(data: Any) -> str:
    if isinstance(data, str):
        return json.dumps(data, ensure_ascii=False)
    is_null = data is UNDEFINED or (isinstance(data, float) and not math.isfinite(data))
    return "null" if is_null else as_text(data)


def _number_text(number: float) -> str:
    if not math.isfinite(number):
        return json.dumps(number)
    if number == 0 or 1e-6 <= abs(number) < 1e21:
        return format(Decimal(repr(number + 0.0)).normalize(), "f")
    return re.sub(r"e([+-])0", r"e\1", repr(number))
