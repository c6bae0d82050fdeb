from fastapi import APIRouter, Response

from playforms.api.access import Call, SettingsAdmin
from playforms.errors import PlayformsError
from playforms.status import report
from playforms.web.render import page

router = APIRouter()


@router.get("/status")
def status(call: SettingsAdmin) -> Response:
    return _status_page(call)


@router.post("/status")
def apply_seed(call: SettingsAdmin) -> Response:
    try:
        return _status_page(call, summary=call.instance.seeder.force(call.actor))
    except PlayformsError as error:
        return _status_page(call, refusal=error.message)


def _status_page(call: Call, **outcome: object) -> Response:
    values = {"health": report.health(call.instance), "has_seed": call.instance.seeder.path}
    return page(call, "status.html", 200, titles=report.TITLES, **values, **outcome)
