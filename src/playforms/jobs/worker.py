"""Claims queued runs and sees them to their end. A run is started by one claim, once."""

import logging
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from playforms.crypto import Cipher
from playforms.db.tables import now
from playforms.errors import NotFound, PlayformsError
from playforms.jobs.flow import Flow
from playforms.jobs.ledger import Job, Ledger, patiently
from playforms.jobs.nodes import Nodes
from playforms.jobs.plan import AWX_QUEUE, Plan
from playforms.jobs.runners.awx import AwxRunner
from playforms.jobs.runners.claim import Claim, Ending, Lost
from playforms.jobs.runners.playbook import PlaybookRunner
from playforms.jobs.runners.spool import Spool
from playforms.jobs.tables import jobs

log = logging.getLogger(__name__)


class Worker:
    def __init__(
        self,
        ledger: Ledger,
        cipher: Cipher,
        flow: Flow,
        nodes: Nodes,
        runners: tuple[PlaybookRunner, AwxRunner],
        folder: Path,
        capacity: int,
    ) -> None:
        self._ledger, self._cipher, self._flow, self._nodes = ledger, cipher, flow, nodes
        self._playbooks, self._awx = runners
        self._folder, self._capacity = folder, capacity
        self._room = threading.Condition()
        # The playbooks that run here.
        self._busy = 0
        self.is_draining = False

    def attach(self) -> None:
        """To what this node ran before it was restarted."""
        spools = {each.name: each for each in self._own_folder.glob("*-*")}
        ids = [int(name.partition("-")[0]) for name in spools]
        mine = jobs.select().where(jobs.c.node == self._nodes.own_id)
        with self._ledger.database.read() as connection:
            found = connection.execute(mine.where(jobs.c.status == "running")).all()
            given_up = mine.where(jobs.c.id.in_(ids), jobs.c.status == "abandoned")
            found = [*found, *connection.execute(given_up)]
        for job in found:
            spools.pop(self._spool(job).folder.name, None)
            self._busy += job.queue != AWX_QUEUE
            threading.Thread(
                target=self._resume, args=[job], name=f"job {job.id}", daemon=True
            ).start()
        for folder in spools.values():
            Spool(folder).remove()

    def run(self, job_id: int) -> None:
        """The step of a job's workflow. It may be replayed, here or elsewhere, at any time."""
        token = secrets.token_hex(8)
        queue = patiently(lambda: self._queue_of(job_id))
        if queue is None:
            return
        with self._place(is_needed=queue != AWX_QUEUE):
            # A job that is left unclaimed is queued again by `Upkeep`.
            if not self.is_draining and (job := patiently(lambda: self._claim(job_id, token))):
                self._see_through(job, is_fresh=True)

    def drain(self, seconds: float) -> int:
        """Wait for the playbooks that run here. Returns how many still do."""
        deadline = time.monotonic() + seconds
        with self._room:
            self.is_draining = True
            self._room.notify_all()
            self._room.wait_for(lambda: not self._busy, deadline - time.monotonic())
            return self._busy

    @property
    def _own_folder(self) -> Path:
        return self._folder / self._nodes.own_id

    def _spool(self, job: Job) -> Spool:
        return Spool(self._own_folder / f"{job.id}-{job.claim}")

    @contextmanager
    def _place(self, *, is_needed: bool, is_taken: bool = False) -> Iterator[None]:
        """DBOS limits each queue; this limits them together, and counts what was attached to."""
        if is_needed and not is_taken:
            with self._room:
                self._room.wait_for(lambda: self._busy < self._capacity or self.is_draining)
                self._busy += 1
        try:
            yield
        finally:
            with self._room:
                self._busy -= is_needed
                self._room.notify_all()

    def _queue_of(self, job_id: int) -> str | None:
        with self._ledger.database.read() as connection:
            unclaimed = (
                jobs.select().with_only_columns(jobs.c.queue).filter_by(id=job_id, node=None)
            )
            return next(iter(connection.scalars(unclaimed)), None)

    def _claim(self, job_id: int, token: str) -> Job | None:
        with suppress(NotFound), self._ledger.change() as change:
            job = change.job(job_id)
            # A running job without a node is an AWX job that a dead one tracked.
            if job.node is None and job.status in ("queued", "running"):
                change.update(job_id, status="running", node=self._nodes.own_id, claim=token)
                if job.parent_id:
                    self._flow.show_on_parent(change, job, "running")
                job = change.job(job_id)
            return job if job.claim == token else None
        return None

    def _resume(self, job: Job) -> None:
        with self._place(is_needed=job.queue != AWX_QUEUE, is_taken=True):
            self._see_through(job, is_fresh=False)

    def _see_through(self, job: Job, *, is_fresh: bool) -> None:
        claim, spool = Claim(self._ledger, job), self._spool(job)
        try:
            with claim.watching():
                plan = Plan.unseal(self._cipher, job.launch) if job.launch else None
                if job.queue == AWX_QUEUE and plan:
                    ending = self._awx.run(claim, plan, may_launch=is_fresh)
                else:
                    ending = self._playbooks.run(claim, plan, spool)
        except Lost:
            return spool.remove()
        except (PlayformsError, OSError) as error:
            ending = Ending("failed", f"[ERROR]: {error}")
        except Exception:
            log.exception("Job %d met a fault", job.id)
            spool.end_processes()
            ending = Ending("failed", "[ERROR]: Internal error; the server log has the cause")
        patiently(lambda: self._end(job, ending))
        return spool.remove()

    def _end(self, claimed: Job, ending: Ending) -> None:
        with suppress(NotFound), self._ledger.change() as change:
            if (job := change.job(claimed.id)).claim != claimed.claim:
                return
            if job.status == "abandoned" != ending.status:
                # This node was given up on, and has the real end after all.
                change.say(job.id, ending.line)
                change.update(job.id, status=ending.status, end=now())
            self._flow.end(change, job.id, ending.status, ending.line)
