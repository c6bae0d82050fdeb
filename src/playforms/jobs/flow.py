"""Every move of a job from one status to the next. Each is one transaction with all that follows.

launched ─▶ approve ─▶ queued ─▶ running ─▶ an end
               ▲                    │ (a step with an approval)
               └────────────────────┘
"""

import logging
from typing import Any

import sqlalchemy as sa

from playforms.crypto import Cipher
from playforms.db.tables import iso, now
from playforms.jobs import approvals
from playforms.jobs.ledger import Change, Job
from playforms.jobs.notifying import Notifier
from playforms.jobs.plan import Plan, Run
from playforms.jobs.signals import ABORTS
from playforms.jobs.tables import ACTIVE, jobs

log = logging.getLogger(__name__)

_INHERITED = ("form", "user", "user_type", "owner", "approvers", "abortable")


def heading(text: str) -> str:
    return f"{text} ".ljust(76, "*") + "***"


class Flow:
    def __init__(self, cipher: Cipher, notifier: Notifier) -> None:
        self._cipher, self._notifier = cipher, notifier

    def begin(self, change: Change, job: Job, approval: dict[str, Any] | None) -> None:
        if approval:
            self._ask_approval(change, job, approval, None)
        else:
            self._admit(change, job)

    def decide(self, change: Change, job: Job, user: str, *, is_approved: bool) -> None:
        verb = "approved" if is_approved else "rejected"
        decision = {"decision": verb, "user": user, "step": job.step, "at": iso(now())}
        change.update(job.id, decisions=[*(job.decisions or ()), decision])
        self._notifier.event(change, job, "approve" if is_approved else "reject", user)
        if not is_approved:
            return self.end(change, job.id, "rejected", f"changed: [rejected by {user}]")
        change.say(job.id, f"changed: [approved by {user}]")
        if job.step is None:
            return self._admit(change, job)
        steps = [s | {"status": "approved"} if s["status"] == "approve" else s for s in job.steps]
        change.update(job.id, steps=steps, status="running")
        return self._advance(change, job.id)

    def abort(self, change: Change, job: Job, user: str) -> None:
        """What has not started ends now. What runs is ended by the process that follows it."""
        change.update(job.id, abort_requested=True, aborted_by=user, status=job.status)
        change.topics.add(ABORTS)
        active = jobs.select().where(jobs.c.parent_id == job.id, jobs.c.status.in_(ACTIVE))
        if child := change.connection.execute(active).first():
            self.abort(change, child, user)
        elif job.status != "running":
            self.end(change, job.id, "aborted", f"[WARNING]: Aborted by {user}")

    def end(self, change: Change, job_id: int, status: str, *lines: str) -> None:
        job = change.job(job_id)
        if job.status not in ACTIVE:
            return
        change.say(job_id, *lines)
        steps = job.steps and [
            step | {"status": "skipped"} if not step["job_id"] else step for step in job.steps
        ]
        change.update(job_id, status=status, end=now(), launch="", slot=None, steps=steps)
        log.info("Job %d ended: %s", job_id, status)
        self._notifier.status(change, job, status)
        if job.parent_id:
            self.show_on_parent(change, job, status)
            self._advance(change, job.parent_id)
        if job.slot == "held":
            waiting = jobs.select().where(jobs.c.slot == "waiting", jobs.c.form == job.form)
            if successor := change.connection.execute(waiting.order_by(jobs.c.id).limit(1)).first():
                self._admit(change, successor)

    def show_on_parent(self, change: Change, job: Job, status: str) -> None:
        parent = change.job(job.parent_id)
        steps = [s | {"status": status} if s["job_id"] == job.id else s for s in parent.steps]
        change.update(parent.id, steps=steps)

    def enqueue(self, change: Change, job_id: int, queue: str) -> None:
        change.update(job_id, queue=queue, workflow=change.enqueue(queue, job_id))

    def _ask_approval(
        self, change: Change, job: Job, approval: dict[str, Any], step: str | None
    ) -> None:
        listed = approvals.approvers(approval)
        change.update(job.id, status="approve", approval=approval, approvers=listed, step=step)
        change.say(job.id, heading(f"APPROVE [{step or job.form}]"))
        self._notifier.approval(change, job, approval)

    def _admit(self, change: Change, job: Job) -> None:
        """Past the form's limit on jobs at once."""
        if job.form_limit:
            held = sa.select(sa.func.count()).where(jobs.c.slot == "held", jobs.c.form == job.form)
            is_free = change.connection.execute(held).scalar_one() < job.form_limit
            change.update(job.id, status="queued", slot="held" if is_free else "waiting")
            if not is_free:
                return
        if job.job_type == "multistep":
            change.update(job.id, status="running")
            self._advance(change, job.id)
        else:
            self._dispatch(change, job, self._plan(change.job(job.id)).runs[0])

    def _dispatch(self, change: Change, job: Job, run: Run) -> None:
        if job.status != "queued":
            change.update(job.id, status="queued")
        if run.problem:
            self.end(change, job.id, "failed", f"[ERROR]: {run.problem}")
        else:
            self.enqueue(change, job.id, run.queue)

    def _advance(self, change: Change, parent_id: int) -> None:
        """Start the next step that is due, or else end the job."""
        parent = change.job(parent_id)
        if parent.status not in ACTIVE:
            return None
        plan, steps = self._plan(parent), [dict(step) for step in parent.steps]
        is_aborted = parent.abort_requested or any(s["status"] == "aborted" for s in steps)
        failures = [
            run
            for run, s in zip(plan.runs, steps, strict=True)
            if s["job_id"] and s["status"] != "success"
        ]
        is_stopped = any(not run.continues for run in failures)
        for index, (run, step) in enumerate(zip(plan.runs, steps, strict=True)):
            if step["status"] not in ("pending", "approved"):
                continue
            if is_aborted or not run.is_wanted or (is_stopped and not run.always):
                step["status"] = "skipped"
            elif run.approval and step["status"] == "pending":
                step["status"] = "approve"
                change.update(parent_id, steps=steps)
                return self._ask_approval(change, parent, run.approval, run.name)
            else:
                child = self._child(change, parent, plan.of_step(index))
                step |= {"status": "queued", "job_id": child.id}
                change.update(parent_id, steps=steps, step=run.name)
                change.say(parent_id, heading(f"STEP [{run.name}]"), f"ok: [job {child.id}]")
                self._notifier.event(change, child, "launch", parent.user)
                return self._dispatch(change, child, run)
        change.update(parent_id, steps=steps)
        recap = (f"{step['status']}: [{step['name']}]" for step in steps)
        endings = {"aborted": is_aborted, "failed": is_stopped, "warning": bool(failures)}
        status = next((name for name, holds in endings.items() if holds), "success")
        return self.end(change, parent_id, status, heading("MULTISTEP RECAP"), *recap)

    def _child(self, change: Change, parent: Job, plan: Plan) -> Job:
        run = plan.runs[0]
        return change.insert(
            **{name: getattr(parent, name) for name in _INHERITED},
            parent_id=parent.id,
            target=run.name,
            job_type=run.type,
            runner=run.runner,
            status="queued",
            start=now(),
            extravars=run.masked_extravars,
            credentials=run.credentials,
            notifications=run.notifications,
            launch=plan.seal(self._cipher),
        )

    def _plan(self, job: Job) -> Plan:
        return Plan.unseal(self._cipher, job.launch)
