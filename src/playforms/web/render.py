"""Turns a template into a page, or into a part of one."""

import gzip
from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi.responses import HTMLResponse, RedirectResponse, Response

from playforms.api.access import COOKIE, Call, Visit
from playforms.errors import PlayformsError
from playforms.web import i18n
from playforms.web.appearance import appearance, preferences
from playforms.web.settings import web_settings

_HEADERS = {
    # Forms show images from anywhere. A style attribute runs nothing, and draws bars and colours.
    "content-security-policy": (
        "default-src 'self'; img-src * data:; style-src-attr 'unsafe-inline'; object-src 'none';"
        " base-uri 'none'; frame-ancestors 'none'"
    ),
    "cache-control": "no-store",
}
_COMPRESS_FROM = 4096


def page(visit: Visit, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    """A template that extends `base.html` gives a whole page; any other, a fragment."""
    return respond(visit, text(visit, template, **values), status)


def text(visit: Visit, template: str, **values: Any) -> str:
    """The HTML alone, for a stream or a JSON answer. May read the database."""
    from playforms.web import templating

    look = appearance(visit)
    chosen = preferences(visit, look)
    common = {
        "base": visit.instance.settings.prefix,
        "path": visit.request.scope["path"],
        "done": visit.request.query_params.get("done"),
        "user": visit.user if isinstance(visit, Call) else None,
        "csrf": visit.instance.auth.sessions.csrf_token(visit.request.cookies.get(COOKIE, "")),
        "look": look,
        "web": web_settings(),
        "preferences": chosen,
    }
    return templating.template(chosen.language, template).render(common | values)


def respond(visit: Visit, html: str, status: int = 200) -> HTMLResponse:
    body, headers = html.encode(errors="replace"), _HEADERS
    if len(body) >= _COMPRESS_FROM and _may_compress(visit):
        body, headers = gzip.compress(body, 4), headers | {"content-encoding": "gzip"}
    return HTMLResponse(body, status, headers)


def redirect(visit: Visit, path: str) -> Response:
    """To a path of this site. After an htmx request, the whole page goes there."""
    address = visit.instance.settings.prefix + path
    if "hx-request" in visit.request.headers:
        return Response(headers={"hx-redirect": address})
    return RedirectResponse(address, 303)


def recognize(visit: Visit) -> Visit:
    """With its user, if it has one: for the header of a page that anyone may see."""
    try:
        cookie = visit.request.cookies.get(COOKIE, "")
        user = visit.instance.auth.sessions.identify(cookie, "cookie")
    except PlayformsError:
        return visit
    return Call(visit.instance, visit.request, user)


def translator(visit: Visit) -> Callable[[str], str]:
    """Name the result `_`, so that its texts are found."""
    return partial(i18n.translate, preferences(visit, appearance(visit)).language)


def _may_compress(visit: Visit) -> bool:
    # Another site could learn a secret from the compressed size of answers that it asks for.
    headers = visit.request.headers
    is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return "gzip" in headers.get("accept-encoding", "") and not is_foreign
