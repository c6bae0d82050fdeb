"""Runs each source once per change of its inputs, and slow ones side by side."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from hashlib import blake2b
from typing import Any

from playforms.db.database import DatabaseFault
from playforms.errors import PlayformsError
from playforms.forms.cells import NOTHING
from playforms.forms.drafts import Result
from playforms.forms.placeholders.values import MASK, UNDEFINED, Value, as_json

_LONGEST_CAUSE = 1000


class NotYet(Exception):
    """A slow source has been started."""


class Results:
    """Those of one evaluation."""

    def __init__(self, earlier: dict[str, Result], threads: Executor) -> None:
        self._earlier, self._threads = earlier, threads
        self.used: dict[str, Result] = {}
        self._running: dict[str, Future[Result]] = {}
        # With the data itself, so that its id is not given to another.
        self._digests: dict[int, tuple[Any, str]] = {}

    def digest(self, name: str, inputs: list[Value]) -> str:
        return _digest([name, *((self._short(each.data), each.origin) for each in inputs)])

    def get(
        self,
        name: str,
        inputs: list[Value],
        run: Callable[[], Value],
        *,
        is_slow: bool = False,
        is_stale: Callable[[Result], bool] = lambda _: False,
    ) -> Result:
        key = self.digest(name, inputs)
        if key in self.used:
            return self.used[key]
        if (result := self._earlier.get(key)) is None or is_stale(result):
            if not is_slow:
                result = _attempt(run, inputs)
            elif key not in self._running:
                self._running[key] = self._threads.submit(_attempt, run, inputs)
                raise NotYet
            elif self._running[key].done():
                result = self._running.pop(key).result()
            else:
                raise NotYet
        self.used[key] = result
        return result

    def wait(self, seen: set[Future[Result]]) -> None:
        """Until a source ends that is not among the `seen`, to which it is added."""
        running = set(self._running.values()) - seen
        seen |= wait(running, return_when=FIRST_COMPLETED).done

    def _short(self, data: Any) -> Any:
        if not isinstance(data, list | dict):
            return [] if data is UNDEFINED else data
        if id(data) not in self._digests:
            self._digests[id(data)] = (data, _digest(data))
        return [self._digests[id(data)][1]]


def _digest(data: Any) -> str:
    return blake2b(as_json(data).encode(), digest_size=12).hexdigest()


def _attempt(run: Callable[[], Value], inputs: list[Value]) -> Result:
    try:
        return Result(run())
    except DatabaseFault:
        raise
    except PlayformsError as error:
        cause = str(error)
        for secret in frozenset[str]().union(*(each.secrets for each in inputs)):
            cause = cause.replace(secret, MASK)
        return Result(NOTHING, cause[:_LONGEST_CAUSE])
