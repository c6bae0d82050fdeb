"""Works out, from an expression and its result, who wrote which part and what is secret."""

from collections.abc import Iterable
from typing import Any

from playforms.forms.placeholders.chains import Chain, Operand
from playforms.forms.placeholders.javascript import Program
from playforms.forms.placeholders.template import Filled
from playforms.forms.placeholders.values import Origin, Piece, Value, leaves


def operand_piece(operand: Operand, text: str, filled: Filled, anything: Origin) -> Piece:
    """`anything` is the origin of all that the expression has seen."""
    if operand.bare_hole is not None:
        value = filled.values[operand.bare_hole]
        is_data = not isinstance(value.data, str)
        return Piece(text, value.origin, name=filled.names[operand.bare_hole], is_data=is_data)
    origins = (filled.values[hole].origin for hole in operand.holes)
    origin = anything if operand.is_open else max(origins, default=Origin.AUTHOR)
    return Piece(text, origin, url_encoded=operand.url_encodes)


def traced(text: str, program: Program, filled: Filled, anything: Origin) -> tuple[Piece, ...]:
    """The pieces of the first sum of strings that `text` fits, if any."""
    for chain in program.possible_texts:
        if pieces := _fitted(text, chain, filled, anything):
            return tuple(pieces)
    return ()


def _fitted(text: str, chain: Chain, filled: Filled, anything: Origin) -> list[Piece]:
    # Known stretches, with an operand between each two.
    stretches: list[list[Piece]] = [[]]
    operands: list[Operand] = []
    for part in chain:
        if isinstance(part, str):
            stretches[-1].append(Piece(part, Origin.OUTSIDE, fixed=True))
        elif isinstance(part, int) or part.bare_hole is not None:
            stretches[-1] += filled.traced(part if isinstance(part, int) else part.holes[0])
        else:
            operands.append(part)
            stretches.append([])
    known = ["".join(piece.text for piece in stretch) for stretch in stretches]
    if not operands:
        return stretches[0] if text == known[0] else []
    if not all(known[1:-1]) or not any(known) or not text.startswith(known[0]):
        return []
    pieces, rest = stretches[0], text[len(known[0]) :]
    for index, operand in enumerate(operands, 1):
        is_last = index == len(operands)
        at = len(rest) - len(known[index]) if is_last else rest.find(known[index])
        if at < 0 or not rest.startswith(known[index], at):
            return []
        pieces += [operand_piece(operand, rest[:at], filled, anything), *stretches[index]]
        rest = rest[at + len(known[index]) :]
    return pieces


def secrets_in(
    data: Any, inputs: list[Value], written: Iterable[str | float] = ()
) -> frozenset[str]:
    """With a secret among the inputs, any text that is not plainly another input may hold it."""
    if not (secrets := frozenset[str]().union(*(each.secrets for each in inputs))):
        return secrets
    harmless = {"", *written, *leaves([each.data for each in inputs])} - secrets
    texts = (leaf for leaf in leaves(data, keys=False) if isinstance(leaf, str))
    return frozenset(text for text in texts if text not in harmless)
