from typing import Annotated, Any, Literal

import orjson
from fastapi import Header, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import AliasChoices, BaseModel, Field

from playforms.api import job_output
from playforms.api.access import SignedIn
from playforms.api.envelopes import Body, Id, Json, Text, listing
from playforms.api.routers import api_router
from playforms.errors import Conflict, Invalid
from playforms.jobs.launching import Request
from playforms.jobs.listing import JobFilter

router = api_router(tags=["Jobs"])

_SENT_AT_ONCE = 2**21
_DONE = {
    "abort": "Job abort requested",
    "approve": "Job {} has been approved",
    "reject": "Job {} has been rejected",
}


class LaunchRequest(BaseModel):
    form_name: str = Field("", alias="formName")
    answers: dict[str, Any] | None = Field(None, alias="rawFormData")
    extravars: dict[str, Any] = Field({}, validation_alias=AliasChoices("extravars", "payload"))
    files: dict[str, Any] = Field({}, description="Upload records, by field name.")
    draft: str = Field("", description="From `form/evaluate`: run what it showed.")
    time_zone: str = Field("", alias="timeZone")
    verbose: bool = False
    strict: bool = Field(False, description="Refuse an answer that names no field.")
    dry_run: bool = Field(False, alias="dryRun", description="Only answer with the extravars.")


@router.post("/job")
def launch(
    call: SignedIn, body: LaunchRequest, idempotency_key: Annotated[str, Header()] = ""
) -> Json:
    """Send the answers in `rawFormData`; `extravars` is then ignored."""
    if not body.form_name:
        raise Conflict("No form was named", "Send formName")
    forms = call.instance.forms
    launcher = call.instance.jobs.launcher
    extravars = dict(body.extravars)
    verbose = bool(extravars.pop("__verbose__", False)) or body.verbose
    request = Request(call.user, call.ip, verbose, "launch", idempotency_key, body.model_dump())
    form = forms.site().open(body.form_name, call.user)
    if not body.dry_run and (job_id := launcher.earlier(request)):
        return Json({"id": job_id})
    answers = body.answers if body.answers is None else body.answers | body.files
    if body.strict:
        forms.require_known(form, answers or ())
    submission = forms.submit(
        form,
        call.user,
        answers,
        extravars=extravars,
        draft=body.draft,
        time_zone=body.time_zone,
    )
    if body.dry_run:
        call.user.require("showExtravars")
        return Json({"extravars": launcher.plan(form, submission, request)[1]})
    return Json({"id": launcher.launch(form, submission, request)})


@router.get("/job")
def newest(
    call: SignedIn,
    records: Annotated[int, Query(ge=1, le=100_000)] = 500,
    status: Text = "",
    form: Text = "",
    user: Text = "",
    user_type: Text = "",
    runner: Text = "",
    before: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
    steps: bool = True,
) -> Json:
    """Newest first. For the next page, send the last id as `before`."""
    wanted = JobFilter(status, form, user, user_type, runner, before, steps)
    count, found = call.instance.jobs.records.newest_as_json(call.user, records, wanted)
    return Json({"count": count, "records": orjson.Fragment(found)})


@router.get("/job/approvals")
def approvals(call: SignedIn) -> Json:
    """How many jobs the caller may approve."""
    return Json(call.instance.jobs.records.approvals(call.user))


@router.get("/job/{job_id}")
def read(call: SignedIn, job_id: Id, text: bool = False, output: bool = True) -> Response:
    """With its whole output, as HTML or as `text`; or without."""
    records = call.instance.jobs.records
    job = records.get(call.user, job_id)
    pieces = job_output.job_json(job, records.text(job) if output else (), as_text=text)
    if not output or job["size"] < _SENT_AT_ONCE:
        return Json(b"".join(pieces))
    return StreamingResponse(pieces, media_type=Json.media_type)


@router.get("/job/{job_id}/output")
def lines(
    call: SignedIn,
    job_id: Id,
    first: Annotated[int, Query(alias="from", gt=-(2**62), lt=2**62)] = 0,
    count: Annotated[int, Query(ge=1, lt=2**62)] = 2**20,
) -> Json:
    """Lines by number, about a megabyte at most. A negative `from` counts from the end."""
    news = call.instance.jobs.records.news(job_id, first, count, None).open(call.user)
    return Json(news.lines.as_json() | {"more": news.has_more, "status": news.state["status"]})


@router.get("/job/{job_id}/events")
def results(call: SignedIn, job_id: Id, after: Annotated[int, Query(ge=0, lt=2**63)] = 0) -> Json:
    """Each task's result on each host, 1,000 at most. Send the last `order` as `after`."""
    return listing(call.instance.jobs.records.news(job_id, 0, 0, after).open(call.user).results)


@router.get("/job/{job_id}/download")
def download(call: SignedIn, job_id: Id) -> Response:
    records = call.instance.jobs.records
    pieces = map(job_output.plain, records.text(records.get(call.user, job_id)))
    name = {"content-disposition": f'attachment; filename="playforms-job-{job_id}.txt"'}
    return StreamingResponse(pieces, media_type="text/plain", headers=name)


@router.get("/job/{job_id}/rawformdata")
def answers(call: SignedIn, job_id: Id) -> Json:
    return Json(call.instance.jobs.actions.answers(call.user, job_id)[1])


@router.post("/job/{job_id}/relaunch")
def relaunch(call: SignedIn, job_id: Id, body: Body, verbose: bool = False) -> Json:
    """With the same extravars; or, with `values`, the form is evaluated again with those."""
    if not isinstance(changed := body.get("values"), dict | None):
        raise Invalid("values must be a JSON object")
    request = Request(call.user, call.ip, verbose)
    new_id = call.instance.jobs.actions.relaunch(job_id, request, changed)
    return Json({"message": f"Job has been relaunched with job id {new_id}", "id": new_id})


@router.post("/job/{job_id}/{action}")
def act(call: SignedIn, job_id: Id, action: Literal["abort", "approve", "reject"]) -> Json:
    call.instance.jobs.actions.act(action, call.user, job_id, call.ip)
    return Json({"message": _DONE[action].format(job_id)})


@router.delete("/job/{job_id}")
def delete(call: SignedIn, job_id: Id) -> Json:
    call.instance.jobs.actions.act("delete", call.user, job_id, call.ip)
    return Json({"message": "job deleted"})
