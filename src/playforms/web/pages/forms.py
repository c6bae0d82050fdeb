from typing import Any

from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData

from playforms.api.access import Call, SignedIn
from playforms.forms.definition import FormField
from playforms.forms.evaluation import evaluate, option_value
from playforms.web.render import page, redirect

router = APIRouter()


@router.get("/")
def home(call: SignedIn) -> Response:
    return page(call, "home.html", forms=call.instance.forms.site().visible_to(call.user))


@router.get("/form")
def show_form(call: SignedIn, form: str) -> Response:
    definition = call.instance.forms.site().open(form, call.user)
    states = evaluate(definition, {})
    return page(call, "form.html", form=definition, states=states, option_value=option_value)


@router.post("/form")
async def submit_form(call: SignedIn, form: str) -> Response:
    return await run_in_threadpool(_submit, call, form, await call.request.form())


def _submit(call: Call, name: str, posted: FormData) -> Response:
    form = call.instance.forms.site().open(name, call.user)
    answers = {field.name: _answer(field, posted) for field in form.fields}
    states = evaluate(form, answers)
    if any(state.errors for state in states.values()):
        values = {"form": form, "states": states, "option_value": option_value}
        return page(call, "form.html", 200, show_errors=True, **values)
    submission = call.instance.forms.submit(form, call.user, answers)
    return redirect(call, f"/jobs/{call.instance.jobs.launch(submission, call.user)}")


def _answer(field: FormField, posted: FormData) -> Any:
    if field.type == "checkbox":
        return field.name in posted
    return posted.getlist(field.name) if field.multiple else posted.get(field.name)
