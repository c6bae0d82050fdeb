from typing import Annotated

from fastapi import APIRouter, Depends, Query

from playforms.api.access import Call, SignedInRule
from playforms.api.envelopes import Json
from playforms.resources import audit

router = APIRouter(tags=["Audit"])


@router.get("/audit")
def entries(
    call: Annotated[Call, Depends(SignedInRule("showAuditLog"))],
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Json:
    return Json(audit.page(call.instance.database, limit, offset))
