"""Schedules and stored answers."""

from typing import Any

from playforms.api.access import SignedIn
from playforms.api.envelopes import Body, Id, Json, Text, listing
from playforms.api.routers import api_router

router = api_router(tags=["Schedules and stored answers"])


@router.get("/schedule")
def schedules(call: SignedIn, name: str = "") -> Json:
    return _all_or_named(call.instance.jobs.schedules.all(call.user), name)


@router.post("/schedule")
def add_schedule(call: SignedIn, body: Body) -> Json:
    """`name`, `form`; `cron` or `one_time_run` with `run_at`; `timezone`, `paused`; and either
    `extra_vars` (YAML), `rawFormData` or `draft`."""
    schedule_id = call.instance.jobs.schedules.create(call.user, body, call.ip)
    return _added(call, "schedule added", f"schedule/{schedule_id}")


@router.get("/schedule/{id}")
def schedule(call: SignedIn, id: Id) -> Json:
    return Json(call.instance.jobs.schedules.get(call.user, id))


@router.put("/schedule/{id}")
def change_schedule(call: SignedIn, id: Id, body: Body) -> Json:
    call.instance.jobs.schedules.update(call.user, id, body, call.ip)
    return schedule(call, id)


@router.delete("/schedule/{id}")
def delete_schedule(call: SignedIn, id: Id) -> Json:
    call.instance.jobs.schedules.delete(call.user, id, call.ip)
    return Json(True)


@router.post("/schedule/{id}/launch")
def launch_schedule(call: SignedIn, id: Id) -> Json:
    call.instance.jobs.schedules.launch(call.user, id, call.ip)
    return Json("Schedule launched")


@router.get("/stored-jobs")
def all_stored(call: SignedIn, form_name: Text = "", name: str = "") -> Json:
    return _all_or_named(call.instance.jobs.stored.all(call.user, form_name), name)


@router.post("/stored-jobs")
def store(call: SignedIn, body: Body) -> Json:
    """`name`, `form_name`, `form_data` (JSON text), `description`, `expires_at`."""
    stored_id = call.instance.jobs.stored.create(call.user, body)
    return _added(call, "stored job added", f"stored-jobs/{stored_id}")


@router.get("/stored-jobs/{id}")
def stored(call: SignedIn, id: Id) -> Json:
    return Json(call.instance.jobs.stored.get(call.user, id))


@router.put("/stored-jobs/{id}")
def change_stored(call: SignedIn, id: Id, body: Body) -> Json:
    call.instance.jobs.stored.update(call.user, id, body)
    return Json("stored job updated")


@router.delete("/stored-jobs/{id}")
def delete_stored(call: SignedIn, id: Id) -> Json:
    call.instance.jobs.stored.delete(call.user, id)
    return Json("stored job deleted")


def _all_or_named(records: list[dict[str, Any]], name: str) -> Json:
    return Json(next((r for r in records if r["name"] == name), None)) if name else listing(records)


def _added(call: SignedIn, message: str, path: str) -> Json:
    return Json(message, 201, {"location": f"{call.instance.settings.prefix}/api/v2/{path}"})
