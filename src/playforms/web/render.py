"""Turns a template into a page, or into a part of one."""

import gzip
import json
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fastapi.responses import HTMLResponse, RedirectResponse, Response

from playforms import __version__
from playforms.api.access import COOKIE, Call, Visit
from playforms.errors import PlayformsError
from playforms.web import assets, colours, i18n, images, markup
from playforms.web.admin import controls, menu
from playforms.web.appearance import appearance, preferences
from playforms.web.settings import web_settings

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).with_name("templates")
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
    look = appearance(visit)
    chosen = preferences(visit, look)
    common = {
        "base": visit.instance.settings.prefix,
        "path": visit.request.scope["path"],
        "done": visit.request.query_params.get("done"),
        "user": visit.user if isinstance(visit, Call) else None,
        "csrf": visit.instance.auth.sessions.csrf_token(visit.request.cookies.get(COOKIE, "")),
        "look": look,
        "preferences": chosen,
    }
    return _templates(chosen.language).get_template(template).render(common | values)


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
    return _translator(preferences(visit, appearance(visit)).language)


def _translator(language: str) -> Callable[[str], str]:
    return partial(i18n.translate, language)


def _may_compress(visit: Visit) -> bool:
    # Another site could learn a secret from the compressed size of answers that it asks for.
    headers = visit.request.headers
    is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return "gzip" in headers.get("accept-encoding", "") and not is_foreign


def _is_iso_time(value: object) -> bool:
    try:
        return isinstance(value, str) and value[10:11] == "T" and bool(_moment(value))
    except (ValueError, OverflowError):
        return False


def _moment(value: datetime | str) -> datetime:
    moment = datetime.fromisoformat(value) if isinstance(value, str) else value
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


@cache
def _templates(language: str) -> "Environment":
    """One for each language, so that macros translate without being given the context."""
    from jinja2 import Environment, FileSystemLoader

    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        extensions=["jinja2.ext.i18n"],
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.install_gettext_translations(  # type: ignore[attr-defined]
        i18n.translations(language), newstyle=True
    )
    environment.globals |= {
        "icon": assets.icon,
        "asset": assets.address,
        "languages": [(tag, name, "") for tag, name in i18n.LANGUAGES.items()],
        "admin_menu": menu.menu_for,
        "version": __version__,
        "web": web_settings(),
    }
    environment.filters |= {
        "markdown": markup.markdown,
        "sanitize": markup.sanitize,
        "tone": colours.tone,
        "classes": colours.classes,
        "moment": _moment,
        "image_version": images.version,
        "translate": _translator(language),
        "code_spans": lambda text: markup.code_spans(_translator(language)(text)),
        "upper_first": lambda text: text[:1].upper() + text[1:],
        "as_json": partial(json.dumps, ensure_ascii=False),
        "label": lambda name: _translator(language)(controls.label(name)),
    }
    environment.tests["own_path"] = lambda url: url[:1] == "/" and url[:2] != "//"
    environment.tests["iso_time"] = _is_iso_time
    return environment
