"""What the form evaluator calls. Every method may be called from any thread."""

import re
from functools import cached_property
from hashlib import blake2b

from playforms.forms.fields import DbConfig, FormField
from playforms.forms.placeholders.chains import Operand
from playforms.forms.placeholders.javascript import program_of
from playforms.forms.placeholders.signatures import PARAMETERS, PURE, QUICK
from playforms.forms.placeholders.template import Filled, Template
from playforms.forms.placeholders.values import ExpressionError, Origin, Piece, Value, as_json
from playforms.forms.sandbox.pool import Pool, SandboxSettings
from playforms.forms.sources.calls import Caller
from playforms.forms.sources.custom import Custom
from playforms.forms.sources.databases import Databases
from playforms.forms.sources.drivers import Login
from playforms.forms.sources.expression import Run, run_jq
from playforms.forms.sources.functions import Functions, offline
from playforms.forms.sources.settings import SourceSettings
from playforms.integrations.credentials import Credentials
from playforms.periodic import Periodic
from playforms.resources.kinds.credential import Credential
from playforms.resources.kinds.database import NamedDatabase
from playforms.resources.store import Store
from playforms.settings import Settings

_CALLED = re.compile(r"\bfn(?:c\b|\s*\.\s*(\w+))")
_MOST_REMEMBERED_MATCHES = 10_000


def calls_outside(field: FormField) -> bool:
    """Whether its source may keep us waiting."""
    names = () if field.run_local else _CALLED.findall(field.expression)
    return bool(field.query) or any(name not in QUICK for name in names)


class Sources:
    """Without a store it is offline: files can be read, and no outside system can be called."""

    def __init__(
        self, settings: Settings, store: Store | None = None, credentials: Credentials | None = None
    ) -> None:
        self._settings, self._store, self._credentials = settings, store, credentials
        self._own = SourceSettings.load()
        self._pool, self._databases = Pool(SandboxSettings.load()), Databases()
        self._custom = Custom(self._own.functions_path or settings.data_dir / "functions")
        self._matches: dict[bytes, bool] = {}

    @cached_property
    def _functions(self) -> Functions:
        return Functions(self._settings, self._own, self._store, self._credentials)

    def expression(self, filled: Filled, caller: Caller, *, local: bool) -> Value:
        functions = None if local else self._functions
        return Run(self._pool, functions, self._custom, filled, caller).value()

    def query(self, filled: Filled, field: FormField, caller: Caller) -> Value:
        rows, origin = [], Origin.OUTSIDE
        for each in field.db_config if isinstance(field.db_config, list) else [field.db_config]:
            found, flowing = self._databases.query(self._login(each, caller), filled)
            rows += found
            origin = max([origin, *(piece.origin for piece in flowing)])
        value = Value(rows, origin)
        if not field.jq:
            return value
        budget, pieces = self._pool.budget(caller.user), [Piece(field.jq, fixed=True)]
        return run_jq(self._pool, budget, value, pieces, self._custom.jq(), caller.time_zone)

    def matches(self, pattern: str, text: str, caller: Caller) -> bool:
        """Whether a JavaScript regular expression is found in the text."""
        arguments = as_json([pattern, text])
        key = blake2b(arguments.encode(), digest_size=16).digest()
        if (found := self._matches.get(key)) is None:
            code = "(([pattern, text]) => new RegExp(pattern).test(text))(__value(0))"
            found = bool(self._javascript(caller.user, code, arguments))
            if len(self._matches) >= _MOST_REMEMBERED_MATCHES:
                self._matches.clear()
            self._matches[key] = found
        return found

    def check_expression(self, template: Template, *, local: bool) -> None:
        """Raises what is wrong with it, whatever its placeholders may hold."""
        filled = template.with_stand_ins()
        program = program_of(filled)
        code = f"if (false) {{ {program.code(filled)}\n}}"
        self._javascript("", code)
        for name in program.called:
            if local or name not in (*PARAMETERS, *PURE):
                raise ExpressionError(f"fn.{name} does not exist{' with runLocal' * local}")
        for language, chain in program.arguments:
            if language == "jq" and not any(isinstance(part, Operand) for part in chain):
                self._check_jq_around([part for part in chain if isinstance(part, str)])

    def check_jq(self, program: str) -> None:
        options = {"program": program, "definitions": self._custom.jq(), "time_zone": "UTC"}
        self._pool.run(self._pool.budget(""), "jq", "", **options)

    def test_database(self, credential: Credential) -> None:
        self._databases.test(Login.of(credential))

    def tasks(self) -> list[Periodic]:
        return [Periodic("idle form sources", 30, self._trim)]

    def stop(self) -> None:
        self._pool.trim(0)
        self._databases.trim(0)

    def _check_jq_around(self, texts: list[str]) -> None:
        """A placeholder there may stand for a value, a key, or whole filters."""
        failure = None
        for stand_in in ("0", "a", ".", ""):
            try:
                return self.check_jq(stand_in.join(texts).strip() or ".")
            except ExpressionError as error:
                failure = failure or error
        assert failure
        raise failure

    def _trim(self) -> None:
        self._pool.trim()
        self._databases.trim()

    def _javascript(self, user: str, code: str, *values: str) -> object:
        payload, budget = as_json({"code": code, "values": values}), self._pool.budget(user)
        return self._pool.run(budget, "javascript", payload, mentions="", time_zone="UTC").get(
            "value"
        )

    def _login(self, config: str | DbConfig, caller: Caller) -> Login:
        if not self._store or not self._credentials:
            raise offline("A query")
        name, kind = (config, "") if isinstance(config, str) else (config.name, config.type)
        if named := self._store.find(NamedDatabase, name):
            name = named.record.credential
        return Login.of(self._credentials.resolve(name, caller.allowed), kind)
