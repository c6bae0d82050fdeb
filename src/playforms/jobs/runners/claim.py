"""A run that this process has claimed: all that a runner may read and write of its job."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from playforms.db.database import DatabaseFault
from playforms.jobs.ledger import Job, Ledger, patiently
from playforms.jobs.output import SIZES, insert_chunks, storable
from playforms.jobs.signals import ABORTS
from playforms.jobs.tables import THIS_JOB, job_results, jobs

# An abort is signalled, but a signal can be lost.
_ASK_EVERY_SECONDS = 2
_STANDING = sa.select(*jobs.c["id", "claim", "aborted_by"]).where(THIS_JOB)
_LOCKED = _STANDING.add_columns(*jobs.c["read_output", "read_events"], *SIZES).with_for_update()


class Lost(Exception):
    """The job was deleted, or another process has taken it over."""


@dataclass(frozen=True)
class Ending:
    status: str
    line: str


class Claim:
    def __init__(self, ledger: Ledger, job: Job) -> None:
        self._ledger, self.job = ledger, job
        self.id: int = job.id
        self.token: str = job.claim
        # How far the run's output and events are stored.
        self.read_output: int = job.read_output or 0
        self.read_events: int = job.read_events or 0
        self._aborted_by: str | None = job.aborted_by
        self._ask_later()

    @contextmanager
    def watching(self) -> Iterator[None]:
        with self._ledger.signals.watching(ABORTS, lambda: setattr(self, "_ask_at", 0)):
            yield

    def aborted_by(self) -> str | None:
        if not self._aborted_by and self._ask_at < time.monotonic():
            self._ask_later()  # also when no connection can be had
            with suppress(DatabaseFault), self._ledger.database.read() as connection:
                self._still_ours(connection, _STANDING)
        return self._aborted_by

    def store(
        self,
        text: str = "",
        results: Sequence[dict[str, Any]] = (),
        *,
        read_output: int | None = None,
        read_events: int | None = None,
        **columns: Any,
    ) -> None:
        """Output moves with the marks of how far it was read, so none is lost or doubled."""
        before = (self.read_output, self.read_events)
        after = (read_output or before[0], read_events or before[1])

        def write() -> None:
            with self._ledger.change(one_job_only=True) as change:
                row = self._still_ours(change.connection, _LOCKED)
                if (row.read_output or 0, row.read_events or 0) != before:
                    return
                sizes = insert_chunks(change.connection, row, text)
                marks = {"read_output": after[0], "read_events": after[1]}
                change.update(self.id, **marks, **sizes, **columns)
                if results:
                    rows = [_storable(result) | {"job_id": self.id} for result in results]
                    change.connection.execute(job_results.insert(), rows)

        patiently(write)
        self.read_output, self.read_events = after

    def _ask_later(self) -> None:
        self._ask_at = time.monotonic() + _ASK_EVERY_SECONDS

    def _still_ours(self, connection: sa.Connection, query: sa.Select[Any]) -> Job:
        self._ask_later()
        row = connection.execute(query, {"job": self.id}).first()
        if row is None or row.claim != self.token:
            raise Lost
        self._aborted_by = row.aborted_by
        return row


def _storable(result: dict[str, Any]) -> dict[str, Any]:
    return {key: storable(each) if isinstance(each, str) else each for key, each in result.items()}
