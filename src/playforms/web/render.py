"""Turns a template into a page."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastapi.responses import HTMLResponse, RedirectResponse

from playforms.api.access import COOKIE, Call, Visit
from playforms.web import assets

if TYPE_CHECKING:
    from jinja2 import Environment

_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src * data:; object-src 'none'; base-uri 'none';"
        " frame-ancestors 'none'"
    ),
    "cache-control": "no-store",
}


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, FileSystemLoader

    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True, auto_reload=False)
    environment.globals |= {"icon": assets.icon, "asset": assets.address}
    return environment


def page(visit: Visit, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    common = {
        "base": visit.instance.settings.prefix,
        "user": visit.user if isinstance(visit, Call) else None,
        "csrf": visit.instance.auth.sessions.csrf_token(visit.request.cookies.get(COOKIE, "")),
    }
    return HTMLResponse(
        _templates().get_template(template).render(common | values), status, _HEADERS
    )


def redirect(visit: Visit, path: str) -> RedirectResponse:
    return RedirectResponse(visit.instance.settings.prefix + path, 303)
