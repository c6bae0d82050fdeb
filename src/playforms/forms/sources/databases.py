"""Runs the queries of forms, on connections that are kept for a while."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from decimal import Decimal
from typing import Any

import orjson

from playforms.errors import PlayformsError
from playforms.forms.placeholders.jq import json_text
from playforms.forms.placeholders.sql import Dialect, statement
from playforms.forms.placeholders.template import Filled
from playforms.forms.placeholders.values import ExpressionError, Origin, Piece, unsafe
from playforms.forms.sources import drivers
from playforms.forms.sources.drivers import Login
from playforms.integrations.http import http_settings

_IDLE_SECONDS = 60
_MOST_CONNECTIONS = 10


class Databases:
    def __init__(self) -> None:
        self._idle = defaultdict[Login, list[tuple[float, Any]]](list)
        self._slots = defaultdict[Login, threading.Semaphore](
            lambda: threading.Semaphore(_MOST_CONNECTIONS)
        )
        self._lock = threading.Lock()

    def query(self, login: Login, filled: Filled) -> tuple[list[Any], list[Piece]]:
        """The rows, and the pieces of the query that can turn up in them."""
        with _explained(login):
            if login.kind == "mongodb":
                return _collected(drivers.documents(login, _seconds(), _mongo_query(filled))), []
            # Several statements can leave a session changed, which the next query must not see.
            is_reusable = ";" not in "".join(filled.texts).rstrip("; \n")
            with self._connection(login, is_reusable=is_reusable) as connection:
                escapes = drivers.has_backslash_escapes(login.kind, connection)
                text, flowing = statement(filled, Dialect(login.kind, escapes))
                return _collected(drivers.rows(login.kind, connection, text)), flowing

    def test(self, login: Login) -> None:
        with _explained(login):
            if login.kind == "mongodb":
                list(drivers.documents(login, _seconds(), []))
            else:
                drivers.connect(login, _seconds()).close()

    def trim(self, idle_seconds: float = _IDLE_SECONDS) -> None:
        with self._lock:
            for idle in self._idle.values():
                while idle and idle[0][0] <= time.monotonic() - idle_seconds:
                    _close(idle.pop(0)[1])

    @contextmanager
    def _connection(self, login: Login, *, is_reusable: bool) -> Iterator[Any]:
        with self._lock:
            slots = self._slots[login]
        if not slots.acquire(timeout=_seconds()):
            raise ExpressionError(f"{login.host} is busy with other queries")
        connection = None
        try:
            connection = self._kept(login) or drivers.connect(login, _seconds())
            yield connection
            if is_reusable:
                with self._lock:
                    self._idle[login].append((time.monotonic(), connection))
                connection = None
        finally:
            slots.release()
            _close(connection)

    def _kept(self, login: Login) -> Any:
        """A connection that still answers."""
        while True:
            with self._lock:
                if not self._idle[login]:
                    return None
                connection = self._idle[login].pop()[1]
            with suppress(Exception):
                probe = "SELECT 1 FROM dual" if login.kind == "oracle" else "SELECT 1 AS one"
                list(drivers.rows(login.kind, connection, probe))
                return connection
            _close(connection)


def _seconds() -> float:
    return http_settings().rest_timeout_seconds


def _close(connection: Any) -> None:
    with suppress(Exception):
        connection.close()


@contextmanager
def _explained(login: Login) -> Iterator[None]:
    try:
        yield
    except PlayformsError:
        raise
    except Exception as error:  # each driver has a family of its own
        cause = str(error).partition("\n")[0][:300]
        cause = cause.replace(login.password, "…") if login.password else cause
        raise ExpressionError(f"The query on {login.host} failed", cause) from None


def _collected(rows: Iterator[dict[str, Any]]) -> list[Any]:
    room, deadline = http_settings().rest_max_mb * 2**20, time.monotonic() + _seconds()
    collected = []
    with closing(rows):  # type: ignore[type-var]
        for row in rows:
            text = orjson.dumps(row, _plain, orjson.OPT_UTC_Z)
            if (room := room - len(text)) < 0:
                raise ExpressionError("The query gave more than REST_MAX_MB allows")
            if time.monotonic() > deadline:
                raise ExpressionError("The query took longer than REST_TIMEOUT_SECONDS allows")
            collected.append(orjson.loads(text))
    return collected


def _plain(cell: object) -> object:
    if isinstance(cell, Decimal):
        is_whole = cell.is_finite() and cell == cell.to_integral_value() and abs(cell) < 2**63
        return int(cell) if is_whole else float(cell)
    return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)


def _mongo_query(filled: Filled) -> list[str]:
    names, pieces = "", filled.pieces()
    while pieces and names.count("~") < 2:
        piece = pieces.pop(0)
        if piece.origin is Origin.TYPED or (piece.origin is Origin.OUTSIDE and "~" in piece.text):
            raise unsafe(piece, "as the name of a database or collection")
        names += piece.text
    if len(parts := names.split("~", 2)) < 3:
        raise ExpressionError("A MongoDB query reads database~collection~{filter}")
    return [parts[0].strip(), parts[1], json_text([Piece(parts[2], fixed=True), *pieces]).strip()]
