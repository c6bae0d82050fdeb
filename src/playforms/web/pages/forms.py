from typing import Any

import orjson
from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from playforms.api.access import Call, SignedIn
from playforms.api.envelopes import Body
from playforms.errors import BadRequest
from playforms.forms.drafts import DraftExpired
from playforms.web.form import outcomes
from playforms.web.form.actions import actions
from playforms.web.form.messages import Search, Step, read
from playforms.web.form.steps import Stepper
from playforms.web.render import page, respond

router = APIRouter()


@router.get("/form")
def show_form(call: SignedIn, form: str) -> Response:
    """The frame alone. It shows at once, and a link to it runs no source."""
    definition = call.instance.forms.site().open(form, call.user)
    return page(
        call,
        "form.html",
        form=definition,
        actions=actions(definition),
        stored=outcomes.stored_for(call, definition),
        upload_max_mb=call.instance.settings.upload_max_mb,
    )


@router.post("/form/step")
def step(call: SignedIn, form: str, body: Body) -> Response:
    definition = call.instance.forms.site().open(form, call.user)
    try:
        return _reply(call, Stepper(call, definition, read(Step, body)).run())
    except DraftExpired:
        return _reply(call, {"expired": True})


@router.post("/form/options")
def options(call: SignedIn, form: str, body: Body) -> Response:
    forms, search = call.instance.forms, read(Search, body)
    definition = forms.site().open(form, call.user)
    try:
        found = forms.options(
            definition,
            call.user,
            search.draft,
            search.path,
            search=search.text,
            offset=search.offset,
        )
    except DraftExpired:
        return _reply(call, {"expired": True})
    items = [{"key": each.key, "label": each.label, "cells": each.cells} for each in found.items]
    return _reply(call, {"items": items, "total": found.total})


@router.post("/form/upload")
async def upload(call: SignedIn) -> Response:
    call.user.require("allowFileUploads")
    async with call.request.form(max_files=1) as posted:
        if not isinstance(file := posted.get("file"), UploadFile):
            raise BadRequest("No file was sent")
        store = call.instance.forms.uploads.store
        record = await run_in_threadpool(
            store, call.user, file.file, file.filename or "", file.content_type or ""
        )
    return _reply(call, {"filename": record["filename"]})


def _reply(call: Call, content: dict[str, Any]) -> Response:
    response = respond(call, orjson.dumps(content).decode())
    response.headers["content-type"] = "application/json"
    return response
