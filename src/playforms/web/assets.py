"""What the front-end build left in `static/`."""

from functools import cache, lru_cache
from hashlib import sha256
from pathlib import Path

from markupsafe import Markup

STATIC = Path(__file__).with_name("static")
_SVG = Markup('<svg class="{}" viewBox="{}" aria-hidden="true"><path d="{}"/></svg>')


@cache
def served() -> frozenset[str]:
    return frozenset(path.stem for path in STATIC.glob("*.gz"))


@cache
def address(name: str) -> str:
    """Changes with the content, so that a browser may keep the file for ever."""
    return f"/static/{name}?v={sha256((STATIC / name).read_bytes()).hexdigest()[:10]}"


def icon(name: object, classes: str = "") -> Markup:
    """A Font Awesome icon as inline SVG, so that no font is downloaded.

    Forms also write `[fab, github]` and `fa-solid fa-user`. An unknown name gives a dot.
    """
    text = str(name[-1] if isinstance(name, list) and name else name)
    return _icon(text.replace(",", " ").rpartition(" ")[2].removeprefix("fa-"), classes)


@lru_cache(maxsize=2048)
def _icon(name: str, classes: str) -> Markup:
    table = (STATIC / "icons.tsv").read_bytes()
    start = table.find(f"<{name}>".encode())
    start = table.index(b"<circle-dot>") if start < 0 else start
    _, box, path = table[start : table.index(b"\n", start)].decode().split("\t")
    return _SVG.format(f"fa {classes}".strip(), box, path)
