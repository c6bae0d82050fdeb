"""Places values in a jq program, and in JSON text, whose strings are alike."""

import json
import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from playforms.forms.placeholders.values import Origin, Piece, number_in, unsafe

_CODE = re.compile(r"""\#[^\n]*|@\w+\s*"|[A-Za-z_]\w*\s*\(?|[()"]""")
_STRING = re.compile(r'\\.?|"', re.DOTALL)
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_ASKS_ONLY = ("select", "contains", "has", "startswith", "endswith", "test", "if")
_LOOKS_UP = re.compile(r'(?:\.|[.\w\]"]\[|[=!]=)\s*$')
_CAN_WRITE_KEYS = re.compile(r"(?<![=!<>])=(?!=)|\b(?:path|pick)\b")


class _Place(NamedTuple):
    is_string: bool = False
    is_comment: bool = False
    is_escaped: bool = False
    is_formatted: bool = False
    # Whether a value there only chooses among the input, and cannot reach the output.
    only_chooses: bool = False


@dataclass
class Filter:
    """It reads its `texts` as `$__texts`, so that it is compiled once whatever they are."""

    program: str = ""
    texts: list[str] = field(default_factory=list)
    # The pieces that can turn up in its output.
    flowing: list[Piece] = field(default_factory=list)


def jq_filter(pieces: list[Piece]) -> Filter:
    result, skeleton, choosing = Filter(), "", list[Piece]()
    for piece in pieces:
        place = _Place() if piece.fixed else _place(skeleton)
        if place.is_comment:
            continue
        if piece.fixed or (piece.origin is Origin.AUTHOR and not place.is_string):
            text = stand_in = piece.text
        elif place.is_escaped:
            raise unsafe(piece, "after a backslash in a jq string")
        elif place.is_formatted:
            text, stand_in = json.dumps(piece.text)[1:-1], "0"
        elif place.is_string:
            text, stand_in = f"\\($__texts[{len(result.texts)}])", "0"
            result.texts.append(piece.text)
        else:
            text, stand_in = _bare(piece, skeleton), "0"
        result.program += text
        skeleton += stand_in
        (choosing if place.only_chooses else result.flowing).append(piece)
    if _CAN_WRITE_KEYS.search(skeleton):
        result.flowing += choosing
    return result


def json_text(pieces: list[Piece]) -> str:
    text, skeleton = "", ""
    for piece in pieces:
        place = _Place() if piece.fixed else _place(skeleton)
        if piece.fixed or (piece.origin is Origin.AUTHOR and not place.is_string):
            text, skeleton = text + piece.text, skeleton + piece.text
            continue
        if place.is_escaped:
            raise unsafe(piece, "after a backslash in a JSON string")
        if place.is_string:
            text += json.dumps(piece.text)[1:-1]
        else:
            text += piece.text if piece.is_data else number_in(piece.text) or json.dumps(piece.text)
        skeleton += "0"
    return text


def _bare(piece: Piece, before: str) -> str:
    if re.search(r"(?<![.0-9])\.$|[A-Za-z_]\w{0,99}\.$", before[-101:]):
        # A name may go on, as in `.$(key)_id`.
        return piece.text if _NAME.fullmatch(piece.text) else json.dumps(piece.text)
    if re.search(r"\.[A-Za-z_]\w*$", before[-200:]) and re.fullmatch(r"\w*", piece.text, re.ASCII):
        return piece.text
    if number := number_in(piece.text):
        return number
    try:
        json.loads(piece.text)
    except (ValueError, RecursionError):
        raise unsafe(piece, "as jq code", "put it inside a jq string") from None
    return piece.text


@lru_cache(maxsize=4096)
def _place(before: str) -> _Place:
    """Where the end of this much of a program stands."""
    # What is open: a string (by its opening text), a call (by its name), or an `if`.
    opened: list[str] = []
    at, chooses = 0, False
    while True:
        in_string = bool(opened) and opened[-1].endswith('"')
        if not (found := (_STRING if in_string else _CODE).search(before, at)):
            chooses = (in_string and chooses) or any(name in _ASKS_ONLY for name in opened)
            is_formatted = in_string and opened[-1] != '"'
            return _Place(in_string, is_formatted=is_formatted, only_chooses=chooses)
        token, at = found[0], found.end()
        if token == "\\":
            return _Place(is_string=True, is_escaped=True)
        if token.startswith("#") and at == len(before):
            return _Place(is_comment=True)
        word = token.rstrip("( \t\r\n")
        if token == ")" or (in_string and token == '"') or (word, opened[-1:]) == ("then", ["if"]):
            del opened[-1:]
        elif token.endswith('"') and not in_string and not token.startswith("#"):
            opened.append(token)
            chooses = bool(_LOOKS_UP.search(before[max(0, found.start() - 20) : found.start()]))
        elif word in ("if", "elif") and before[found.start() - 1 : found.start()] != ".":
            opened.append("if")
        if token.endswith("(") and not token.startswith("#"):
            opened.append("(" if word in ("if", "elif") else word)
