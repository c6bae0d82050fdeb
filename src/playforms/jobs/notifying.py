"""Tells people about jobs. A message is queued with the change that causes it, and sent apart."""

from dataclasses import asdict, replace
from html import unescape
from typing import Any

import sqlalchemy as sa

from playforms.db.database import Database
from playforms.errors import PlayformsError, Unavailable
from playforms.integrations.notifications.message import Message
from playforms.integrations.notifications.service import Notifications, Target
from playforms.jobs import output
from playforms.jobs.engine import NOTIFICATION_QUEUE
from playforms.jobs.ledger import Change, Job, patiently
from playforms.jobs.tables import jobs

_LINES_IN_A_MAIL = 500
_EVENTS = {
    "launch": "Launched",
    "relaunch": "Relaunched",
    "delete": "Deleted",
    "approve": "Approved",
    "reject": "Rejected",
}


class Notifier:
    def __init__(self, database: Database, notifications: Notifications) -> None:
        self._database, self._notifications = database, notifications

    def status(self, change: Change, job: Job, status: str) -> None:
        wanted = job.notifications or {}
        # An abandoned job did not do its work, which those who ask for failures want to know.
        names = {"any", status, *(["failed"] if status == "abandoned" else [])}
        if status != "rejected" and names.intersection(wanted.get("onStatus") or ["any"]):
            text = f"Job {job.id} of {job.user} ended: {status}."
            self._queue(change, job, wanted, Message(_title(job, status), text, status=status))

    def event(self, change: Change, job: Job, event: str, user: str) -> None:
        wanted = job.notifications or {}
        if {"any", event}.intersection(wanted.get("onEvent") or ()):
            text = f"{_EVENTS[event]} by {user}."
            self._queue(
                change, job, wanted, Message(_title(job, _EVENTS[event]), text, event=event)
            )

    def approval(self, change: Change, job: Job, approval: dict[str, Any]) -> None:
        wanted = approval | {"recipients": approval.get("notifications", [])}
        if wanted["recipients"] or wanted.get("channels"):
            import nh3

            html = nh3.clean(approval["message"])
            text, title = unescape(nh3.clean(html, tags=set())), approval["title"]
            message = Message(title or _title(job, "approve"), text, html, event="approval")
            self._queue(change, job, wanted, message)

    def deliver(self, note: dict[str, Any], is_last_try: bool) -> bool:
        """Whether that is the end of it."""
        target, message = Target(note["channel"], tuple(note["to"])), Message(**note["message"])
        try:
            tail = self._tail(message.job_id) if message.status else ""
            self._notifications.deliver(target, replace(message, output=tail))
        except PlayformsError as error:
            may_pass = isinstance(error, Unavailable) and not is_last_try
            reason = f"{error}{'; it will be tried again' * may_pass}"
            patiently(lambda: self._notifications.record_failure(target, message, reason))
            return not may_pass
        return True

    def _queue(self, change: Change, job: Job, wanted: dict[str, Any], message: Message) -> None:
        message = replace(message, job_id=job.id, form=job.form, user=job.user)
        listed = (wanted.get("recipients", ()), wanted.get("channels", ()))
        for target in self._notifications.targets(*listed):
            note = {"channel": target.channel, "to": target.recipients, "message": asdict(message)}
            change.enqueue(NOTIFICATION_QUEUE, note)

    def _tail(self, job_id: int | None) -> str:
        with self._database.read() as connection:
            count = connection.scalar(sa.select(jobs.c.output_lines).where(jobs.c.id == job_id))
            if not count or not job_id:
                return ""
            return output.read(connection, job_id, max(0, count - _LINES_IN_A_MAIL), count).text


def _title(job: Job, ending: str) -> str:
    return f"Playforms '{job.target}' [{job.job_type}] ({job.id}) - {ending}"
