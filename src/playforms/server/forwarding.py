"""Feeds the declared syslog servers, away from whoever logs or changes something."""

import json
import logging
from collections import deque
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from typing import Any

import sqlalchemy as sa

from playforms.db.tables import get_fact, now, set_fact
from playforms.errors import Unavailable
from playforms.integrations import syslog
from playforms.integrations.syslog import SEVERITIES, Line
from playforms.resources import audit
from playforms.resources.kinds.syslog import SyslogServer
from playforms.resources.store import Store

_WAITING_LINES = 5000
_AUDIT_BATCH = 1000
# On PostgreSQL an entry may become visible after one with a higher id.
_SETTLE = timedelta(seconds=3)
# A new server also gets the entries this recent, so the change that declared it is among them.
_LOOK_BACK = timedelta(minutes=1)


def severity(record: logging.LogRecord) -> str:
    named = {logging.CRITICAL: "crit", logging.INFO: "notice"}
    return named.get(record.levelno, record.levelname.lower())


class Backlog(logging.Handler):
    """Log lines that wait to be sent. When too many wait, the oldest go."""

    def __init__(self) -> None:
        super().__init__()
        self._lines: deque[Line] = deque(maxlen=_WAITING_LINES)

    def emit(self, record: logging.LogRecord) -> None:
        time = datetime.fromtimestamp(record.created, UTC)
        self._lines.append(Line(time, severity(record), "log", self.format(record)))

    def take(self) -> list[Line]:
        return [self._lines.popleft() for _ in range(len(self._lines))]


class Forwarder:
    """Each process sends its own log. An audit entry is sent by one, and outlasts an outage."""

    def __init__(self, store: Store, backlog: Backlog) -> None:
        self._store, self._database, self._backlog = store, store.database, backlog
        self._unsent: dict[int | None, list[Line]] = {}
        self._own_level = logging.getLogger("playforms").level

    def forward(self) -> None:
        servers = {s.id: s.record for s in self._store.all(SyslogServer) if s.values["enabled"]}
        for_log = {key: server for key, server in servers.items() if server.receives != "audit"}
        wanted = (logging.DEBUG if s.level == "debug" else logging.INFO for s in for_log.values())
        if (level := min([self._own_level, *wanted])) != logging.getLogger("playforms").level:
            logging.getLogger("playforms").setLevel(level)
        lines, failures = self._backlog.take(), []
        self._unsent = {
            key: [*self._unsent.get(key, ()), *_at_level(lines, server)][-_WAITING_LINES:]
            for key, server in for_log.items()
        }
        for key, server in servers.items():
            try:
                if self._unsent.get(key):
                    syslog.send(server, self._unsent[key])
                    del self._unsent[key]
                if server.receives != "log":
                    self._send_audit(f"syslog_sent_{key}", server)
            except Unavailable as failure:
                failures.append(str(failure))
        if failures:
            raise Unavailable("; ".join(failures))

    def _send_audit(self, cursor: str, server: SyslogServer) -> None:
        columns = audit.entries.c
        with self._database.read() as connection:
            before = get_fact(connection, cursor)
            if (last := before) is None:
                older = sa.select(sa.func.max(columns.id))
                last = connection.scalar(older.where(columns.created_at < now() - _LOOK_BACK)) or 0
            waiting = audit.entries.select().where(columns.id > last).order_by(columns.id)
            rows = connection.execute(waiting.limit(_AUDIT_BATCH)).all()
        if not self._database.is_sqlite:
            rows = list(takewhile(lambda row: row.created_at < now() - _SETTLE, rows))
        if not rows or not self._claim(cursor, before, rows[-1].id):
            return
        try:
            syslog.send(server, [_audit_line(row) for row in rows])
        except Unavailable:
            with self._database.write(lock="syslog") as connection:
                set_fact(connection, cursor, min(last, get_fact(connection, cursor)))
            raise

    def _claim(self, cursor: str, expected: int | None, to: int) -> bool:
        with self._database.write(lock="syslog") as connection:
            if get_fact(connection, cursor) != expected:
                return False
            set_fact(connection, cursor, to)
        return True


def _at_level(lines: list[Line], server: SyslogServer) -> list[Line]:
    wanted = SEVERITIES[: SEVERITIES.index(server.level) + 1]
    return [line for line in lines if line.severity in wanted]


def _audit_line(row: sa.Row[Any]) -> Line:
    level = "notice" if row.outcome == "success" else "warning"
    return Line(row.created_at, level, "audit", json.dumps(audit.as_json(row)))
