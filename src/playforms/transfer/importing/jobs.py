"""Jobs with their output, schedules and stored answers."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from playforms.crypto import Cipher
from playforms.forms.definition import Approval
from playforms.forms.masking import masked, masked_out, under_masked_keys
from playforms.forms.site import Site
from playforms.forms.submission import Submission
from playforms.jobs import approvals
from playforms.jobs.output import Writer, storable
from playforms.jobs.runners import supervisor
from playforms.jobs.tables import ENDED, UPDATE_JOB, job_output, jobs, schedules, stored_jobs
from playforms.transfer import rows
from playforms.transfer.importing.report import Report
from playforms.transfer.importing.source import Row, Source

TABLES = ("jobs", "job_output", "schedule", "stored_jobs")

_JOBS_AT_ONCE = 200
_COPIED = (
    "id",
    "form",
    "target",
    "start",
    "user",
    "user_type",
    "job_type",
    "step",
    "parent_id",
    "awx_id",
)


class JobCopier:
    def __init__(
        self, source: Source, cipher: Cipher, site: Site, mask: re.Pattern[str], report: Report
    ) -> None:
        self._source, self._cipher, self._site, self._report = source, cipher, site, report
        self._mask_of: Callable[[str], re.Pattern[str]] = cache(
            lambda form: site.secret_keys(form, mask)
        )
        self._unknown_forms: set[str] = set()
        self._cut_short: list[int] = []

    def copy(self, connection: sa.Connection, progress: rows.Progress) -> None:
        total, last, counts = self._source.count("jobs"), 0, self._report.counts
        page = "SELECT * FROM jobs WHERE id > {} ORDER BY id LIMIT {}"
        while batch := list(self._source.query(page.format(last, _JOBS_AT_ONCE))):
            secrets: dict[int, list[str]] = {}
            connection.execute(jobs.insert(), [self._job(theirs, secrets) for theirs in batch])
            writers = {job_id: Writer(job_id) for job_id in secrets}
            for chunks in rows.batches(self._output(writers, secrets), rows.weight):
                connection.execute(job_output.insert(), chunks)
            connection.execute(UPDATE_JOB, [w.sizes | {"job": job} for job, w in writers.items()])
            last, counts["jobs"] = batch[-1]["id"], counts["jobs"] + len(batch)
            progress("jobs", counts["jobs"], total)
        for table, convert in ((schedules, self._schedule), (stored_jobs, self._stored)):
            if found := [convert(theirs) for theirs in self._source.all(table.name)]:
                connection.execute(table.insert(), found)
            counts[table.name.replace("schedule", "schedules")] = len(found)
        self._advise()

    def _job(self, theirs: Row, secrets: dict[int, list[str]]) -> Row:
        """It can be relaunched, and decided if it waits before its first step."""
        form, status = theirs["form"] or "", theirs["status"]
        names = ("extravars", "credentials", "notifications", "approval", "awx_artifacts")
        data = {name: _record(theirs.get(name)) for name in (*names, "raw_form_data")}
        mask, extravars = self._mask_of(form), data["extravars"]
        if form not in self._site.forms:
            self._unknown_forms.add(form)
        shown, hidden = masked(extravars, mask), sorted(under_masked_keys(extravars, mask))
        secrets[theirs["id"]] = supervisor.spellings(hidden)
        answers = masked_out(
            {k: v for k, v in data["raw_form_data"].items() if k != "__form__"}, mask
        )
        approval = None
        with suppress(ValueError):
            approval = approvals.filled(Approval.model_validate(data["approval"]), shown)
        waits = status == "approve" and approval is not None and not theirs.get("step")
        if not waits and status not in ENDED:
            self._cut_short.append(theirs["id"])
            status = "abandoned"
        own = extravars.get("__credentials__")
        references = (own if isinstance(own, dict) else {}) | data["credentials"]
        submission = Submission(extravars, shown, references, answers, hidden)
        return _texts(theirs, _COPIED) | {
            "status": status,
            "end": None if waits else theirs.get("end") or theirs["start"],
            "owner": storable(f"{theirs.get('user_type')}/{theirs['user']}"),
            "approval": approval,
            "approvers": approval and approvals.approvers(approval),
            "abortable": True,
            "extravars": shown,
            "credentials": references,
            "notifications": data["notifications"],
            "awx_artifacts": masked(data["awx_artifacts"], mask),
            "raw_form_data": answers if theirs.get("raw_form_data") else None,
            "submission": "" if theirs.get("parent_id") else submission.seal(self._cipher),
        }

    def _output(self, writers: dict[int, Writer], secrets: dict[int, list[str]]) -> Iterator[Row]:
        between = f"job_id BETWEEN {min(writers)} AND {max(writers)}"
        found = self._source.query(
            f"SELECT * FROM job_output WHERE {between} ORDER BY job_id, `order`, id"
        )
        for job_id, chunks in groupby(found, lambda chunk: chunk["job_id"]):
            for some in rows.batches(chunks, rows.weight) if job_id in writers else ():
                # Their chunks were shown each on lines of its own.
                text = "".join(
                    f"{(chunk['output'] or '').removesuffix(chr(10))}\n" for chunk in some
                )
                text = supervisor.masked(text.replace("\r\n", "\n"), secrets[job_id])
                self._report.counts["pieces of job output"] += len(some)
                yield from writers[job_id].rows(text, some[0].get("timestamp"))

    def _schedule(self, theirs: Row) -> Row:
        """Once resumed it runs in `LOG_TZ`, with the admin role."""
        copied = ("name", "form", "cron", "run_at", "last_run", "status", "output")
        return _texts(theirs, copied) | {
            "one_time_run": bool(theirs.get("one_time_run")),
            "paused": True,
            "extra_vars": self._cipher.encrypt(theirs.get("extra_vars") or ""),
        }

    def _stored(self, theirs: Row) -> Row:
        copied = ("name", "description", "form_name", "username", "created_at", "expires_at")
        answers = masked_out(_record(theirs["form_data"]), self._mask_of(theirs["form_name"]))
        return _texts(theirs, copied) | {"form_data": json.dumps(answers)}

    def _advise(self) -> None:
        report = self._report
        if self._cut_short:
            cause = "had not ended, or waited between steps, and are now abandoned"
            report.left_behind.append(f"These jobs {cause}: {_some(self._cut_short)}")
        if report.counts["schedules"]:
            report.to_do.append("Schedules are paused. Resume them once AnsibleForms is stopped")
        if self._unknown_forms:
            report.to_do.append(
                f"These forms are not here: {_some(sorted(self._unknown_forms))}. In their jobs,"
                " passwords are masked only under keys that match MASK_EXTRAVARS_REGEX"
            )


def _record(text: Any) -> dict[str, Any]:
    with suppress(RecursionError, TypeError, ValueError):
        # Again as text, to be rid of halves of surrogate pairs.
        data = json.loads(storable(json.dumps(json.loads(text), ensure_ascii=False)))
        return data if isinstance(data, dict) else {}
    return {}


def _texts(theirs: Row, names: tuple[str, ...]) -> Row:
    return {n: storable(v) if isinstance(v := theirs.get(n), str) else v for n in names}


def _some(items: list[Any]) -> str:
    return ", ".join(map(str, items[:20])) + f" and {len(items) - 20} more" * (len(items) > 20)
