"""Sums of strings in an expression, kept apart so that each part's origin stays known."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from playforms.forms.placeholders.tokens import HOLE, Token, split, stretches, walk

_HOLD_NO_INPUT = re.compile(r"[0-9\0].*|JSON|Math|Number|String|parseInt|encodeURIComponent")


@dataclass(frozen=True, slots=True)
class Operand:
    """Code whose text is known only once it has run."""

    tokens: list[Token]
    holes: tuple[int, ...]
    # Whether it reads a variable or calls a function, and so may hold any input.
    is_open: bool
    url_encodes: bool

    @property
    def bare_hole(self) -> int | None:
        is_bare = len(self.tokens) == 1 and self.tokens[0].is_a(HOLE)
        return self.holes[0] if is_bare else None


# Fixed text, the number of a placeholder inside a string, or code.
Chain = list[str | int | Operand]


def chain_of(tokens: list[Token]) -> Chain:
    tokens = unwrapped(tokens)
    if len(tokens) == 1 and tokens[0].kind == "string":
        texts = stretches(tokens[0])
        pairs = zip(tokens[0].holes, texts[1:], strict=True)
        return [texts[0], *(part for pair in pairs for part in pair)]
    terms = split(tokens, "+")
    if terms[1:] and all(map(_binds_tighter_than_plus, terms)):
        chains = [chain_of(term) for term in terms]
        # Until a string turns up, + adds numbers.
        if any(isinstance(chain[0], str) for chain in chains[:2]):
            return [part for chain in chains for part in chain]
    return [_operand(tokens)]


def choice_in(tokens: list[Token]) -> tuple[list[Token], list[Token], list[Token]] | None:
    """The three parts of `a ? b : c`."""
    start, open_choices = 0, 0
    for index, token in enumerate(tokens):
        if token.is_a("=>", "=", ",", ";"):
            break
        if token.is_a("?"):
            start, open_choices = start or index, open_choices + 1
        elif token.is_a(":") and not (open_choices := open_choices - 1):
            return tokens[:start], tokens[start + 1 : index], tokens[index + 1 :]
    return None


def outcomes(tokens: list[Token]) -> Iterator[Chain]:
    """The chain of each branch of the code."""
    pending = [tokens]
    while pending:
        if choice := choice_in(tokens := unwrapped(pending.pop())):
            pending += choice[1:]
        else:
            yield chain_of(tokens)


def unwrapped(tokens: list[Token]) -> list[Token]:
    while len(tokens) == 1 and tokens[0].is_a("(") and len(split(tokens[0].inside, ",")) == 1:
        tokens = tokens[0].inside
    return tokens


def _binds_tighter_than_plus(term: list[Token]) -> bool:
    return bool(term) and all(
        token.is_a(".", "?.", "*", "/", "%")
        if token.kind == "sign"
        else not token.is_a("in", "instanceof")
        for token in term
    )


def _operand(tokens: list[Token]) -> Operand:
    every = list(walk(tokens))
    is_open = any(
        token.kind == "word"
        and not (before and before.is_a(".", "?."))
        and not _HOLD_NO_INPUT.fullmatch(token.text)
        for before, token in every
    )
    call = tokens[0].inside if len(tokens) == 1 and tokens[0].is_a("`${") else tokens
    url_encodes = len(call) == 2 and call[0].is_a("encodeURIComponent")
    holes = tuple(hole for _, token in every for hole in token.holes)
    return Operand(tokens, holes, is_open, url_encodes)
