"""Splits JavaScript into nested tokens, just far enough to know where each placeholder stands."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from playforms.forms.placeholders.values import ExpressionError

# Stands for a placeholder in the source.
HOLE = "\0"
_MAX_DEPTH = 100
_TOKEN = re.compile(
    r"""(?P<space>\s+|//[^\n]*|/\*.*?\*/)
    |(?P<string>'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")
    |(?P<word>(?:[0-9\0]+\.(?=[0-9\0]))?[\w$\0]+(?:(?<=[0-9])\.[0-9]+)?)
    |(?P<sign>\.\.\.|\?\.(?![0-9])|=>|\+\+|--|[<>=!&|?*%^+-]?==?=?|&&|\|\||\?\?|\*\*|<<|>>>?|.)""",
    re.DOTALL | re.VERBOSE,
)
_REGEX = re.compile(r"/(?:[^/\\\[]|\\.|\[(?:[^\]\\]|\\.)*+\])++/[a-z]*", re.DOTALL)
_TEMPLATE_TEXT = re.compile(r"(?:[^`\\$]|\\.|\$(?!\{))*+", re.DOTALL)
_ESCAPE = re.compile(r"\\(u\{[0-9a-fA-F]{1,6}\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|0?[0-9]|.|$)", re.S)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f", "v": "\v", "0": "\0"}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_BEFORE_A_VALUE = re.compile(
    "return|typeof|case|in|of|instanceof|new|delete|void|throw|else|do|await|yield"
)


@dataclass(slots=True)
class Token:
    """A `group` is a pair of brackets, whose `text` opens it and whose `end` closes it."""

    kind: Literal["word", "sign", "string", "regex", "tagged", "group"]
    text: str
    first_hole: int = 0
    is_spaced: bool = False
    inside: list["Token"] = field(default_factory=list)
    end: str = ""

    @property
    def holes(self) -> range:
        return range(self.first_hole, self.first_hole + self.text.count(HOLE))

    def is_a(self, *texts: str) -> bool:
        return self.text in texts and self.kind != "string"


def tokenize(source: str) -> list[Token]:
    return _Scanner(source).until("", 0)


def walk(tokens: list[Token]) -> Iterator[tuple[Token | None, Token]]:
    """Each token at any depth, after the one before it in its group."""
    for before, token in zip([None, *tokens], tokens, strict=False):
        yield before, token
        yield from walk(token.inside)


def split(tokens: list[Token], sign: str) -> list[list[Token]]:
    runs: list[list[Token]] = [[]]
    for token in tokens:
        if token.is_a(sign):
            runs.append([])
        else:
            runs[-1].append(token)
    return runs


def stretches(token: Token) -> list[str]:
    """What a string literal says between its placeholders."""
    return [_whole_pairs(_ESCAPE.sub(_unescape, part)) for part in token.text[1:-1].split(HOLE)]


def _unescape(found: re.Match[str]) -> str:
    code = found[1]
    if code[:1] in ("u", "x") and code[1:] and (point := int(code[1:].strip("{}"), 16)) < 0x110000:
        return chr(point)
    if code[:1] in ("", "u", "x"):
        raise ExpressionError("SyntaxError: a string has a backslash that escapes nothing")
    return _ESCAPED.get(code) or (chr(int(code, 8)) if code[-1] in "01234567" else code)


def _whole_pairs(text: str) -> str:
    return (
        text
        if text.isascii()
        else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    )


class _Scanner:
    def __init__(self, source: str) -> None:
        self._source, self._at, self._holes = source, 0, 0

    def until(self, closer: str, depth: int) -> list[Token]:
        if depth > _MAX_DEPTH:
            raise ExpressionError(f"The expression is nested more than {_MAX_DEPTH} deep")
        tokens: list[Token] = []
        is_spaced = False
        while found := _TOKEN.match(self._source, self._at):
            kind, text = found.lastgroup, found[0]
            if kind == "space":
                self._take("sign", text)
                is_spaced = True
                continue
            count = len(tokens)
            if text[0] == "/" and _expects_value(tokens):
                tokens.append(self._regex())
            elif text == "`":
                tokens += self._template(depth, is_tagged=not _expects_value(tokens))
            elif text in _CLOSERS:
                tokens.append(group := self._take("group", text))
                group.inside, group.end = self.until(_CLOSERS[text], depth + 1), _CLOSERS[text]
            elif text == closer:
                self._at += 1
                return tokens
            elif text in (")", "]", "}"):
                raise self._error(f"unexpected {text}")
            elif text in ("'", '"'):
                raise self._error("a string is not closed")
            else:
                tokens.append(self._take(kind, text))  # type: ignore[arg-type]
            tokens[count].is_spaced, is_spaced = is_spaced, False
        if closer:
            raise ExpressionError(f"SyntaxError: {closer} is missing")
        return tokens

    def _take(self, kind: Literal["sign", "string", "regex", "group"], text: str) -> Token:
        # A literal may span lines, whose line feeds are no part of it.
        token = Token(kind, text.replace("\\\n", "\\").replace("\n", ""), self._holes)
        self._at += len(text)
        self._holes += text.count(HOLE)
        return token

    def _regex(self) -> Token:
        if not (found := _REGEX.match(self._source, self._at)):
            raise self._error("a regular expression is not closed")
        return self._take("regex", found[0])

    def _template(self, depth: int, *, is_tagged: bool) -> list[Token]:
        """Without a tag it becomes the sum of strings that it stands for."""
        tokens: list[Token] = []
        self._at += 1
        while True:
            found = _TEMPLATE_TEXT.match(self._source, self._at)
            tokens.append(text := self._take("string", found[0] if found else ""))
            if is_tagged:
                text.kind = "tagged"
            else:
                text.text = f"`{text.text}`"
            if self._source.startswith("`", self._at):
                break
            if not self._source.startswith("${", self._at):
                raise ExpressionError("SyntaxError: a template literal is not closed")
            self._at += 2
            inside = self.until("}", depth + 1)
            if is_tagged:
                tokens.append(Token("group", "${", inside=inside, end="}"))
            else:
                group = Token("group", "`${", inside=inside, end="}`")
                tokens += [Token("sign", "+"), group, Token("sign", "+")]
        self._at += 1
        if is_tagged:
            return [Token("group", "`", inside=tokens, end="`")]
        return [Token("group", "(", inside=tokens, end=")")] if tokens[1:] else tokens

    def _error(self, cause: str) -> ExpressionError:
        return ExpressionError(f"SyntaxError: {cause}")


def _expects_value(tokens: list[Token]) -> bool:
    if not tokens:
        return True
    last, before = tokens[-1], tokens[-2] if tokens[1:] else Token("sign", "")
    if last.kind == "word":
        return bool(_BEFORE_A_VALUE.fullmatch(last.text)) and not before.is_a(".", "?.")
    if last.is_a("("):
        return before.is_a("if", "while", "for")
    return last.is_a("{") or (last.kind == "sign" and not last.is_a("++", "--"))
