from fastapi import APIRouter

from playforms.api.access import SettingsAdmin
from playforms.api.envelopes import Json

router = APIRouter(tags=["Config seed"])


@router.post("/config-seed/apply")
def apply(call: SettingsAdmin) -> Json:
    """Apply the seed now, even if it is unchanged. A refused seed answers 500 with the reason."""
    return Json({"status": "applied", "summary": call.instance.seeder.force(call.actor)})
