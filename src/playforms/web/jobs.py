"""What the form, job and schedule pages share."""

import json
from collections.abc import Mapping
from typing import Any

from playforms.api.access import Call
from playforms.errors import Invalid
from playforms.jobs.tables import ENDED


def job_values(call: Call, job_id: int) -> dict[str, Any]:
    """For `job/panel.html`."""
    jobs = call.instance.jobs
    job = jobs.records.get(call.user, job_id)
    form = call.instance.forms.site().forms.get(job["form"])
    return {
        "job": job,
        "has_ended": job["status"] in ENDED,
        "may_open_form": form is not None and call.user.has_any(form.roles),
        "shown_step": _step_to_show(job.get("steps") or []),
        "extravars": _indented(job.get("extravars")),
        "artifacts": _indented(job.get("awx_artifacts")),
        "folded": jobs.settings.regex_filter_job_output,
    }


def timing(entries: Mapping[str, Any]) -> dict[str, Any]:
    """A schedule's name and times, from the controls of `schedules/when.html`."""
    name, zone, at, cron = (
        str(entries.get(key, "")).strip() for key in ("name", "timezone", "run_at", "cron")
    )
    once = entries.get("repeat") != "yes"
    times = {"run_at": at or None, "cron": ""} if once else {"run_at": None, "cron": cron}
    return {"name": name, "timezone": zone, "one_time_run": once, **times}


def whole_number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise Invalid("Not a whole number", text[:50])
    return int(text)


def _step_to_show(steps: list[dict[str, Any]]) -> int | None:
    """The job of the step that runs, or else of the first that failed, or else of the last."""
    started = [step for step in steps if step["job_id"]]
    running = [step for step in started if step["status"] not in ENDED]
    failed = [step for step in started if step["status"] != "success"]
    return next((step["job_id"] for step in running + failed + started[-1:]), None)


def _indented(values: object) -> str:
    return json.dumps(values, indent=2, ensure_ascii=False) if values else ""
