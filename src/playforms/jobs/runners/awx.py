"""Runs a job on AWX, and tracks it. Any process can carry on with that, by the job's address."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from playforms.db.database import DatabaseFault
from playforms.errors import NotFound, PlayformsError, Unavailable
from playforms.forms.masking import masked as masked_by_key
from playforms.integrations.credentials import Credentials
from playforms.jobs.ledger import patiently
from playforms.jobs.plan import Plan
from playforms.jobs.planning import require_usable
from playforms.jobs.runners import awx_launch
from playforms.jobs.runners.awx_client import Awx
from playforms.jobs.runners.claim import Claim, Ending
from playforms.jobs.runners.logins import Logins
from playforms.jobs.runners.supervisor import masked, spellings
from playforms.jobs.settings import JobSettings
from playforms.resources.kinds.runner import Runner
from playforms.resources.store import Store

_POLL_SECONDS = 1
_POLLS_FOR_LATE_EVENTS = 60
_STATUSES = {"successful": "success", "canceled": "aborted"}
_OUTCOMES = {f"runner_on_{word}": word for word in ("ok", "failed", "skipped", "unreachable")}
_COLOURS = re.compile(r"\x1b\[[0-9;]*[mK]")


class AwxRunner:
    def __init__(
        self, own: JobSettings, store: Store, credentials: Credentials, mask: re.Pattern[str]
    ) -> None:
        self._own, self._store, self._credentials, self._mask = own, store, credentials, mask

    def connect(self, runner: Runner) -> Awx:
        return Awx(runner, self._credentials, self._own.awx_api_prefix)

    def run(self, claim: Claim, plan: Plan, *, may_launch: bool) -> Ending:
        run = plan.runs[0]

        def connect() -> Awx:
            return self.connect(self._store.get(Runner, run.runner).record)

        logins = patiently(lambda: Logins(self._credentials, plan))
        tracker = _Tracker(claim, connect, spellings(logins.secrets), self._mask)
        if not (url := claim.job.awx_url):
            if not may_launch:
                cause = "The server stopped while it launched this job; look in AWX whether it ran"
                return Ending("abandoned", f"[ERROR]: {cause}")
            require_usable(patiently(lambda: self._store.get(Runner, run.runner)).record, "awx")
            extravars = run.extravars | logins.extravars | {"__jobid__": claim.id}
            try:
                url = self._launch(claim, patiently(connect), plan, extravars)
            except PlayformsError as error:
                return Ending("failed", f"[ERROR]: {masked(str(error), tracker.hidden)}")
        return tracker.track(url, self._own.awx_outage_limit, self._own.job_output_max_mb * 2**20)

    def _launch(self, claim: Claim, awx: Awx, plan: Plan, extravars: dict[str, Any]) -> str:
        link, body = awx_launch.prepare(awx, plan.runs[0], extravars)
        job = awx.parsed(awx.send("POST", link, body))
        kind = "workflow_jobs" if "workflow_job" in job else "jobs"
        url = str(job.get("url") or f"{awx.prefix}/{kind}/{job['id']}/")
        lines = [f"ok: [Launched job {job['id']} on {awx.name}]"]
        ignored = job.get("ignored_fields") or {}
        if asked := [key for key in ignored if ignored[key] not in (False, [], "run")]:
            lines.append(f"[WARNING]: The template does not prompt for: {', '.join(asked)}")
        claim.store("".join(f"{line}\n" for line in lines), awx_id=job["id"], awx_url=url)
        return url


class _Tracker:
    def __init__(
        self, claim: Claim, connect: Callable[[], Awx], hidden: list[str], mask: re.Pattern[str]
    ) -> None:
        self._claim, self._connect, self.hidden, self._mask = claim, connect, hidden, mask
        self._is_cancelled, self._late_polls, self._room = False, 0, 0
        self._task_numbers: dict[str, int] = {}

    def track(self, url: str, outage_limit: float, most_bytes: int) -> Ending:
        self._room, silent_since = most_bytes - (self._claim.job.output_size or 0), None
        while True:
            try:
                if ending := self._poll(self._connect(), url):
                    return ending
                if silent_since:
                    self._claim.store("ok: [AWX answers again]\n")
                silent_since = None
            except DatabaseFault:
                pass
            except PlayformsError as error:
                if silent_since is None:
                    silent_since = time.monotonic()
                    self._claim.store(f"[WARNING]: {error}; the job is still tracked\n")
                # A job that AWX no longer knows will not come back; a restarting proxy will.
                limit = outage_limit if not isinstance(error, NotFound) else min(outage_limit, 300)
                if time.monotonic() - silent_since > limit:
                    return Ending(
                        "abandoned", f"[ERROR]: The job can no longer be tracked: {error}"
                    )
            time.sleep(_POLL_SECONDS)

    def _poll(self, awx: Awx, url: str) -> Ending | None:
        if self._claim.aborted_by() and not self._is_cancelled:
            try:
                awx.send("POST", f"{url.rstrip('/')}/cancel/")
            except Unavailable:
                raise
            except PlayformsError as error:
                self._claim.store(f"[WARNING]: AWX did not cancel the job: {error}\n")
            self._is_cancelled = True
        job = awx.get(url)
        related = job.get("related") or {}
        self._late_polls += bool(job.get("finished"))
        is_complete = job.get("event_processing_finished", True)
        is_over = bool(job.get("finished")) and (
            is_complete or self._late_polls > _POLLS_FOR_LATE_EVENTS
        )
        if link := related.get("job_events"):
            self._read_events(awx, link, is_over=is_over)
        elif link := related.get("stdout"):
            self._read_text(awx.send("GET", f"{link}?format=txt").text, is_over=is_over)
        if not is_over:
            return None
        nodes = (
            each.get("summary_fields", {}).get("job")
            for each in awx.each(related.get("workflow_nodes"))
        )
        said = [f"{node['status']}: [{node['name']}]" for node in nodes if node]
        said += [each for key in ("job_explanation", "result_traceback") if (each := job.get(key))]
        artifacts = masked_by_key(self._without_secrets(job.get("artifacts") or {}), self._mask)
        self._claim.store(
            self._text("".join(f"{line}\n" for line in said)), awx_artifacts=artifacts
        )
        status = _STATUSES.get(job["status"], "failed")
        tone = {"success": "ok", "aborted": "[WARNING]", "failed": "[ERROR]"}[status]
        return Ending(status, f"{tone}: [AWX job {job['id']} ended] with status ({job['status']})")

    def _read_events(self, awx: Awx, link: str, *, is_over: bool) -> None:
        """AWX stores events out of order, so a gap is waited for until the job is over."""
        while True:
            reached = self._claim.read_events
            query = f"counter__gt={reached}&order_by=counter&page_size=200&no_truncate=true"
            page, texts, results = awx.get(f"{link}?{query}"), [], []
            for event in page.get("results", ()):
                if event["counter"] <= reached or (event["counter"] > reached + 1 and not is_over):
                    break
                reached = event["counter"]
                texts += [f"{event['stdout']}\n"] if event.get("stdout") else []
                results += [self._result(event)] if event.get("event") in _OUTCOMES else []
            if reached == self._claim.read_events:
                return
            self._claim.store(self._text("".join(texts)), results, read_events=reached)

    def _read_text(self, whole: str, *, is_over: bool) -> None:
        end = len(whole) if is_over else whole.rfind("\n") + 1
        if new := whole[self._claim.read_output : end]:
            self._claim.store(self._text(new.removesuffix("\n") + "\n"), read_output=end)

    def _text(self, printed: str) -> str:
        text = masked(_COLOURS.sub("", printed).replace("\r\n", "\n"), self.hidden)
        had_room, self._room = self._room > 0, self._room - len(text)
        if not had_room:
            return text[text.rfind("PLAY RECAP") :] if "PLAY RECAP" in text else ""
        return text + "[WARNING]: The rest is only in AWX (JOB_OUTPUT_MAX_MB)\n" * (self._room <= 0)

    def _result(self, event: dict[str, Any]) -> dict[str, Any]:
        data, status = event.get("event_data") or {}, _OUTCOMES[event["event"]]
        if status == "ok" and event.get("changed"):
            status = "changed"
        elif status == "failed" and data.get("ignore_errors"):
            status = "ignored"
        start = datetime.now(UTC)
        with suppress(KeyError, TypeError, ValueError):
            start = datetime.fromisoformat(data["start"]).replace(tzinfo=UTC)
        is_bad = status in ("failed", "ignored", "unreachable")
        texts = {
            "play": event.get("play"),
            "task": event.get("task"),
            "action": data.get("task_action"),
            "host": event.get("host_name") or data.get("host"),
            "message": (data.get("res") or {}).get("msg") if is_bad else "",
        }
        task = data.get("task_uuid") or event.get("task") or ""
        return {key: masked(str(text or ""), self.hidden) for key, text in texts.items()} | {
            "order": event["counter"],
            "task_number": self._task_numbers.setdefault(task, event["counter"]),
            "status": status,
            "start": start,
            "seconds": data.get("duration") or 0,
        }

    def _without_secrets(self, data: Any) -> Any:
        if isinstance(data, dict):
            return {key: self._without_secrets(each) for key, each in data.items()}
        if isinstance(data, list):
            return [self._without_secrets(each) for each in data]
        return masked(data, self.hidden) if isinstance(data, str) else data
