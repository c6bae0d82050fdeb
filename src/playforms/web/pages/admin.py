"""The pages that show how the server is doing."""

from typing import Annotated, Any

from fastapi import Query, Response

from playforms.api.access import Call, LogReader, SettingsAdmin
from playforms.api.routers import page_router
from playforms.errors import PlayformsError
from playforms.resources.kinds import BY_SECTION
from playforms.seed.overview import overview
from playforms.status import log_file, report
from playforms.status.checks.seed import config_seed
from playforms.web.admin import log_entries, menu
from playforms.web.render import page

router = page_router("/admin")


@router.get("/status")
def status(call: SettingsAdmin) -> Response:
    return _status_page(call)


@router.post("/status")
def apply_from_status(call: SettingsAdmin) -> Response:
    return _status_page(call, **_apply(call))


@router.get("/seed")
def seed(call: SettingsAdmin) -> Response:
    return _seed_page(call)


@router.post("/seed")
def apply_from_seed(call: SettingsAdmin) -> Response:
    return _seed_page(call, **_apply(call))


@router.get("/problems")
def problems(call: SettingsAdmin) -> Response:
    return page(call, "admin/problems.html", site=call.instance.forms.site())


@router.get("/log")
def log(
    call: LogReader, lines: Annotated[int, Query(ge=1, le=5000)] = 200, q: str = "", level: str = ""
) -> Response:
    found = log_entries.parse(log_file.tail(call.instance.settings, lines), q, level)
    return page(call, "admin/log.html", entries=found, lines=lines, query=q, level=level)


def _apply(call: Call) -> dict[str, Any]:
    try:
        return {"summary": call.instance.seeder.force(call.actor)}
    except PlayformsError as error:
        return {"refusal": error.message}


def _status_page(call: Call, **outcome: Any) -> Response:
    values: dict[str, Any] = {
        "health": report.health(call.instance),
        "has_seed": call.instance.seeder.path,
    }
    return page(call, "admin/status.html", titles=report.TITLES, **values, **outcome)


def _seed_page(call: Call, **outcome: Any) -> Response:
    instance = call.instance
    values: dict[str, Any] = {
        "seed": overview(instance.seeder, instance.store),
        "state": config_seed(instance),
    }
    return page(
        call, "admin/seed.html", kinds=BY_SECTION, address=menu.address, **values, **outcome
    )
