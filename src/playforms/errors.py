"""The one family of errors. Each knows its HTTP status, so the front doors need no mapping."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from types import MappingProxyType
from typing import Any


class PlayformsError(Exception):
    """A failure whose text may be shown to a user: it holds no secret."""

    status = 500
    # Tells a program what to do about it, where the status alone does not.
    code = ""
    headers: Mapping[str, str] = MappingProxyType({})

    def __init__(self, message: str, details: Any = None) -> None:
        super().__init__(message)
        self.message = message
        self.details = details

    def __str__(self) -> str:
        return f"{self.message}: {self.details}" if isinstance(self.details, str) else self.message


class BadRequest(PlayformsError):
    status = 400


class Unauthorized(PlayformsError):
    status = 401


class Forbidden(PlayformsError):
    status = 403


class NotFound(PlayformsError):
    status = 404


class Conflict(PlayformsError):
    status = 409


class TooLarge(PlayformsError):
    status = 413


class Invalid(PlayformsError):
    status = 422


class Unavailable(PlayformsError):
    """Something that we depend on is down; the same request may work later."""

    status = 503


@dataclass(frozen=True, slots=True, order=True)
class Position:
    """A place in a file. Lines and columns count from 1."""

    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True, slots=True)
class Problem:
    """One thing wrong in a file. It names keys and never quotes a value."""

    position: Position
    message: str
    hint: str = ""

    def __str__(self) -> str:
        return f"{self.position}: {self.message}" + (f" ({self.hint})" if self.hint else "")

    def as_json(self) -> dict[str, Any]:
        at = self.position
        place = {"file": at.file, "line": at.line, "column": at.column}
        return {**place, "message": self.message, "hint": self.hint}


def suggest(word: str, known: Iterable[str]) -> str:
    """A hint that names the nearest known word, or nothing."""
    nearest = get_close_matches(word[:100], list(known), n=1)
    return f"did you mean '{nearest[0]}'?" if nearest else ""


def causes(errors: Iterable[Mapping[str, Any]]) -> list[str]:
    """Pydantic's errors by their keys. Its own text quotes the values."""
    return [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in errors]
