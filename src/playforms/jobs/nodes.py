"""The processes that run jobs: who they are, and whether they live."""

import fcntl
import itertools
import secrets
import socket
from datetime import datetime, timedelta
from pathlib import Path
from typing import IO, Any

import sqlalchemy as sa

from playforms import __version__
from playforms.db.changes import Remembered
from playforms.db.database import Database
from playforms.db.tables import iso, now
from playforms.jobs.tables import nodes


class Nodes:
    def __init__(self, database: Database, folder: Path, timeout_seconds: float) -> None:
        self._database, self._folder = database, folder
        self._timeout = timedelta(seconds=timeout_seconds)
        self.beat_seconds = min(5.0, timeout_seconds / 4)
        self.own_id = ""
        self._own: dict[str, Any] = {}
        self._held: IO[str] | None = None
        self._all = Remembered(database.changes, self._read)

    def join(self, role: str, queues: list[str], capacity: int) -> None:
        """Takes the id that the last such process had in this folder, and so its runs."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for number in itertools.count(1):
            self._held = (self._folder / f"{role}-{number}.node").open("a+")
            try:
                fcntl.flock(self._held, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                self._held.close()
        assert self._held
        if not self._held.tell():
            print(secrets.token_hex(8), file=self._held, flush=True)
        self._held.seek(0)
        self.own_id = self._held.read().strip()
        self._own = {"name": f"{socket.gethostname()}/{role}-{number}", "role": role}
        self._own |= {"version": __version__, "queues": queues, "capacity": capacity}
        self._own |= {"started_at": now()}

    def beat(self, state: str, facts: dict[str, Any]) -> None:
        """`state` is `serving`, `draining` or `stopped`."""
        with self._database.write() as connection:
            row = self._own | {"state": state, "facts": facts, "seen_at": self._clock(connection)}
            if not connection.execute(nodes.update().filter_by(id=self.own_id), row).rowcount:
                connection.execute(nodes.insert(), row | {"id": self.own_id})

    def all(self, *, fresh: bool = False) -> list[dict[str, Any]]:
        return self._read() if fresh else self._all.get()

    def serves(self, queue: str) -> bool:
        return any(each["state"] == "serving" and queue in each["queues"] for each in self.all())

    def forget(self, node_id: str) -> None:
        with self._database.write() as connection:
            is_silent = nodes.c.seen_at < self._clock(connection) - self._timeout
            connection.execute(nodes.delete().where(nodes.c.id == node_id, is_silent))

    def _read(self) -> list[dict[str, Any]]:
        with self._database.read() as connection:
            since = self._clock(connection) - self._timeout
            rows = connection.execute(nodes.select().order_by(nodes.c.name, nodes.c.id)).all()
        return [
            row._asdict()
            | {"started_at": iso(row.started_at), "seen_at": iso(row.seen_at)}
            | ({"state": "silent"} if row.seen_at < since else {})
            for row in rows
        ]

    def _clock(self, connection: sa.Connection) -> datetime:
        """The database's, since those of several machines may differ."""
        if self._database.is_sqlite:
            return now()
        return connection.execute(sa.select(sa.func.now())).scalar_one()
