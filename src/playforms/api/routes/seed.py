from starlette.concurrency import run_in_threadpool

from playforms.api.access import Anyone, SettingsAdmin
from playforms.api.envelopes import Json
from playforms.api.routers import api_router
from playforms.seed.model import SeedError
from playforms.seed.overview import overview
from playforms.seed.schema import json_schema

router = api_router(tags=["Config seed"])


@router.get("/config-seed")
def state(call: SettingsAdmin) -> Json:
    """The pending plan, the managed records and the latest applies."""
    return Json(overview(call.instance.seeder, call.instance.store))


@router.post("/config-seed/apply")
def apply(call: SettingsAdmin) -> Json:
    """Apply the seed now, even if it is unchanged. A refused seed answers 500 with the reason."""
    return Json({"status": "applied", "summary": call.instance.seeder.force(call.actor)})


@router.post("/config-seed/plan")
async def plan(call: SettingsAdmin) -> Json:
    """What applying the seed in the body (YAML or JSON) would change; with none, the server's own.

    Nothing is written, and no `${…}` in the body is expanded.
    """
    try:
        return Json(
            await run_in_threadpool(call.instance.seeder.preview, await call.request.body())
        )
    except SeedError as error:
        breaches = [
            {"section": b.kind.kind.section, "name": b.name, "field": b.field, "message": b.message}
            for b in error.breaches
        ]
        return Json(
            {"error": "The seed is refused", "details": str(error), "breaches": breaches}, 422
        )


@router.get("/config-seed/schema")
def schema(_: Anyone) -> Json:
    """The seed's JSON Schema, for editors."""
    return Json(json_schema())
