"""An expression, compiled once, into which values go as data and never as code."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache

from playforms.forms.placeholders.chains import (
    Chain,
    Operand,
    chain_of,
    choice_in,
    outcomes,
    unwrapped,
)
from playforms.forms.placeholders.signatures import GUARDED, PARAMETERS
from playforms.forms.placeholders.template import Filled
from playforms.forms.placeholders.tokens import HOLE, Token, split, stretches, tokenize, walk
from playforms.forms.placeholders.values import (
    KEYWORDS,
    ExpressionError,
    Origin,
    as_text,
    number_in,
    unsafe,
)

# Text escaped by this table is inert in a string, a template, a regex, a comment and in code.
_INERT = {
    code: f"\\u{code:04x}"
    for code in (*range(128), 0x2028, 0x2029, *range(0xD800, 0xE000))
    if not chr(code).isalnum()
}
_JSON_STRING = re.compile(r'(?:[^"]|"(?:[^"\\]|\\.)*+")*+"', re.DOTALL)
_BARE_SLASH = re.compile(r"(\\.)|/")
Slot = Callable[[Filled], str]


class Program:
    def __init__(self, source: str) -> None:
        self.tokens = tokenize(source)
        # The arguments of `fn.*` that are a language of their own: its name, and the chain.
        self.arguments: list[tuple[str, Chain]] = []
        self.called: list[str] = []
        self.bare_holes = [
            hole for _, token in walk(self.tokens) if token.kind == "word" for hole in token.holes
        ]
        self._parts: list[str | Slot] = []
        is_object = len(self.tokens) == 1 and self.tokens[0].is_a("{")
        self._emit([Token("group", "(", inside=self.tokens, end=")")] if is_object else self.tokens)

    def code(self, filled: Filled) -> str:
        """It reads `__value(n)` for the nth placeholder, where that is not inside a literal."""
        return "".join(part if isinstance(part, str) else part(filled) for part in self._parts)

    @cached_property
    def whole(self) -> Chain:
        return chain_of(self.tokens)

    @cached_property
    def only_call(self) -> tuple[str, list[Chain]] | None:
        """The function and its arguments, if the expression is one call of `fn.*` and no more."""
        if len(self.tokens) != 4 or not (name := _member_called(self.tokens, 3, "fn")):
            return None
        return name, [chain_of(run) for run in split(self.tokens[3].inside, ",") if run]

    @cached_property
    def literals(self) -> frozenset[str | float]:
        strings = (token for _, token in walk(self.tokens) if token.kind == "string")
        return frozenset(stretches(token)[0] for token in strings if not token.holes)

    @cached_property
    def possible_texts(self) -> list[Chain]:
        """The chains that a resulting text may well have come from."""
        statements = [run for run in split(self.tokens, ";") if run]
        strings = (token for _, token in walk(self.tokens) if token.kind == "string")
        inner = [chain_of([token]) for token in strings if token.holes]
        return [*inner, *outcomes(statements[-1] if statements else [])]

    def _emit(self, tokens: list[Token], *, in_json: bool = False) -> None:
        for index, token in enumerate(tokens):
            before = tokens[index - 1] if index else Token("sign", "")
            if token.is_a(".") and tokens[index + 1 :] and tokens[index + 1].is_a(HOLE):
                continue
            self._parts.append(" " * token.is_spaced)
            if token.kind == "group":
                self._parts.append(token.text)
                if name := _member_called(tokens, index, "fn"):
                    self._emit_arguments(name, token.inside)
                else:
                    self._emit(
                        token.inside, in_json=_member_called(tokens, index, "JSON") == "parse"
                    )
                self._parts.append(token.end)
            elif token.is_a(HOLE) and token.kind == "word":
                self._parts.append(_bare(token.first_hole, is_key=before.is_a(".", "?.")))
            else:
                self._emit_around_holes(token, in_json=in_json)

    def _emit_around_holes(self, token: Token, *, in_json: bool) -> None:
        texts = token.text.split(HOLE)
        cooked = stretches(token) if token.kind == "string" else []
        # An empty value must not turn the regex into a comment.
        self._parts.append("/(?:)" if token.kind == "regex" and texts[0] == "/" else texts[0])
        for count, hole in enumerate(token.holes, 1):
            if token.kind == "string":
                is_quoted = in_json and bool(_JSON_STRING.match("".join(cooked[:count])))
                self._parts.append(_in_string(hole, in_json_string=is_quoted))
            else:
                slot = {"word": _in_word, "regex": _in_regex, "tagged": _in_tagged}[token.kind]
                self._parts.append(slot(hole))
            self._parts.append(texts[count])

    def _emit_arguments(self, name: str, tokens: list[Token]) -> None:
        self.called.append(name)
        parameters = iter(PARAMETERS.get(name, ()))
        for position, run in enumerate(split(tokens, ",")):
            self._parts.append("," * bool(position))
            if run and run[0].is_a("..."):
                parameters = iter(())
            if (language := next(parameters, "")) in GUARDED and run:
                self._emit_guarded(language, run)
            else:
                self._emit(run)

    def _emit_guarded(self, language: str, tokens: list[Token]) -> None:
        while choice := choice_in(unwrapped(tokens)):
            self._emit(choice[0])
            self._parts.append(" ? ")
            self._emit_guarded(language, choice[1])
            self._parts.append(" : ")
            tokens = choice[2]
        chain = chain_of(tokens)
        self._parts.append(f"__chain({len(self.arguments)}")
        self.arguments.append((language, chain))
        for part in chain:
            if isinstance(part, Operand):
                self._parts.append(",(")
                self._emit(part.tokens)
                self._parts.append(")")
        self._parts.append(")")


_compiled = lru_cache(maxsize=8192)(Program)


def program_of(filled: Filled) -> Program:
    if any(HOLE in text for text in filled.texts):
        raise ExpressionError("SyntaxError: the expression has a NUL character")
    return _compiled(HOLE.join(filled.texts))


def with_author_code(filled: Filled) -> Filled:
    """With the author's own texts pasted in, where they stand outside literals."""
    while True:
        for hole in program_of(filled).bare_holes:
            value = filled.values[hole]
            is_authors = value.origin is Origin.AUTHOR and isinstance(value.data, str)
            if is_authors and not value.secrets and _literal(value.data) is None:
                # One at a time, since code changes where the later ones stand.
                filled = filled.pasting({hole: value.data})
                break
        else:
            return filled


def bare_data(data: object) -> object:
    """What a value means outside a literal: numeric text is a number."""
    if isinstance(data, str) and (literal := _literal(data)):
        with suppress(ValueError):
            return json.loads(literal)
    return data


def _literal(text: str) -> str | None:
    return text if text in KEYWORDS else number_in(text)


def _member_called(tokens: list[Token], index: int, owner: str) -> str:
    """The name in `owner.name(…)`, where the token at `index` is the parentheses."""
    if index < 3 or not tokens[index].is_a("(") or (index > 3 and tokens[index - 4].is_a(".")):
        return ""
    first, dot, name = tokens[index - 3 : index]
    return name.text if first.is_a(owner) and dot.is_a(".") and not name.holes else ""


def _bare(hole: int, *, is_key: bool) -> Slot:
    def write(filled: Filled) -> str:
        data = filled.values[hole].data
        if is_key:
            return f'["{as_text(data).translate(_INERT)}"]'
        if isinstance(data, str) and _literal(data) is None:
            return f'"{data.translate(_INERT)}"'
        if isinstance(data, list | dict):
            return f"__value({hole})"
        text = _literal(as_text(data)) or as_text(data)
        # The space lets a dot follow a whole number.
        return f"({text})" if text.startswith("-") else f"{text} "

    return write


def _in_string(hole: int, *, in_json_string: bool) -> Slot:
    def write(filled: Filled) -> str:
        text = as_text(filled.values[hole].data)
        return (json.dumps(text)[1:-1] if in_json_string else text).translate(_INERT)

    return write


def _in_word(hole: int) -> Slot:
    def write(filled: Filled) -> str:
        piece = filled.piece(hole)
        if piece.origin is Origin.AUTHOR or re.fullmatch("[0-9]+", piece.text):
            return piece.text
        raise unsafe(piece, "inside a name or a number", "only digits fit there")

    return write


def _in_regex(hole: int) -> Slot:
    def write(filled: Filled) -> str:
        piece = filled.piece(hole)
        if piece.origin is Origin.AUTHOR:
            return _BARE_SLASH.sub(lambda found: found[1] or r"\/", piece.text)
        return piece.text.translate(_INERT)

    return write


def _in_tagged(hole: int) -> Slot:
    return lambda filled: f'${{"{filled.piece(hole).text.translate(_INERT)}"}}'
