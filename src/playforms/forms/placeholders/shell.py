"""Places values in a command for a POSIX shell."""

import re
import shlex

from playforms.forms.placeholders.values import Origin, Piece, unsafe

_CLOSED = re.compile(r"""(?:[^'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*+")*+""", re.DOTALL)
# After any of these, quoting follows other rules, or the text is parsed a second time.
_PARSED_OTHERWISE = re.compile(
    r"""`|<<|\$[({'\[]|\(\(|\[\[|(?:^|\s)\#
    |\b(?:eval|ssh|su|watch|trap|awk|sed|perl|python[\d.]*|(?:ba|da|z|k)?sh|pwsh|powershell|cmd)\s""",
    re.VERBOSE,
)
_COMMAND_NAME = re.compile(
    r"""(?:^|[;&|(\n]|\b(?:sudo|exec|eval|env|nohup|xargs|then|else|do)\s|sh\s+-c\s)\s*['"]?$"""
)
_INERT = re.compile(r"[\w.,:/@%+=-]*", re.ASCII)


def command(pieces: list[Piece]) -> str:
    text = skeleton = ""
    for piece in pieces:
        closed = _CLOSED.match(skeleton)
        quote = skeleton[closed.end() if closed else 0 :][:1]
        if piece.fixed or (piece.origin is Origin.AUTHOR and not quote):
            text, skeleton = text + piece.text, skeleton + piece.text
            continue
        if piece.origin is not Origin.AUTHOR and _COMMAND_NAME.search(skeleton):
            raise unsafe(piece, "as the name of a command")
        if "\0" in piece.text or (quote != "'" and skeleton.endswith(("\\", "$"))):
            raise unsafe(piece, "in this command")
        if _PARSED_OTHERWISE.search(skeleton) and not _INERT.fullmatch(piece.text):
            advice = "only letters, digits and .,:/@%+=-_ fit in a nested command or script"
            raise unsafe(piece, "in this command", advice)
        is_inert = piece.text and _INERT.fullmatch(piece.text)
        text += piece.text if is_inert else quote + shlex.quote(piece.text) + quote
        skeleton += "0"
    return text
