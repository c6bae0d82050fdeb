from typing import Literal

from playforms.api.access import SettingsAdmin
from playforms.api.envelopes import Json
from playforms.api.routers import api_router
from playforms.integrations.repositories import Sync
from playforms.resources.kinds.repository import Repository

router = api_router(tags=[Repository.kind.title])


@router.post("/repository/{name}/{action}")
def sync(call: SettingsAdmin, name: str, action: Literal["clone", "pull", "reset"]) -> Json:
    """Answers when git is done. Read the record's `status`, `output` and `head` for the result."""
    call.instance.store.get(Repository, name)
    call.instance.repositories.sync(name, Sync.RESET if action == "reset" else Sync.PULL)
    return Json(None)
