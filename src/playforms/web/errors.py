from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse

from playforms.api.access import Visit
from playforms.errors import PlayformsError, Unauthorized
from playforms.web.render import page, recognize, redirect, translator


def error_page(request: Request, error: PlayformsError) -> Response:
    visit = Visit(request.app.state.instance, request)
    if isinstance(error, Unauthorized):
        return _detour(visit, "/login")
    if error.code == "disclaimer_required":
        return _detour(visit, "/disclaimer")
    if "hx-request" in request.headers:
        return PlainTextResponse(explain(visit, error), error.status, {"hx-reswap": "none"})
    return page(recognize(visit), "error.html", error.status, error=error)


def explain(visit: Visit, error: PlayformsError) -> str:
    """The error as one text, in the viewer's language where we have it."""
    parts = (error.message, error.details)
    return ": ".join(translator(visit)(part) for part in parts if part and isinstance(part, str))


def _detour(visit: Visit, path: str) -> Response:
    """To a page that must come first, and that leads back here."""
    request = visit.request
    if "hx-request" in request.headers:
        return Response(status_code=204, headers={"hx-refresh": "true"})
    here = f"{quote(request.scope['path'])}?{request.url.query}".rstrip("?")
    wanted = here if request.method == "GET" else "/"
    return redirect(visit, path if wanted == "/" else f"{path}?{urlencode({'next': wanted})}")
