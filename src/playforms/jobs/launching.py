"""Makes a job of a submission."""

import hmac
import json
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from playforms.auth.roles import Identity
from playforms.crypto import Cipher
from playforms.db.tables import now
from playforms.errors import Conflict, Invalid
from playforms.forms.definition import Form
from playforms.forms.service import Forms
from playforms.forms.submission import Submission
from playforms.jobs import approvals
from playforms.jobs.flow import Flow
from playforms.jobs.ledger import Ledger
from playforms.jobs.notifying import Notifier
from playforms.jobs.plan import Plan
from playforms.jobs.planning import Planner
from playforms.jobs.tables import jobs
from playforms.resources import audit

_LONGEST_KEY = 200


@dataclass(frozen=True)
class Request:
    """How a launch was asked for."""

    user: Identity
    ip: str | None = None
    verbose: bool = False
    event: str = "launch"
    # A launch with the key of an earlier one gives that job, if `content` is the same too.
    idempotency_key: str = ""
    content: Any = None
    schedule: dict[str, Any] = field(default_factory=dict)


class Launcher:
    def __init__(
        self,
        ledger: Ledger,
        cipher: Cipher,
        forms: Forms,
        planner: Planner,
        flow: Flow,
        notifier: Notifier,
    ) -> None:
        self._ledger, self._cipher, self._forms = ledger, cipher, forms
        self._planner, self._flow, self._notifier = planner, flow, notifier

    def earlier(self, request: Request) -> int | None:
        """The job that this request has launched before."""
        if not request.idempotency_key:
            return None
        with self._ledger.database.read() as connection:
            return self._earlier(connection, request)

    def plan(
        self, form: Form, submission: Submission, request: Request
    ) -> tuple[Plan, dict[str, Any]]:
        """The plan, and the extravars to show."""
        added = self._planner.added(form, request.user, verbose=request.verbose)
        if request.event == "approve":  # an imported job says itself who launched it
            added.pop("ansibleforms_user", None)
        added |= {"schedule": request.schedule} if request.schedule else {}
        repository = self._forms.site().repositories.get(form.name, {}).get("name", "")
        plan = self._planner.plan(form, submission, request.user, added, repository)
        if form.type == "multistep":
            return plan, submission.masked_extravars | added
        return plan, plan.runs[0].masked_extravars

    def launch(self, form: Form, submission: Submission, request: Request) -> int:
        (plan, shown), user = self.plan(form, submission, request), request.user
        row = plan.columns(form) | {
            "form": form.name,
            "target": form.name,
            "status": "queued",
            "start": now(),
            "user": "Schedule Service" if request.schedule else user.username,
            "user_type": "schedule" if request.schedule else user.principal.type,
            "owner": user.owner,
            "schedule_id": request.schedule.get("id"),
            "abortable": form.abortable,
            "form_limit": form.max_concurrent_jobs,
            "notifications": form.notifications and form.notifications.model_dump(by_alias=True),
            "credentials": submission.credentials,
            "extravars": shown,
            "raw_form_data": submission.answers,
            "upload_ids": submission.upload_ids or None,
            "launch": plan.seal(self._cipher),
            "submission": submission.seal(self._cipher),
        }
        if request.idempotency_key:
            row |= {"idempotency_key": _key(request), "request_digest": self._digest(request)}
        with self._ledger.change() as change:
            if request.idempotency_key and (job_id := self._earlier(change.connection, request)):
                return job_id
            job = change.insert(**row)
            self._forms.uploads.keep(change.connection, submission.upload_ids)
            detail = {"job": job.id} | (
                {"schedule": request.schedule["name"]} if request.schedule else {}
            )
            audit.record(
                change.connection, user.actor(request.ip), f"job.{request.event}", form.name, detail
            )
            self._notifier.event(change, job, request.event, user.username)
            self._flow.begin(change, job, approvals.filled(form.approval, shown))
        return int(job.id)

    def _earlier(self, connection: sa.Connection, request: Request) -> int | None:
        query = sa.select(jobs.c.id, jobs.c.request_digest).filter_by(idempotency_key=_key(request))
        if (found := connection.execute(query).first()) is None:
            return None
        if found.request_digest != self._digest(request):
            raise Conflict("This Idempotency-Key was used for another request")
        return int(found.id)

    def _digest(self, request: Request) -> str:
        # Keyed, since the content may hold a password.
        content = json.dumps(request.content, sort_keys=True).encode()
        return hmac.digest(self._cipher.derive("launch requests"), content, "sha256").hex()


def _key(request: Request) -> str:
    if len(request.idempotency_key) > _LONGEST_KEY or not request.idempotency_key.isprintable():
        raise Invalid(f"An Idempotency-Key is at most {_LONGEST_KEY} printable characters")
    owner = "schedule" if request.schedule else request.user.owner
    return f"{owner}\n{request.idempotency_key}"
