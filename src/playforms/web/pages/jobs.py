from fastapi import APIRouter, Response

from playforms.api.access import SignedIn
from playforms.api.envelopes import Id
from playforms.web.render import page

router = APIRouter()


@router.get("/jobs")
def job_list(call: SignedIn) -> Response:
    return page(call, "jobs.html", jobs=call.instance.jobs.records.newest(call.user, 100))


@router.get("/jobs/{job_id}")
def job(call: SignedIn, job_id: Id) -> Response:
    return page(call, "job.html", job=call.instance.jobs.records.get(call.user, job_id))
