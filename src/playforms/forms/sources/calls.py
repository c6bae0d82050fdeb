"""One call of `fn.*`, as the function that serves it sees it."""

from dataclasses import dataclass, field
from typing import Any

from playforms.forms.placeholders.values import Origin, Piece, as_text, unsafe
from playforms.integrations.allow_lists import UNRESTRICTED, AllowLists


@dataclass(frozen=True, slots=True)
class Caller:
    """For whom an expression runs."""

    user: str = ""
    allowed: AllowLists = UNRESTRICTED
    locale: str = "en-US"
    time_zone: str = "UTC"


ANYONE = Caller()


@dataclass(frozen=True, slots=True)
class Argument:
    data: Any = None
    origin: Origin = Origin.AUTHOR
    # Its text, split by who wrote it.
    pieces: list[Piece] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "" if self.data is None else as_text(self.data)

    def untyped(self, place: str) -> str:
        """Its text, for a place that a user may choose from a list but never type."""
        for piece in self.pieces:
            if piece.origin is Origin.TYPED and piece.text:
                raise unsafe(piece, place, "offer a list of choices instead")
        return self.text


@dataclass(frozen=True, slots=True)
class Call:
    name: str
    arguments: dict[str, Argument]
    caller: Caller
    secret_inputs: frozenset[str]
    # The expression without the words that only a user or an outside system could have supplied.
    authors_text: str

    def __getitem__(self, parameter: str) -> Argument:
        return self.arguments.get(parameter) or Argument()
