"""What can be done with a filled-in form, and where earlier answers come from."""

import json
from datetime import timedelta
from typing import Any

from playforms.api.access import Call
from playforms.db.tables import now
from playforms.errors import BadRequest, Invalid, PlayformsError
from playforms.forms.definition import Form
from playforms.forms.drafts import DraftExpired
from playforms.forms.view import Evaluation
from playforms.jobs.launching import Request
from playforms.web.errors import explain
from playforms.web.form.messages import Step
from playforms.web.jobs import job_values, timing, whole_number
from playforms.web.render import text, translator

_LONGEST_DAYS = 3650


def stored_for(call: Call, form: Form) -> list[dict[str, Any]]:
    if not call.user.may("allowStoredJobs"):
        return []
    return call.instance.jobs.stored.all(call.user, form.name)


def earlier_answers(call: Call, form: Form) -> dict[str, Any] | None:
    """Those of the job, or the stored ones, that the address names."""
    query, jobs = call.request.query_params, call.instance.jobs
    if "prefillJobId" in query:
        name, answers = jobs.actions.answers(call.user, whole_number(query["prefillJobId"]))
    elif "storedJobId" in query:
        stored = jobs.stored.get(call.user, whole_number(query["storedJobId"]))
        name, answers = stored["form_name"], json.loads(stored["form_data"])
    else:
        return None
    if name != form.name:
        raise BadRequest("These answers belong to another form", name)
    return answers


def carry_out(call: Call, evaluation: Evaluation, step: Step) -> dict[str, Any]:
    """What to add to the reply. A refusal is part of it, so that the step's answers still show."""
    if step.command == "check":
        return {"dialog": "schedule"}
    outcome = {"launch": _launch, "store": _store, "schedule": _schedule}[step.command]
    try:
        return outcome(call, evaluation, step.details)
    except DraftExpired:
        raise
    except PlayformsError as error:
        return {"problem": explain(call, error)}


def _launch(call: Call, evaluation: Evaluation, details: dict[str, str]) -> dict[str, Any]:
    forms, jobs = call.instance.forms, call.instance.jobs
    submission = forms.submit(evaluation.form, call.user, {}, draft=evaluation.draft)
    verbose, key = bool(details.get("verbose")), details.get("key", "")
    request = Request(call.user, call.ip, verbose, idempotency_key=key)
    job_id = jobs.launcher.launch(evaluation.form, submission, request)
    panel = text(call, "job/panel.html", **job_values(call, job_id), is_inset=True)
    return {"job": job_id, "panel": panel}


def _store(call: Call, evaluation: Evaluation, details: dict[str, str]) -> dict[str, Any]:
    _, form = translator(call), evaluation.form
    days = whole_number(details.get("days") or "0")
    if days > _LONGEST_DAYS:
        raise Invalid(f"Answers are kept for at most {_LONGEST_DAYS} days, or without a limit")
    record = {
        "name": details.get("name", "").strip(),
        "description": details.get("description", ""),
        "form_name": form.name,
        "form_data": evaluation.answers,
        "expires_at": (now() + timedelta(days=days)).isoformat() if days else None,
    }
    call.instance.jobs.stored.create(call.user, record)
    menu = text(call, "form/stored.html", form=form, stored=stored_for(call, form))
    return {"notice": _("The answers are stored."), "stored": menu}


def _schedule(call: Call, evaluation: Evaluation, details: dict[str, str]) -> dict[str, Any]:
    _ = translator(call)
    record = timing(details) | {"form": evaluation.form.name, "draft": evaluation.draft}
    call.instance.jobs.schedules.create(call.user, record, call.ip)
    return {"notice": _("Scheduled. It is listed under Schedules.")}
