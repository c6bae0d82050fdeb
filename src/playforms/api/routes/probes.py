from playforms import __version__
from playforms.api.access import Anyone, SettingsAdmin
from playforms.api.envelopes import Json
from playforms.api.routers import api_router
from playforms.db import schema
from playforms.db.tables import metadata
from playforms.status import report
from playforms.status.checks import system

router = api_router(tags=["Status"])


# These two answer with a constant, so they need no access rule.
@router.get("/version")
async def version() -> Json:
    return Json(__version__)


@router.get("/live")
async def live() -> Json:
    return Json({"status": "live"})


@router.get("/ready")
def ready(visit: Anyone) -> Json:
    if reason := system.why_not_ready(visit.instance):
        return Json({"status": "not ready", "reason": reason}, 503)
    return Json({"status": "ready"})


@router.get("/health")
def health(call: SettingsAdmin) -> Json:
    """The rows of the Status page. Answers 200 even when one is red."""
    return Json(report.health(call.instance))


@router.get("/schema")
def check_schema(visit: Anyone) -> Json:
    with visit.instance.database.read() as connection:
        gaps = schema.find_gaps(connection)
    present = [
        f"table {table.name}" for table in metadata.sorted_tables if table not in gaps.tables
    ]
    result = {"success": present, "failed": gaps.names}
    return (
        Json({"result": result, "error": "The schema is incomplete"}, 500)
        if gaps.names
        else Json(result)
    )


@router.post("/schema")
def patch_schema(call: SettingsAdmin) -> Json:
    """Add missing tables and columns. Nothing is ever dropped."""
    return Json({"success": schema.ensure(call.instance.database, may_create=False), "failed": []})
