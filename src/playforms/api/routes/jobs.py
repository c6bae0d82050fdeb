from html import escape
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from playforms.api.access import SignedIn
from playforms.api.envelopes import Id, Json, listing

router = APIRouter(tags=["Jobs"])


class LaunchRequest(BaseModel):
    form_name: str = Field(alias="formName")
    answers: dict[str, Any] | None = Field(None, alias="rawFormData")
    extravars: dict[str, Any] = Field(default_factory=dict)


@router.post("/job")
def launch(call: SignedIn, request: LaunchRequest) -> Json:
    """Send the answers in `rawFormData`; `extravars` is then ignored."""
    forms, verbose = call.instance.forms, bool(request.extravars.pop("__verbose__", False))
    form = forms.site().open(request.form_name, call.user)
    submission = forms.submit(form, call.user, request.answers, extravars=request.extravars)
    return Json({"id": call.instance.jobs.launch(submission, call.user, verbose=verbose)})


@router.get("/job")
def newest(call: SignedIn, records: Annotated[int, Query(ge=1, le=100_000)] = 500) -> Json:
    return listing(call.instance.jobs.records.newest(call.user, records))


@router.get("/job/{job_id}")
def read(call: SignedIn, job_id: Id, text: bool = False) -> Json:
    job = call.instance.jobs.records.get(call.user, job_id)
    return Json(job if text else job | {"output": escape(job["output"])})
