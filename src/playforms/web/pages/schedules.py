from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from fastapi import Response

from playforms.api.access import Call, SignedIn
from playforms.api.envelopes import Body, Id
from playforms.api.routers import page_router
from playforms.errors import Conflict, Invalid
from playforms.web.errors import explain
from playforms.web.jobs import timing
from playforms.web.render import page, redirect

router = page_router()


@router.get("/schedules")
def schedule_list(call: SignedIn) -> Response:
    return page(call, "schedules/list.html", schedules=call.instance.jobs.schedules.all(call.user))


@router.get("/schedules/{schedule_id}")
def show_schedule(call: SignedIn, schedule_id: Id) -> Response:
    schedule = call.instance.jobs.schedules.get(call.user, schedule_id)
    entries = schedule | {
        "repeat": "no" if schedule["one_time_run"] else "yes",
        "run_at": _on_the_wall(schedule["run_at"], schedule["timezone"]),
    }
    return page(call, "schedules/edit.html", schedule=schedule, entries=entries)


@router.post("/schedules/{schedule_id}")
def save_schedule(call: SignedIn, schedule_id: Id, entries: Body) -> Response:
    schedules, changes = call.instance.jobs.schedules, timing(entries)
    schedule = schedules.get(call.user, schedule_id)
    if entries.get("extra_vars"):
        changes["extra_vars"] = entries["extra_vars"]
    try:
        return _update(call, schedule_id, changes)
    except (Invalid, Conflict) as error:
        problem = explain(call, error)
        return page(
            call, "schedules/edit.html", schedule=schedule, entries=entries, problem=problem
        )


@router.post("/schedules/{schedule_id}/pause")
def pause(call: SignedIn, schedule_id: Id) -> Response:
    return _update(call, schedule_id, {"paused": True})


@router.post("/schedules/{schedule_id}/resume")
def resume(call: SignedIn, schedule_id: Id) -> Response:
    return _update(call, schedule_id, {"paused": False})


@router.post("/schedules/{schedule_id}/launch")
def launch(call: SignedIn, schedule_id: Id) -> Response:
    job_id = call.instance.jobs.schedules.launch(call.user, schedule_id, call.ip)
    return redirect(call, f"/jobs/{job_id}")


@router.post("/schedules/{schedule_id}/delete")
def delete(call: SignedIn, schedule_id: Id) -> Response:
    call.instance.jobs.schedules.delete(call.user, schedule_id, call.ip)
    return redirect(call, "/schedules")


def _update(call: Call, schedule_id: int, changes: dict[str, Any]) -> Response:
    call.instance.jobs.schedules.update(call.user, schedule_id, changes, call.ip)
    return redirect(call, "/schedules")


def _on_the_wall(moment: str | None, zone: str | None) -> str:
    """As a `datetime-local` control takes it."""
    if not moment:
        return ""
    local = datetime.fromisoformat(moment).astimezone(ZoneInfo(zone) if zone else UTC)
    return local.strftime("%Y-%m-%dT%H:%M")
