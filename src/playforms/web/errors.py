from urllib.parse import urlencode

from fastapi import Request, Response

from playforms.api.access import Visit
from playforms.errors import PlayformsError, Unauthorized
from playforms.web.render import page, redirect


def error_page(request: Request, error: PlayformsError) -> Response:
    visit = Visit(request.app.state.instance, request)
    if not isinstance(error, Unauthorized):
        return page(visit, "error.html", error.status, error=error)
    if "hx-request" in request.headers:
        return Response(headers={"hx-refresh": "true"})
    wanted = (
        f"{request.url.path}?{request.url.query}".rstrip("?") if request.method == "GET" else "/"
    )
    return redirect(visit, f"/login?{urlencode({'next': wanted})}")
