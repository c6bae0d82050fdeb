"""What users do to jobs, and the clearing of old ones."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from playforms.auth.roles import Identity, Principal, resolve
from playforms.crypto import Cipher
from playforms.db.tables import now
from playforms.errors import Conflict, NotFound
from playforms.forms.service import Forms
from playforms.forms.submission import Submission
from playforms.jobs import rights
from playforms.jobs.flow import Flow
from playforms.jobs.launching import Launcher, Request
from playforms.jobs.ledger import Change, Job, Ledger, no_such_job
from playforms.jobs.notifying import Notifier
from playforms.jobs.signals import STATUSES
from playforms.jobs.tables import ENDED, jobs
from playforms.resources import audit

_PURGED_AT_ONCE = 100


class Actions:
    def __init__(
        self,
        ledger: Ledger,
        cipher: Cipher,
        forms: Forms,
        flow: Flow,
        launcher: Launcher,
        notifier: Notifier,
    ) -> None:
        self._ledger, self._cipher, self._forms = ledger, cipher, forms
        self._flow, self._launcher, self._notifier = flow, launcher, notifier

    def act(self, action: str, user: Identity, job_id: int, ip: str | None) -> None:
        """Abort, approve, reject or delete."""
        plan = self._plan_of_imported(user, job_id) if action == "approve" else None
        with self._ledger.change() as change:
            job = change.job(job_id)
            self._require(action, user, job, with_form=False)
            audit.record(
                change.connection, user.actor(ip), f"job.{action}", job.form, {"job": job_id}
            )
            if action == "abort":
                self._flow.abort(change, job, user.username)
            elif action == "delete":
                self._flow.end(change, job_id, "rejected")  # frees its place, if it held one
                self._notifier.event(change, job, "delete", user.username)
                self._delete(change, [job])
            else:
                if plan:
                    change.update(job_id, **plan)
                job = change.job(job_id)
                self._flow.decide(change, job, user.username, is_approved=action == "approve")

    def relaunch(self, job_id: int, request: Request, changed: dict[str, Any] | None = None) -> int:
        """With the same extravars; or with `changed` answers, evaluated afresh."""
        job, user = self._allowed_to_relaunch(request.user, job_id), request.user
        form = self._forms.site().open(job.form, user)
        if changed is None:
            submission = Submission.unseal(self._cipher, job.submission)
        else:
            submission = self._forms.submit(form, user, (job.raw_form_data or {}) | changed)
        return self._launcher.launch(form, submission, replace(request, event="relaunch"))

    def answers(self, user: Identity, job_id: int) -> tuple[str, dict[str, Any]]:
        """The job's form, and what it was filled in with."""
        job = self._allowed_to_relaunch(user, job_id, once_ended=False)
        if job.raw_form_data is None:
            raise NotFound(f"Job {job_id} has no stored answers")
        return job.form, job.raw_form_data

    def purge(self, days: int) -> None:
        is_old = (jobs.c.end < now() - timedelta(days=days)) & jobs.c.status.in_(ENDED)
        old = sa.select(jobs.c.id, jobs.c.upload_ids).where(is_old, jobs.c.parent_id.is_(None))
        while days:
            with self._ledger.change() as change:
                if not (found := change.connection.execute(old.limit(_PURGED_AT_ONCE)).all()):
                    return
                self._delete(change, found)

    def _delete(self, change: Change, found: Sequence[sa.Row[Any, Any]] | list[Job]) -> None:
        ids = [job.id for job in found]
        change.connection.execute(
            jobs.delete().where(jobs.c.id.in_(ids) | jobs.c.parent_id.in_(ids))
        )
        change.topics |= {STATUSES, *map(str, ids)}
        for job in found:
            self._forms.uploads.release(change.connection, job.upload_ids or ())

    def _read(self, job_id: int) -> Job:
        with self._ledger.database.read() as connection:
            job = connection.execute(jobs.select().where(jobs.c.id == job_id)).first()
        if job is None:
            raise no_such_job(job_id)
        return job

    def _allowed_to_relaunch(self, user: Identity, job_id: int, *, once_ended: bool = True) -> Job:
        job = self._read(job_id)
        try:
            self._require("relaunch", user, job, with_form=True)
        except Conflict:
            if once_ended:
                raise
        return job

    def _require(self, action: str, user: Identity, job: Job, *, with_form: bool) -> None:
        if not rights.may_see(user, job):
            raise no_such_job(job.id)
        form = self._forms.site().forms.get(job.form) if with_form else None
        if refusal := rights.refusal(action, user, job, form):
            raise refusal

    def _plan_of_imported(self, user: Identity, job_id: int) -> dict[str, Any] | None:
        """A job that came from AnsibleForms has no plan. It runs as its form says now."""
        job = self._read(job_id)
        if job.launch or job.status != "approve":
            return None
        self._require("approve", user, job, with_form=False)
        if (form := self._forms.site().forms.get(job.form)) is None:
            raise Conflict(f"The form '{job.form}' does not load, so its job cannot run")
        launcher = resolve(Principal(job.user, job.user_type), [])
        request = Request(replace(launcher, allowed=user.allowed), event="approve")
        plan, _ = self._launcher.plan(
            form, Submission.unseal(self._cipher, job.submission), request
        )
        return {"launch": plan.seal(self._cipher), **plan.columns(form)}
