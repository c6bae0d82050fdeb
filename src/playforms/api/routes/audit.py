from typing import Annotated

from fastapi import Query, Response
from fastapi.responses import StreamingResponse

from playforms.api.access import Auditor
from playforms.api.envelopes import Json
from playforms.api.routers import api_router
from playforms.resources import audit

router = api_router(tags=["Audit"])


@router.get("/audit")
def entries(
    call: Auditor,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0, lt=2**31)] = 0,
) -> Json:
    """Newest first. Filters: `actor, actorType, action, targetType, target, outcome, from, to`."""
    only = audit.Filter.parse(call.request.query_params)
    return Json(audit.page(call.instance.database, limit, offset, only))


@router.get("/audit/facets")
def facets(call: Auditor) -> Json:
    """The values that the filters can take."""
    return Json(audit.facets(call.instance.database))


@router.get("/audit/download")
def download(call: Auditor) -> Response:
    """Every entry that passes the filters, as CSV."""
    pieces = audit.as_csv(call.instance.database, audit.Filter.parse(call.request.query_params))
    headers = {"content-disposition": 'attachment; filename="playforms-audit.csv"'}
    return StreamingResponse(pieces, media_type="text/csv", headers=headers)
