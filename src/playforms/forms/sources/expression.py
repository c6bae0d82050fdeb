"""One run of one expression, with the calls that it makes."""

import random
import re
import time
from typing import Any

from playforms.errors import PlayformsError
from playforms.forms.placeholders.chains import Chain, Operand
from playforms.forms.placeholders.javascript import bare_data, program_of, with_author_code
from playforms.forms.placeholders.jq import jq_filter
from playforms.forms.placeholders.signatures import PARAMETERS
from playforms.forms.placeholders.template import Filled, markup_of
from playforms.forms.placeholders.values import (
    KEYWORDS,
    UNDEFINED,
    ExpressionError,
    Origin,
    Piece,
    Value,
    as_json,
    as_text,
    conceal,
    reveal,
)
from playforms.forms.sandbox.pool import Budget, Pool
from playforms.forms.sources.calls import Argument, Call, Caller
from playforms.forms.sources.custom import Custom
from playforms.forms.sources.functions import Functions
from playforms.forms.sources.tracing import operand_piece, secrets_in, traced

_AWAITS = re.compile(r"\bawait\b|\.then\b")
# The sandbox has work of its own to do for these.
_FINISHED_IN_SANDBOX = ("fnLs", "fnParseHtmlWithRegex")


def run_jq(
    pool: Pool, budget: Budget, value: Value, pieces: list[Piece], definitions: str, zone: str
) -> Value:
    wanted = jq_filter(pieces)
    payload = as_json([wanted.texts, None if value.data is UNDEFINED else value.data])
    outputs = pool.run(
        budget, "jq", payload, program=wanted.program, definitions=definitions, time_zone=zone
    )
    data = outputs[0] if len(outputs) == 1 else outputs or ""
    origin = max([value.origin, *(piece.origin for piece in wanted.flowing)])
    if any(piece.origin is not Origin.AUTHOR for piece in pieces):
        origin = max(origin, Origin.OUTSIDE)
    return Value(data, origin, secrets=secrets_in(data, [value]))


class Run:
    def __init__(
        self,
        pool: Pool,
        functions: Functions | None,
        custom: Custom,
        filled: Filled,
        caller: Caller,
    ) -> None:
        """Without `functions` the expression is a local one."""
        self._pool, self._functions, self._custom, self._caller = pool, functions, custom, caller
        self._filled = with_author_code(filled)
        self._program = program_of(self._filled)
        self._budget = pool.budget(caller.user)
        self._clock, self._dice = int(time.time() * 1000), [random.getrandbits(31) for _ in "abcd"]
        # What outside systems answered, so that a second run asks none of them again.
        self._heard: list[Value | PlayformsError] = []
        self._is_second_run = False
        self._results: list[Value] = []

    def value(self) -> Value:
        data, program = self._data(), self._program
        if program.only_call and len(self._results) == 1 and program.only_call[0] in PARAMETERS:
            origin, inputs = self._results[0].origin, self._results
            if program.only_call[0] == "fnJq":
                inputs = [*inputs, *self._filled.values]
        else:
            origin, inputs = self._origin(), [*self._results, *self._filled.values]
        value = Value(data, origin, secrets=secrets_in(data, inputs, program.literals))
        if origin is Origin.AUTHOR or not isinstance(data, str):
            return value
        if data in program.literals:
            value = value._replace(origin=Origin.OUTSIDE)
        elif origin is Origin.TYPED and (pieces := traced(data, program, self._filled, origin)):
            origin = max(Origin.OUTSIDE, *(piece.origin for piece in pieces))
            value = value._replace(origin=origin, pieces=pieces)
        return value._replace(markup=self._markup(data)) if "<" in data else value

    def _origin(self) -> Origin:
        return max([self._filled.origin, *(result.origin for result in self._results)])

    def _markup(self, text: str) -> str | None:
        """Run again with others' `<>&"'` concealed: those that are left are the author's."""
        given = self._filled
        values = [
            each
            if each.origin is Origin.AUTHOR
            else each._replace(
                data=markup_of(each) if isinstance(each.data, str) else conceal(each.data),
                pieces=(),
            )
            for each in given.values
        ]
        if not self._results and [v.data for v in values] == [v.data for v in given.values]:
            return text
        self._filled, self._is_second_run = Filled(given.texts, values, given.names), True
        try:
            markup = self._data()
        except PlayformsError:
            return None
        return markup if isinstance(markup, str) and reveal(markup) == text else None

    def _data(self) -> Any:
        """The commonest expressions, a string or one plain call, need no JavaScript."""
        self._results = []
        if (whole := self._without_code(self._program.whole, "")) is not None:
            return whole.data
        name, chains = self._program.only_call or ("", [])
        if self._functions and name in PARAMETERS and name not in _FINISHED_IN_SANDBOX:
            named = dict(zip(PARAMETERS[name], chains, strict=False))
            arguments = {key: self._without_code(chain, key) for key, chain in named.items()}
            known = {key: argument for key, argument in arguments.items() if argument}
            if len(known) == len(chains) and not known.get("sort", Argument()).data:
                return self._call(name, known).data
        return self._in_sandbox()

    def _without_code(self, chain: Chain, language: str) -> Argument | None:
        operands = [part for part in chain if isinstance(part, Operand)]
        if not operands:
            return self._argument(chain, language, [])
        if chain[1:] or len(tokens := operands[0].tokens) != 1:
            return None
        if (hole := operands[0].bare_hole) is not None:
            data = bare_data(self._filled.values[hole].data)
        elif tokens[0].is_a(*KEYWORDS):
            data = bare_data(tokens[0].text)
        else:
            return None
        text = as_text(data) if language != "data" and language else ""
        return self._argument(chain, language, [{"value": data, "text": text}])

    def _argument(self, chain: Chain, language: str, operands: list[dict[str, Any]]) -> Argument:
        filled, pieces, results = self._filled, list[Piece](), iter(operands)
        is_alone = len([part for part in chain if part != ""]) == 1
        is_traced = language == "url" or (language == "body" and is_alone)
        for part in chain:
            if isinstance(part, str):
                pieces.append(Piece(part, fixed=True))
            elif isinstance(part, int):
                pieces += filled.traced(part) if is_traced else [filled.piece(part)]
            else:
                piece = operand_piece(part, next(results)["text"], filled, self._origin())
                is_known = is_traced and part.bare_hole is not None
                inside = filled.values[part.holes[0]].pieces if is_known else ()
                pieces += inside or [piece]
        origin = max(piece.origin for piece in pieces)
        if operands and not chain[1:]:
            return Argument(operands[0].get("value"), origin, pieces)
        return Argument("".join(piece.text for piece in pieces), origin, pieces)

    def _in_sandbox(self) -> Any:
        filled, caller = self._filled, self._caller
        code, answers = self._program.code(filled), list[dict[str, Any]]()
        bare = set(self._program.bare_holes)
        request: dict[str, Any] = {
            "code": code,
            "values": [as_json(v.data) if at in bare else "" for at, v in enumerate(filled.values)],
            "locale": caller.locale,
            "timeZone": caller.time_zone,
        }
        mentions = "".join(filled.texts)
        if self._functions:
            is_custom = "fnc" in mentions
            script, names = self._custom.javascript() if is_custom else ("", [])
            request["server"] = {
                "functions": PARAMETERS,
                "answers": answers,
                "awaits": bool(_AWAITS.search(mentions)),
                "now": self._clock,
                "seed": self._dice,
                "script": script,
                "names": names,
                "python": list(self._custom.python()) if is_custom else [],
            }
            mentions += script
        while True:
            outcome = self._pool.run(
                self._budget,
                "javascript",
                as_json(request),
                mentions=mentions,
                time_zone=caller.time_zone,
            )
            if "call" not in outcome:
                return outcome.get("value", UNDEFINED)
            if len(answers) == self._pool.settings.expression_max_calls:
                raise ExpressionError("The expression makes more calls than EXPRESSION_MAX_CALLS")
            answers.append(self._answer(outcome["call"], outcome["arguments"]))

    def _answer(self, name: str, sent: list[dict[str, Any]]) -> dict[str, Any]:
        arguments = {}
        parameters = PARAMETERS.get(name) or map(str, range(len(sent)))
        for parameter, each in zip(parameters, sent, strict=False):
            if "chain" in each:
                chain = self._program.arguments[each["chain"]][1]
                arguments[parameter] = self._argument(chain, parameter, each["operands"])
            else:
                data, origin = each.get("value"), self._origin()
                pieces = [Piece(data, origin)] if isinstance(data, str) else []
                arguments[parameter] = Argument(data, origin, pieces)
        try:
            data = self._call(name, arguments).data
        except PlayformsError as error:
            return {"error": str(error)}
        return {} if data is UNDEFINED else {"value": data}

    def _call(self, name: str, arguments: dict[str, Argument]) -> Value:
        seen = [*self._filled.values, *self._results]
        secrets = frozenset[str]().union(*(each.secrets for each in seen))
        authors_text = self._authors_text() if "headers" in arguments else ""
        call = Call(name, arguments, self._caller, secrets, authors_text)
        if name == "fnJq":
            given = call["data"].data if call["jq"].text else UNDEFINED
            result = Value(given, call["data"].origin, secrets=secrets)
        else:
            result = self._from_outside(call)
        if call["jq"].text and not call["raw"].data and result.data is not UNDEFINED:
            definitions, zone = self._custom.jq(), self._caller.time_zone
            result = run_jq(self._pool, self._budget, result, call["jq"].pieces, definitions, zone)
        self._results.append(result)
        return result

    def _from_outside(self, call: Call) -> Value:
        assert self._functions
        if self._is_second_run:
            heard = self._heard.pop(0) if self._heard else ExpressionError("another path")
            if isinstance(heard, PlayformsError):
                raise heard
            return heard._replace(data=conceal(heard.data))
        try:
            if call.name.startswith("fnc."):
                given = [argument.data for argument in call.arguments.values()]
                data = self._custom.call(call.name.removeprefix("fnc."), given)
                result = Value(data, max(Origin.OUTSIDE, self._origin()))
            else:
                result = self._functions.answer(call)
        except PlayformsError as error:
            self._heard.append(error)
            raise
        self._heard.append(result)
        return result

    def _authors_text(self) -> str:
        pieces = self._filled.pieces()
        texts = (p.text.replace("(", "\0") if p.origin else p.text for p in pieces)
        return "".join(
            "\0" if piece.origin is Origin.TYPED else text
            for piece, text in zip(pieces, texts, strict=True)
        )
