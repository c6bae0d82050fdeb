from contextlib import suppress
from datetime import date, datetime, time
from typing import Annotated
from zoneinfo import ZoneInfo

from fastapi import Query, Response

from playforms.api.access import Auditor
from playforms.api.routers import page_router
from playforms.resources import audit
from playforms.web.render import page

router = page_router()


_ROWS_PER_PAGE = 50
_FILTERS = ("actor", "action", "targetType", "outcome", "target", "from", "to")


@router.get("/admin/audit")
def trail(call: Auditor, start: Annotated[int, Query(ge=0, lt=2**31)] = 0) -> Response:
    asked, database = call.request.query_params, call.instance.database
    chosen = {name: asked[name] for name in (*_FILTERS, "zone") if asked.get(name)}
    exact = {name: value for name, value in chosen.items() if name != "zone"}
    for name, of_day in (("from", time.min), ("to", time.max)):
        # Days are the viewer's, as the times in the table are.
        with suppress(KeyError, ValueError, OSError):
            day, zone = date.fromisoformat(chosen[name]), ZoneInfo(chosen["zone"])
            exact[name] = datetime.combine(day, of_day, zone).isoformat()
    found = audit.page(database, _ROWS_PER_PAGE, start, audit.Filter.parse(exact))
    return page(
        call,
        "admin/audit.html",
        entries=found["records"],
        paging={"start": start, "size": _ROWS_PER_PAGE, "total": found["total"]},
        facets=audit.facets(database),
        chosen=chosen,
        exact=exact,
    )
