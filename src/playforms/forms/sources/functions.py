"""What each `fn.*` does outside the sandbox."""

from collections.abc import Callable
from functools import partial
from typing import Any

from playforms.errors import NotFound
from playforms.forms.placeholders.values import UNDEFINED, ExpressionError, Origin, Value, leaves
from playforms.forms.sources import remote
from playforms.forms.sources.calls import Call
from playforms.forms.sources.files import Files
from playforms.forms.sources.rest import Rest
from playforms.forms.sources.settings import SourceSettings
from playforms.integrations.credentials import Credentials
from playforms.resources.store import Store
from playforms.settings import Settings, listed

_NOT_SECRET = ("name", "user", "username", "host", "port", "db_name", "db_type")


class Functions:
    """Without a store it is offline: files can be read, and no outside system can be called."""

    def __init__(
        self,
        settings: Settings,
        own: SourceSettings,
        store: Store | None,
        credentials: Credentials | None,
    ) -> None:
        files = Files(settings, listed(own.form_file_folders))
        self._served: dict[str, Callable[[Call], Any]] = {
            "fnReadJsonFile": files.read,
            "fnReadYamlFile": files.read,
            "fnLs": files.listing,
        }
        if store and credentials:
            rest = Rest(own, credentials)
            kinds = ("Advanced", "Basic", "Jwt", "JwtSecure")
            self._served |= {f"fnRest{kind}": rest.fetch for kind in kinds} | {
                "fnParseHtmlWithRegex": rest.page,
                "fnCredentials": partial(_credential, credentials),
                "fnSsh": partial(remote.run_over_ssh, store),
                "fnDnsResolve": remote.resolve_name,
            }

    def answer(self, call: Call) -> Value:
        """Before its jq program."""
        if call.name.startswith("fnRead") and not call["path"].text:
            return Value(UNDEFINED, Origin.AUTHOR)
        if (serve := self._served.get(call.name)) is None:
            raise offline(f"fn.{call.name}")
        data = serve(call)
        if call.name != "fnCredentials" or data is None:
            return Value(data, Origin.OUTSIDE)
        hidden = [each for key, each in data.items() if key not in _NOT_SECRET]
        texts = (leaf for leaf in leaves(hidden, keys=False) if isinstance(leaf, str) and leaf)
        return Value(data, Origin.OUTSIDE, secrets=frozenset(texts))


def offline(what: str) -> ExpressionError:
    return ExpressionError(f"{what} needs an outside system; give its result under `sources`")


def _credential(credentials: Credentials, call: Call) -> dict[str, Any] | None:
    for parameter in ("credential", "fallback"):
        if reference := call[parameter].untyped("as the name of a credential"):
            try:
                return credentials.record(reference, call.caller.allowed)
            except NotFound:
                continue
    return None
