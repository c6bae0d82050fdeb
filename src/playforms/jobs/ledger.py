"""Transactions on jobs, and what must follow their commit."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import sqlalchemy as sa

from playforms.db.database import Database, DatabaseFault
from playforms.errors import NotFound
from playforms.jobs import output
from playforms.jobs.engine import Engine
from playforms.jobs.signals import STATUSES, Signals
from playforms.jobs.tables import THIS_JOB, UPDATE_JOB, jobs

log = logging.getLogger(__name__)
T = TypeVar("T")
Job = sa.Row[Any]

_RETRY_SECONDS = 1
_ONE = jobs.select().where(THIS_JOB).with_for_update()


@dataclass
class Change:
    connection: sa.Connection
    engine: Engine
    topics: set[str] = field(default_factory=set)
    queues: set[str] = field(default_factory=set)

    def job(self, job_id: int) -> Job:
        """Locked until the commit."""
        if (row := self.connection.execute(_ONE, {"job": job_id}).first()) is None:
            raise no_such_job(job_id)
        return row

    def insert(self, **values: Any) -> Job:
        self.topics.add(STATUSES)
        return self.connection.execute(jobs.insert().returning(jobs), values).one()

    def update(self, job_id: int, **values: Any) -> None:
        self.connection.execute(UPDATE_JOB, {"job": job_id, **values})
        self.topics |= {str(job_id), STATUSES} if "status" in values else {str(job_id)}

    def say(self, job_id: int, *lines: str) -> None:
        output.append(self.connection, job_id, "".join(f"{line}\n" for line in lines))
        self.topics.add(str(job_id))

    def enqueue(self, queue: str, argument: Any) -> str:
        self.queues.add(queue)
        return self.engine.enqueue(self.connection, queue, argument)


class Ledger:
    def __init__(self, database: Database) -> None:
        self.database, self.engine = database, Engine(database)
        self.signals = Signals(database.changes)

    @contextmanager
    def change(self, *, one_job_only: bool = False) -> Iterator[Change]:
        """Changes of status take turns, since each may move a parent or a waiting job."""
        with self.database.write(lock="" if one_job_only else "jobs") as connection:
            yield (change := Change(connection, self.engine))
            self.signals.tell_others(connection, change.topics)
        self.signals.publish(change.topics)
        if change.queues:
            self.engine.wake(change.queues)


def no_such_job(job_id: int) -> NotFound:
    return NotFound(f"No job with id {job_id}")


def patiently(work: Callable[[], T]) -> T:
    """Outlasts an outage. A commit's answer can be lost, so `work` must bear being done twice."""
    reason = ""
    while True:
        try:
            return work()
        except DatabaseFault as fault:
            if str(fault) != reason:
                log.warning("A job waits for the database: %s", reason := str(fault))
            time.sleep(_RETRY_SECONDS)
