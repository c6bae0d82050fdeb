"""Keeps jobs from being stuck: takes over from dead nodes, and makes missing workflows again."""

import logging
import time
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from playforms.jobs.flow import Flow
from playforms.jobs.ledger import Ledger
from playforms.jobs.nodes import Nodes
from playforms.jobs.tables import jobs

log = logging.getLogger(__name__)

_CHECKED_AT_ONCE = 500


class Upkeep:
    def __init__(self, ledger: Ledger, flow: Flow, nodes: Nodes, timeout_seconds: float) -> None:
        self._ledger, self._flow, self._nodes, self._timeout = ledger, flow, nodes, timeout_seconds
        self.state = "serving"
        self.facts: Callable[[], dict[str, Any]] = dict
        self._unbroken_since = self._last_beat = time.monotonic()

    def beat(self) -> None:
        self._nodes.beat(self.state, self.facts())
        if time.monotonic() - self._last_beat > 2 * self._nodes.beat_seconds:
            self._unbroken_since = time.monotonic()
        self._last_beat = time.monotonic()

    def look_after_others(self) -> None:
        if self.state != "serving":
            return
        # After an outage of the database every node seems silent, so each gets time to speak.
        is_in_touch = time.monotonic() - self._last_beat < 2 * self._nodes.beat_seconds
        may_judge = is_in_touch and self._last_beat - self._unbroken_since > self._timeout / 2
        running = sa.select(jobs.c.id, jobs.c.node, jobs.c.awx_url).filter_by(status="running")
        with self._ledger.database.read() as connection:
            claimed = connection.execute(running.where(jobs.c.node.is_not(None))).all()
        states = {node["id"]: node["state"] for node in self._nodes.all(fresh=True)}
        for job in claimed:
            state = states.get(job.node, "silent")
            if (state == "silent" and may_judge) or (state == "stopped" and job.awx_url):
                self._take_over(job.id, job.node)
        for node_id, state in states.items():
            if state == "stopped" or (state == "silent" and may_judge):
                self._ledger.engine.take_over_from(node_id)
                self._nodes.forget(node_id)
        self.requeue()

    def requeue(self) -> None:
        """A queued job needs a workflow, which a restore or a stopping node may have lost it."""
        unclaimed = sa.select(jobs.c.id, jobs.c.workflow).where(
            jobs.c.status.in_(("queued", "running")),
            jobs.c.queue.is_not(None),
            jobs.c.node.is_(None),
        )
        with self._ledger.database.read() as connection:
            waiting = connection.execute(
                unclaimed.order_by(jobs.c.id).limit(_CHECKED_AT_ONCE)
            ).all()
        alive = self._ledger.engine.unended([job.workflow for job in waiting]) if waiting else set()
        for job_id, workflow in (job for job in waiting if job.workflow not in alive):
            with self._ledger.change() as change:
                still = unclaimed.add_columns(jobs.c.queue).filter_by(id=job_id, workflow=workflow)
                if job := change.connection.execute(still).first():
                    self._flow.enqueue(change, job_id, job.queue)

    def _take_over(self, job_id: int, node_id: str) -> None:
        with self._ledger.change() as change:
            job = change.job(job_id)
            if (job.status, job.node) != ("running", node_id):
                return
            log.warning("Job %d is taken over from a process that is gone", job_id)
            if job.awx_url:
                change.update(job_id, node=None, claim=None)
                self._flow.enqueue(change, job_id, job.queue)
            else:
                cause = f"the process that ran it has been silent for {self._timeout:g} s"
                self._flow.end(
                    change, job_id, "abandoned", f"[ERROR]: The run was interrupted: {cause}"
                )
