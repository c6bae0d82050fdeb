"""Places values in an address and in the body of a request."""

import re
from html import escape
from urllib.parse import quote

from playforms.forms.placeholders.jq import json_text
from playforms.forms.placeholders.values import Origin, Piece, unsafe

_UP_TO_THE_PATH = re.compile(r"(?:[^:/?#]*:/*)?[^/?#]*")
_HOST = re.compile(r"[\w.-]*(?::[0-9]+)?", re.ASCII)
_ENCODED = re.compile(r"[\w.!~*'()%-]*", re.ASCII)


def address(pieces: list[Piece], *, carries_secret: bool) -> str:
    """Typed text is percent-encoded. The rest is not, since forms compute whole query strings."""
    url, typed = "", []
    for piece in pieces:
        if piece.origin is not Origin.TYPED or not piece.text:
            url += piece.text
            continue
        start = len(url)
        if _host_end(url) < start:
            url += _encoded(piece)
            typed.append((piece, start, len(url)))
        elif carries_secret or "@" in url:
            advice = "typed text never picks the host that a credential goes to"
            raise unsafe(piece, "in the host of an address", advice)
        elif "//" in url and _HOST.fullmatch(piece.text):
            url += piece.text
        else:
            raise unsafe(piece, "in the host of an address", "it is not a host name")
    for dots in re.finditer(r"/(?:\.|%2e){1,2}(?=/|$)", re.split("[?#]", url)[0], re.IGNORECASE):
        for piece, start, end in typed:
            if start < dots.end() and end > dots.start():
                raise unsafe(piece, "in the path of an address", "it would lead to another path")
    return url.strip()


def body(pieces: list[Piece]) -> str:
    """Escaped as JSON, XML or a form, whichever the author began it as."""
    first = next((piece for piece in pieces if piece.text.strip()), Piece(""))
    start = first.text.lstrip() if _is_authors(first) else ""
    if start.startswith(("{", "[")):
        return json_text(pieces)
    if start.startswith("<"):
        return "".join(p.text if _is_authors(p) else escape(p.text) for p in pieces)
    if re.match(r"[\w.-]+=", start):
        return "".join(_encoded(p) if p.origin is Origin.TYPED else p.text for p in pieces)
    return "".join(piece.text for piece in pieces)


def _is_authors(piece: Piece) -> bool:
    return piece.fixed or piece.origin is Origin.AUTHOR


def _host_end(url: str) -> int:
    found = _UP_TO_THE_PATH.match(url)
    return found.end() if found else 0


def _encoded(piece: Piece) -> str:
    if piece.url_encoded and _ENCODED.fullmatch(piece.text):
        return piece.text
    if not piece.name and re.search(r"(?:^|[?&])[\w.-]+=", piece.text):
        advice = "typed text is mixed into its query string; build that as a sum of strings"
        raise unsafe(piece, "in an address", advice)
    return quote(piece.text, safe="", errors="replace")
