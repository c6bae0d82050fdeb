"""Connections and transactions, the same on SQLite and PostgreSQL. Call from a thread."""

import logging
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError

from playforms.db.changes import Changes, PostgresChanges, SqliteChanges
from playforms.errors import PlayformsError, Unavailable
from playforms.settings import Settings

log = logging.getLogger(__name__)

_RETRY_SECONDS = 1
_LOCK_SECONDS = 30
_PING_AFTER_SECONDS = 1


class DatabaseFault(Unavailable):
    """The driver's error, without the statement or the values that it may quote."""

    def __init__(self, error: DBAPIError | sa.exc.TimeoutError) -> None:
        super().__init__("Database error", str(getattr(error, "orig", error)).partition("\n")[0])
        self.is_duplicate = isinstance(error, sa.exc.IntegrityError)


class Database:
    def __init__(self, settings: Settings) -> None:
        self.url = database_url(settings)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.changes: Changes
        self._turns: dict[str, threading.RLock] = {}
        if self.is_sqlite:
            self.engine = self._writer = _sqlite_engine(self.url)
            self.changes = SqliteChanges(str(self.url.database))
        else:
            self.engine = _postgres_engine(self.url)
            self._writer = self.engine.execution_options(isolation_level="READ COMMITTED")
            self.changes = PostgresChanges(self.url)

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with translated(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self, *, lock: str = "", announce: bool = False) -> Iterator[sa.Connection]:
        """One transaction, which must hold no password hashing and no network call.

        Transactions with the same `lock` take turns, across processes. With `announce`, every
        process drops what it remembers (see `Remembered`).
        """
        with translated(), self._turn(lock), self._writer.begin() as connection:
            if self.is_sqlite:
                # Otherwise DDL survives a rollback, and a read-then-write fails as "locked".
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif lock:
                key = zlib.crc32(f"playforms {lock}".encode())
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(key)))
            yield connection
            if announce:
                self.changes.announce(connection)
        if announce:
            self.changes.committed()

    @contextmanager
    def _turn(self, lock: str) -> Iterator[None]:
        """Our own threads queue here, and not in the database.

        SQLite has a waiting writer sleep and try again, so that some wait for seconds. With
        PostgreSQL, those that wait would hold every connection, and the one at work may need one.
        """
        if not (self.is_sqlite or lock):
            yield
            return
        turn = self._turns.setdefault("" if self.is_sqlite else lock, threading.RLock())
        if not turn.acquire(timeout=_LOCK_SECONDS):
            raise sa.exc.TimeoutError(f"Another write has taken more than {_LOCK_SECONDS} s")
        try:
            yield
        finally:
            turn.release()

    def ping(self) -> None:
        with self.read() as connection:
            connection.exec_driver_sql("SELECT 1")

    def wait_until_up(self) -> None:
        reason = ""
        while True:
            try:
                return self.ping()
            except DatabaseFault as fault:
                if self.is_sqlite:
                    raise
                if fault.details != reason:
                    log.warning("Waiting for the database: %s", fault.details)
                reason = fault.details
                time.sleep(_RETRY_SECONDS)

    def close(self) -> None:
        self.changes.close()
        self.engine.dispose()


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except (DBAPIError, sa.exc.TimeoutError) as error:
        raise DatabaseFault(error) from None


def database_url(settings: Settings) -> sa.URL:
    if not settings.database_url:
        return sa.URL.create("sqlite", database=str(settings.data_dir / "playforms.db"))
    try:
        url = sa.make_url(settings.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        raise PlayformsError("DATABASE_URL is not a valid URL") from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise PlayformsError("DATABASE_URL must be postgresql://… or sqlite:///FILE")


def has_database(settings: Settings) -> bool:
    """False for a SQLite file that opening would create."""
    url = database_url(settings)
    return url.get_backend_name() != "sqlite" or Path(str(url.database)).exists()


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    file = Path(str(url.database))
    file.parent.mkdir(parents=True, exist_ok=True)
    if not file.exists():
        file.touch(mode=0o600)
    engine = sa.create_engine(
        url,
        hide_parameters=True,
        pool_size=16,
        max_overflow=-1,
        pool_use_lifo=True,
        connect_args={"timeout": _LOCK_SECONDS},
    )

    @sa.event.listens_for(engine, "connect")
    def prepare(connection: Any, _record: object) -> None:
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA foreign_keys=ON")

    return engine


def _postgres_engine(url: sa.URL) -> sa.Engine:
    # No overflow: the server starts a process for each new connection, just when it is busiest.
    engine = sa.create_engine(
        url,
        hide_parameters=True,
        pool_size=20,
        max_overflow=0,
        pool_use_lifo=True,
        # A BEGIN and a ROLLBACK would triple the round trips of a read, and give it nothing.
        isolation_level="AUTOCOMMIT",
        connect_args={"connect_timeout": 5},
    )

    @sa.event.listens_for(engine, "checkout")
    def ping_if_idle(connection: Any, record: Any, _proxy: object) -> None:
        idle_since, record.info["taken_at"] = record.info.get("taken_at"), time.monotonic()
        if idle_since and time.monotonic() - idle_since > _PING_AFTER_SECONDS:
            try:
                engine.dialect.do_ping(connection)
            except engine.dialect.loaded_dbapi.Error:
                raise sa.exc.InvalidatePoolError from None

    return engine
