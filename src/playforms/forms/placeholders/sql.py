"""Places values in SQL: the author's as they are, and all others as literals."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from playforms.forms.placeholders.template import Filled
from playforms.forms.placeholders.values import Origin, Piece, as_text, number_in, unsafe

_OPENERS = {
    "mysql": r"""--(?=\s)|\#|/\*M?!?|['"`]""",
    "postgres": r"""--|/\*|(?:[eE]|[uU]&)?'|(?:[uU]&)?"|\$(?:[^\W\d]\w*)?\$""",
    "mssql": r"""--|/\*|['"\[]""",
    "oracle": r"""--|/\*|[nN]?[qQ]'.?|['"]""",
}
_PAIRS = {"[": "]", "(": ")", "{": "}", "<": ">"}
_CLAUSES = ("select", "from", "join", "where", "on", "having", "by", "limit", "values", "set")
_BEFORE_A_NAME_OR_CONDITION = ("where", "on", "having", "and", "or", "not", "as", "into", "update")
_PLAIN = re.compile(r"\w*", re.ASCII)
_LIST_OF_STRINGS = re.compile(r"[^'\\]*(?:'\s*,\s*'[^'\\]*)+")


class Dialect(NamedTuple):
    name: str
    # Whether a backslash escapes in an ordinary string; the connection knows.
    backslashes: bool = False


class Statement(NamedTuple):
    text: str
    # The pieces that can turn up in the rows.
    flowing: list[Piece]


class _Place(NamedTuple):
    clause: str
    last_word: str
    # What opened the string, name or comment that the place is in.
    opener: str = ""


def statement(filled: Filled, dialect: Dialect) -> Statement:
    text = skeleton = filled.texts[0]
    flowing = []
    for index, after in enumerate(filled.texts[1:]):
        piece, place = filled.piece(index), _place(skeleton, dialect)
        is_list = place.opener == "'" and _LIST_OF_STRINGS.fullmatch(piece.text)
        if piece.origin is Origin.AUTHOR and not piece.is_data and (is_list or not place.opener):
            written = stand_in = piece.text
        elif place.opener:
            written, stand_in = _inside(piece, place.opener, skeleton, dialect), "0"
        else:
            rest = "0".join(filled.texts[index + 1 :])
            data = filled.values[index].data
            written, stand_in = _bare(piece, data, place, (skeleton, rest), dialect), "0"
        text += written + after
        skeleton += stand_in + after
        if place.clause not in ("where", "on", "having", "by", "limit"):
            flowing.append(piece)
    return Statement(text, flowing)


def _inside(piece: Piece, opener: str, before: str, dialect: Dialect) -> str:
    if opener in ("--", "#", "/*"):
        return " "
    if opener[0] in "$/" or opener.lower().lstrip("n").startswith("q"):
        if _PLAIN.fullmatch(piece.text) and not before.endswith("$"):
            return piece.text
        raise unsafe(piece, f"inside {opener}", "put it in an ordinary string")
    if "\0" in piece.text and dialect.name != "mysql":
        raise unsafe(piece, "in this database", "it has a NUL character")
    text, quote = piece.text, _PAIRS.get(opener, opener[-1])
    if _escapes(opener, dialect) or "&" in opener:
        if (len(before) - len(before.rstrip("\\"))) % 2:
            raise unsafe(piece, "after a backslash in an SQL string")
        text = text.replace("\\", "\\\\")
    elif dialect.name == "mssql":
        # It drops a backslash before a line break, and that line break.
        text = re.sub(r"\\(\r?\n)", "\\\\\\\\\n\\1", text)
    return text.replace(quote, quote * 2)


def _bare(piece: Piece, data: Any, place: _Place, around: tuple[str, str], dialect: Dialect) -> str:
    before, after = around
    if isinstance(data, list):
        items = (
            piece._replace(text=as_text(item), is_data=not isinstance(item, str)) for item in data
        )
        listed = ",".join(_literal(item, dialect) for item in items)
        return f"[{listed}]" if place.last_word == "array" else listed or "null"
    if re.fullmatch("[0-9]+", piece.text) and (piece.text[0] != "0" or _is_glued(before, after)):
        return piece.text
    if _is_glued(before, after):
        raise unsafe(piece, "inside an SQL name", "only digits fit there")
    is_compared = place.last_word in ("=", "<", ">", "like", "ilike")
    is_column = place.last_word in ("select", "distinct", ",") and place.clause == "select"
    names_something = (
        place.clause in ("from", "join", "by")
        or place.last_word in _BEFORE_A_NAME_OR_CONDITION
        or (is_column and re.search(r"\bfrom\b", after, re.IGNORECASE))
    )
    if names_something and not (is_compared or piece.is_data or number_in(piece.text)):
        advice = "only a constant or a listed choice can be a name or a clause"
        raise unsafe(piece, "as SQL code", advice)
    return _literal(piece, dialect)


def _is_glued(before: str, after: str) -> bool:
    return bool(re.match(r"[\w.@$&'\"`]", before[-1:]) or re.match(r"[\w.$'\"`]", after))


def _literal(piece: Piece, dialect: Dialect) -> str:
    if number := number_in(piece.text):
        # Two minus signs in a row would start a comment.
        return f" {number}" if number.startswith("-") else number
    if piece.is_data and piece.text[0] not in "[{":
        return piece.text
    prefix = "N" if dialect.name == "mssql" else ""
    return prefix + "'" + _inside(piece, "'", "", dialect) + "'"


def _escapes(opener: str, dialect: Dialect) -> bool:
    is_string = opener == "'" or (opener == '"' and dialect.name == "mysql")
    return opener in ("e'", "E'") or (is_string and dialect.backslashes)


@lru_cache(maxsize=4096)
def _place(before: str, dialect: Dialect) -> _Place:
    """Where the end of this much of a statement stands."""
    tokens = re.compile(rf"({_OPENERS[dialect.name]})|\w[\w$]*|\S", re.DOTALL)
    at, clause, last_word, outer_clauses, in_range = 0, "", "", [], False
    while found := tokens.search(before, at):
        if opener := found[1]:
            if (at := _end_of(opener, before, found.end(), dialect)) < 0:
                return _Place(clause, last_word, opener)
            last_word = last_word if opener[0] in "-#/" else "'"
            continue
        at, last_word = found.end(), found[0].lower()
        if last_word in _CLAUSES:
            clause = last_word
        elif last_word == "(":
            outer_clauses.append(clause)
        elif last_word == ")" and outer_clauses:
            clause = outer_clauses.pop()
        elif last_word == "between" or (last_word == "and" and in_range):
            in_range, last_word = not in_range, "="
    return _Place(clause, last_word)


def _end_of(opener: str, text: str, at: int, dialect: Dialect) -> int:
    """Where the string, name or comment ends that began before `at`, or -1."""
    if opener == "/*" and dialect.name in ("postgres", "mssql"):
        depth = 1
        for mark in re.finditer(r"/\*|\*/", text[at:]):
            if not (depth := depth + (1 if mark[0] == "/*" else -1)):
                return at + mark.end()
        return -1
    if opener in ("--", "#"):
        rest = r".*?[\r\n]" if dialect.name == "postgres" else r".*?\n"
    elif opener[0] in "/$":
        rest = ".*?" + re.escape("*/" if opener[0] == "/" else opener)
    elif opener.lower().lstrip("n").startswith("q"):
        rest = ".*?" + re.escape(_PAIRS.get(opener[-1], opener[-1]) + "'")
    else:
        quote = re.escape(_PAIRS.get(opener, opener[-1]))
        escaped = r"\\.?|" if _escapes(opener, dialect) else ""
        rest = f"(?:{escaped}{quote}{quote}|[^{quote}])*+{quote}"
    found = re.compile(rest, re.DOTALL).match(text, at)
    return found.end() if found else -1
