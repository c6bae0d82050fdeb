"""Reads jobs, for those who may see them."""

import json
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import orjson
import sqlalchemy as sa

from playforms.auth.roles import Identity
from playforms.db.database import Database
from playforms.db.tables import iso
from playforms.forms.service import Forms
from playforms.jobs import approvals, listing, output, rights
from playforms.jobs.ledger import Job, no_such_job
from playforms.jobs.listing import JobFilter
from playforms.jobs.nodes import Nodes
from playforms.jobs.output import Lines
from playforms.jobs.tables import THIS_JOB, job_results, jobs

_AS_STORED = (
    "id", "form", "target", "status", "user", "user_type", "job_type", "step", "parent_id",
    "awx_id", "abort_requested", "job_log", "runner", "commit", "steps", "decisions",
)  # fmt: skip
_PROGRESS = (
    "id", "owner", "approvers", "status", "output_lines", "read_events", "abort_requested", "steps",
)  # fmt: skip
_WHOLE = sa.select(*(c for c in jobs.c if not c.info.get("encrypted"))).where(THIS_JOB)
_BRIEF = sa.select(*jobs.c[_PROGRESS]).where(THIS_JOB)
_STEPS = sa.select(jobs.c.id).where(jobs.c.parent_id == sa.bindparam("job")).order_by(jobs.c.id)
_COUNT = sa.select(sa.func.count()).select_from(jobs)
_COUNT_OWN = _COUNT.where(approvals.IS_OWN)
_RESULTS_AT_ONCE = 1000
_RESULTS = (
    sa.select(*(column for column in job_results.c if column.name != "job_id"))
    .where(job_results.c.job_id == sa.bindparam("job"), job_results.c.order > sa.bindparam("after"))
    .order_by(job_results.c.order)
    .limit(_RESULTS_AT_ONCE)
)
# Counting more jobs than this takes long enough to be done only now and then.
_COUNTED_EACH_TIME, _COUNT_SECONDS = 2000, 30


@dataclass(frozen=True, slots=True)
class News:
    """What a watcher has not seen yet, or as much of it as fits."""

    state: dict[str, Any]
    lines: Lines
    results: list[dict[str, Any]]
    has_more: bool


@dataclass(frozen=True, slots=True)
class SealedNews:
    """Read for nobody in particular, so that watchers can share it."""

    _job: Job
    _news: News

    def open(self, user: Identity) -> News:
        _require_visible(user, self._job)
        return self._news


class Records:
    def __init__(self, database: Database, forms: Forms, nodes: Nodes) -> None:
        self._database, self._forms, self._nodes = database, forms, nodes
        self._counts: dict[str, tuple[int, float]] = {}

    def newest(self, user: Identity, count: int, wanted: JobFilter) -> list[dict[str, Any]]:
        return list(orjson.loads(self.newest_as_json(user, count, wanted)[1]))

    def newest_as_json(self, user: Identity, count: int, wanted: JobFilter) -> tuple[int, bytes]:
        with self._database.read() as connection:
            return listing.newest(connection, user, count, wanted)

    def approvals(self, user: Identity) -> int:
        waiting = approvals.waiting_for(user.roles, may_approve=True)
        query = sa.select(sa.func.count()).where(waiting)
        with self._database.read() as connection:
            return connection.execute(query, {"viewer": user.owner}).scalar_one()

    def get(self, user: Identity, job_id: int) -> dict[str, Any]:
        """All but its output."""
        form_by_name = self._forms.site().forms
        with self._database.read() as connection:
            job = _found(connection, _WHOLE, job_id)
            _require_visible(user, job)
            has_steps = job.job_type == "multistep"
            subjobs = list(connection.scalars(_STEPS, {"job": job_id})) if has_steps else []
            count = self._count(connection, user)
        shows_values, form = user.may("showExtravars"), form_by_name.get(job.form)
        answers = job.raw_form_data if shows_values else None
        return {name: getattr(job, name) for name in _AS_STORED} | {
            "start": iso(job.start),
            "end": iso(job.end),
            "extravars": (shows_values and job.extravars) or {},
            "raw_form_data": None if answers is None else json.dumps(answers),
            "awx_artifacts": (user.may("showArtifacts") and job.awx_artifacts) or {},
            **{
                name: getattr(job, name) or {}
                for name in ("credentials", "notifications", "approval")
            },
            "subjobs": subjobs,
            "no_of_records": count,
            "counter": (job.output_chunks or 0) + 1,
            "lines": job.output_lines or 0,
            "size": job.output_size or 0,
            "waiting_for": self._waiting_for(job),
            "can": {each: not rights.refusal(each, user, job, form) for each in rights.ACTIONS},
        }

    def news(self, job_id: int, first: int, count: int, after: int | None) -> SealedNews:
        """Lines from `first` (if negative, from the end), and the results `after` that `order`."""
        with self._database.read() as connection:
            # Read first: a job that has ended has all its output.
            job = _found(connection, _BRIEF, job_id)
            total = job.output_lines or 0
            first = max(0, total + first) if first < 0 else min(first, total)
            stop = min(total, first + count)
            lines = (
                output.read(connection, job_id, first, stop)
                if first < stop
                else Lines(first, first, "")
            )
            has_results = after is not None and after < (job.read_events or 0)
            wanted = {"job": job_id, "after": after}
            rows = connection.execute(_RESULTS, wanted).all() if has_results else []
        state = {"status": job.status, "abort_requested": job.abort_requested, "steps": job.steps}
        results = [row._asdict() | {"start": iso(row.start)} for row in rows]
        has_more = lines.next < total or len(rows) == _RESULTS_AT_ONCE
        return SealedNews(job, News(state, lines, results, has_more))

    def text(self, job: dict[str, Any]) -> Iterable[str]:
        """The output of a job that `get` gave, piece by piece."""
        return (lines.text for lines in output.read_all(self._database, job["id"], 0, job["lines"]))

    def _count(self, connection: sa.Connection, user: Identity) -> int:
        owner = "" if rights.sees_all(user) else user.owner
        count, until = self._counts.get(owner, (0, 0.0))
        if count < _COUNTED_EACH_TIME or until < time.monotonic():
            query = _COUNT_OWN if owner else _COUNT
            count = connection.execute(query, {"viewer": owner}).scalar_one()
            self._counts[owner] = (count, time.monotonic() + _COUNT_SECONDS)
        return count

    def _waiting_for(self, job: Job) -> str:
        if job.status != "queued":
            return ""
        if job.slot == "waiting":
            return "It waits for an earlier job of this form to end."
        if self._nodes.serves(job.queue):
            return "It waits for a free worker."
        if job.runner and job.job_type == "ansible":
            return f"It waits for the runner '{job.runner}', which no process serves now."
        return "It waits for a worker, and none is running."


def _found(connection: sa.Connection, query: sa.Select[Any], job_id: int) -> Job:
    if (job := connection.execute(query, {"job": job_id}).first()) is None:
        raise no_such_job(job_id)
    return job


def _require_visible(user: Identity, job: Job) -> None:
    if not rights.may_see(user, job):
        raise no_such_job(job.id)
