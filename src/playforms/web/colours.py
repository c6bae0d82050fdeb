"""Turns the colour names of Bootstrap and Bulma into tones, which read well in both themes."""

import re

_HUES = "blue azure indigo purple pink red orange yellow green teal cyan grey"
_TONES = {hue: hue for hue in _HUES.split()} | {
    "primary": "accent",
    "link": "blue",
    "info": "azure",
    "success": "green",
    "lime": "green",
    "warning": "yellow",
    "amber": "yellow",
    "danger": "red",
    **dict.fromkeys(("secondary", "muted", "gray", "light", "dark", "white", "black"), "grey"),
}
_TEXT = re.compile(r"(has-)?text-(?!bg-)")
_BACKGROUND = re.compile(r"(has-background|bg|text-bg|is)-")
# Nothing here can move or hide anything, so an author's HTML cannot pose as part of the page.
_HARMLESS = re.compile(
    r"(fw|fst|fs|font|alert|table|list|border|rounded|[mp][tbsexy]?)(-(?!n\d)[a-z\d]+)*"
    r"|text-(start|center|end|nowrap|uppercase|decoration-[a-z-]+)|badge|small|lead|h[1-6]"
)
_BULMA = {
    "has-text-weight-bold": "fw-bold",
    "has-text-centered": "text-center",
    "has-text-right": "text-end",
    "is-italic": "fst-italic",
    "notification": "alert",
    "tag": "badge",
}


def tone(colour: object, default: str = "accent") -> str:
    """The class for `success`, `bg-danger-subtle`, `has-background-info-light` and the like."""
    words = re.findall(r"[a-z]+", str(colour or "").lower())
    name = next((_TONES[word] for word in words if word in _TONES), default)
    return f"tone-{name}" if name else ""


def classes(written: str) -> str:
    """An author's `class` attribute, in our own classes. What is unknown is dropped."""
    return " ".join(filter(None, map(_own_class, written.split())))


def _own_class(name: str) -> str:
    if own := tone(name, ""):
        if _TEXT.match(name):
            return f"{own} ink"
        if _BACKGROUND.match(name):
            return f"{own} wash"
    return name if _HARMLESS.fullmatch(name) else _BULMA.get(name, "")
