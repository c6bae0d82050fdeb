"""The API reference: the OpenAPI document as a page that needs no internet."""

from typing import Any

from fastapi import Response

from playforms.api.access import Anyone
from playforms.api.routers import page_router
from playforms.resources.kinds import KINDS
from playforms.resources.record import attributes
from playforms.web.render import page, recognize

router = page_router()


@router.get("/api/v2/docs")
def reference(visit: Anyone) -> Response:
    subjects: dict[str, list[dict[str, Any]]] = {}
    for path, methods in visit.request.app.openapi()["paths"].items():
        for method, operation in methods.items():
            subject = subjects.setdefault(operation.get("tags", ["Other"])[0], [])
            subject.append({"method": method.upper(), "path": path, **operation})
    fields = {kind.kind.title: attributes(kind).values() for kind in KINDS}
    # The admin objects come last: they are many, and alike.
    ordered = sorted(subjects.items(), key=lambda item: (item[0] in fields, item[0].casefold()))
    origin = str(visit.request.base_url).rstrip("/")
    return page(recognize(visit), "api.html", subjects=ordered, fields=fields, origin=origin)
