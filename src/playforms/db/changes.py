"""Lets a process remember what it read, and still see another's write at once."""

import sqlite3
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Generic, TypeVar

import sqlalchemy as sa

from playforms.db.tables import get_fact, set_fact

T = TypeVar("T")

_CHANNEL = "playforms_changes"
# Also the longest that an edit made behind our back (a file, raw SQL) goes unseen.
_FRESH_SECONDS = 0.5
# The longest that another process's write to SQLite goes unseen.
_ASK_EVERY_SECONDS = 0.05
_NOTIFY = sa.select(sa.func.pg_notify(_CHANNEL, sa.bindparam("news", type_=sa.Text)))
_REVISION = "SELECT value FROM playforms_facts WHERE name = 'revision'"


class Changes(ABC):
    def __init__(self) -> None:
        self._seen = 0
        # Each is called, on another thread, with what another process has told.
        self.listeners: list[Callable[[str], None]] = []

    def stamp(self) -> Hashable:
        """Differs after any announced write, and twice a second. Cheap enough for the loop."""
        return self._seen, self._revision(), int(time.monotonic() / _FRESH_SECONDS)

    def committed(self) -> None:
        self._seen += 1

    def tell(self, connection: sa.Connection, news: str) -> None:
        """Reaches other processes at commit, where the database can. It may be lost."""
        return

    @abstractmethod
    def announce(self, connection: sa.Connection) -> None: ...

    @abstractmethod
    def _revision(self) -> Hashable: ...

    @abstractmethod
    def close(self) -> None: ...


class SqliteChanges(Changes):
    """A counter in a row. In WAL mode, reading it never waits for a writer."""

    def __init__(self, file: str) -> None:
        super().__init__()
        self._connection = sqlite3.connect(file, check_same_thread=False, timeout=0)
        self._lock = threading.Lock()
        self._asked_at = 0.0
        self._latest: Hashable = None

    def announce(self, connection: sa.Connection) -> None:
        set_fact(connection, "revision", (get_fact(connection, "revision") or 0) + 1)

    def _revision(self) -> Hashable:
        # A request takes several stamps. Each query gives up the GIL, so none waits for another's.
        moment = time.monotonic()
        if moment - self._asked_at > _ASK_EVERY_SECONDS and self._lock.acquire(blocking=False):
            try:
                self._asked_at, self._latest = moment, tuple(self._connection.execute(_REVISION))
            except sqlite3.Error:
                self._latest = object()
            finally:
                self._lock.release()
        return self._latest

    def close(self) -> None:
        with self._lock:
            self._connection.close()


class PostgresChanges(Changes):
    """LISTEN and NOTIFY, on a thread that starts when a stamp is first asked for."""

    def __init__(self, url: sa.URL) -> None:
        super().__init__()
        self._address = url.set(drivername="postgresql").render_as_string(hide_password=False)
        self._closed = threading.Event()
        self._started = threading.Lock()

    def announce(self, connection: sa.Connection) -> None:
        self.tell(connection, "")

    def tell(self, connection: sa.Connection, news: str) -> None:
        connection.execute(_NOTIFY, {"news": news})

    def _revision(self) -> Hashable:
        if self._started.acquire(blocking=False):
            threading.Thread(target=self._listen, name="database changes", daemon=True).start()
        return None

    def _listen(self) -> None:
        import psycopg

        while not self._closed.is_set():
            with suppress(psycopg.Error), psycopg.connect(self._address, autocommit=True) as line:
                line.execute(f"LISTEN {_CHANNEL}")
                while not self._closed.is_set():
                    for news in line.notifies(timeout=1):
                        if not news.payload:
                            self.committed()
                        for listener in self.listeners if news.payload else ():
                            listener(news.payload)
            self._closed.wait(1)

    def close(self) -> None:
        self._closed.set()


class Remembered(Generic[T]):
    """A value that is computed again once the stamp has moved."""

    def __init__(self, changes: Changes, compute: Callable[[], T]) -> None:
        self._changes, self._compute = changes, compute
        self._lock = threading.Lock()
        self._kept: tuple[Hashable, T] | None = None

    def peek(self) -> T | None:
        """The value if it is current. Never blocks, so the event loop may call it."""
        kept = self._kept
        return kept[1] if kept and kept[0] == self._changes.stamp() else None

    def get(self) -> T:
        # A value begun after this call was made is as good as one made for it.
        asked = self._changes.stamp()
        with self._lock:
            if not self._kept or self._kept[0] not in (asked, self._changes.stamp()):
                self._kept = (self._changes.stamp(), self._compute())
            return self._kept[1]
