from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import Depends, Query, Response

from playforms.api.access import Call, SignedIn, SignedInRule
from playforms.api.envelopes import Id, Json, Text
from playforms.api.routers import page_router
from playforms.jobs.launching import Request
from playforms.jobs.listing import JobFilter
from playforms.web.jobs import job_values
from playforms.web.render import page

router = page_router()

_JOBS_PER_PAGE = 50


@router.get("/jobs")
def job_list(
    call: Annotated[Call, Depends(SignedInRule("showJobs"))],
    status: Text = "",
    form: Text = "",
    user: Text = "",
    before: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
) -> Response:
    filters = {"status": status, "form": form, "user": user.strip()}
    given = {name: text for name, text in filters.items() if text}
    wanted = JobFilter(status, form, user.strip(), before=before, steps=False)
    found = call.instance.jobs.records.newest(call.user, _JOBS_PER_PAGE + 1, wanted)
    jobs = found[:_JOBS_PER_PAGE]
    return page(
        call,
        "job/rows.html" if "hx-request" in call.request.headers else "jobs.html",
        jobs=jobs,
        filters=filters,
        forms=call.instance.forms.site().visible_to(call.user),
        newest=f"/jobs?{urlencode(given)}" if before else "",
        older=f"/jobs?{urlencode(given | {'before': jobs[-1]['id']})}" if found != jobs else "",
    )


@router.get("/jobs/{job_id}")
def job(call: SignedIn, job_id: Id, inset: bool = False) -> Response:
    template = "job/panel.html" if "hx-request" in call.request.headers else "job.html"
    return page(call, template, **job_values(call, job_id), is_inset=inset)


@router.post("/jobs/{job_id}/{action}")
def act(
    call: SignedIn, job_id: Id, action: Literal["abort", "approve", "reject", "delete", "relaunch"]
) -> Json:
    """Answers with the path to go on to, if it is another."""
    actions = call.instance.jobs.actions
    if action == "relaunch":
        return Json({"next": f"/jobs/{actions.relaunch(job_id, Request(call.user, call.ip))}"})
    actions.act(action, call.user, job_id, call.ip)
    return Json({"next": "/jobs" if action == "delete" else None})
