"""What the front-end build left in `static/`."""

from functools import cache
from hashlib import sha256
from pathlib import Path

import orjson
from markupsafe import Markup

STATIC = Path(__file__).with_name("static")
SERVED = {"app.css": "text/css", "app.js": "text/javascript"}


@cache
def address(name: str) -> str:
    """Changes with the content, so that a browser may keep the file for ever."""
    return f"/static/{name}?v={sha256((STATIC / name).read_bytes()).hexdigest()[:10]}"


@cache
def _icons() -> dict[str, list[str]]:
    return dict(orjson.loads((STATIC / "icons.json").read_bytes()))


def icon(name: str) -> Markup:
    """A Font Awesome icon as inline SVG, so that no font is downloaded."""
    box, path = _icons().get(name) or _icons()["circle"]
    return Markup('<svg class="fa" viewBox="{}" aria-hidden="true"><path d="{}"/></svg>').format(
        box, path
    )
