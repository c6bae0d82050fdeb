from typing import Any

from fastapi import Response

from playforms import json_text
from playforms.api.access import Call, SignedIn
from playforms.api.envelopes import Body
from playforms.api.routers import page_router
from playforms.forms.drafts import DraftExpired
from playforms.resources.validation import parsed
from playforms.web.form import outcomes
from playforms.web.form.actions import actions
from playforms.web.form.messages import Search, Step
from playforms.web.form.steps import Stepper
from playforms.web.render import page, respond

router = page_router()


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
        return _reply(call, Stepper(call, definition, parsed(Step, body)).run())
    except DraftExpired:
        return _reply(call, {"expired": True})


@router.post("/form/options")
def options(call: SignedIn, form: str, body: Body) -> Response:
    forms, search = call.instance.forms, parsed(Search, body)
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


def _reply(call: Call, content: dict[str, Any]) -> Response:
    response = respond(call, json_text.encode(content).decode())
    response.headers["content-type"] = "application/json"
    return response
