"""How the site looks: what the seed or an admin chose, and then what the viewer chose."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from playforms.api.access import Visit
from playforms.db.changes import Remembered
from playforms.db.database import DatabaseFault
from playforms.db.tables import now
from playforms.resources.kinds.appearance import AppName, Defaults, Icon, Label, Links, Logo
from playforms.resources.kinds.notices import Announcement
from playforms.resources.store import Store
from playforms.web import assets, colours, i18n, images

_HEX_COLOUR = re.compile(r"#([0-9a-f]{3}){1,2}", re.IGNORECASE)


@dataclass(frozen=True)
class Appearance:
    name: str = "Playforms"
    defaults: Defaults = field(default_factory=Defaults)
    # The `data:` URIs of "logo" and "icon", where they are not the bundled one.
    images: dict[str, str] = field(default_factory=dict)
    labels: list[Label] = field(default_factory=list)
    # Each top link, with the links under it.
    links: list[tuple[dict[str, Any], list[dict[str, Any]]]] = field(default_factory=list)
    announcements: list[Announcement] = field(default_factory=list)

    def image(self, name: str) -> str:
        uri = self.images.get(name)
        return f"/images/{name}?v={images.version(uri)}" if uri else assets.address("logo.svg")

    @property
    def zone(self) -> str:
        zone = self.defaults.default_timezone
        return "" if zone in ("browser", "local", "system") else zone

    @property
    def accent(self) -> str:
        """As a CSS value, or nothing for the bundled one."""
        colour = self.defaults.default_theme_color
        if _HEX_COLOUR.fullmatch(colour):
            return colour
        tone = colours.tone(colour)
        return "" if tone == "tone-accent" else f"var(--{tone})"


@dataclass(frozen=True)
class Preferences:
    language: str
    theme: str
    view: str


def appearance(visit: Visit) -> Appearance:
    try:
        return _remembered(visit.instance.store).get()
    except DatabaseFault:
        # The page that reports the fault needs a look too.
        return Appearance()


def preferences(visit: Visit, look: Appearance) -> Preferences:
    request, defaults = visit.request, look.defaults

    def chosen(name: str, default: str, known: tuple[str, ...]) -> str:
        wishes = (request.cookies.get(f"playforms_{name}"), default)
        return next((wish for wish in wishes if wish in known), known[0])

    return Preferences(
        i18n.choose(
            request.cookies.get("playforms_language", ""),
            defaults.default_language,
            request.headers.get("accept-language", ""),
        ),
        chosen("theme", defaults.default_theme, ("system", "light", "dark")),
        chosen("view", defaults.default_forms_view, ("tiles", "list")),
    )


@cache
def _remembered(store: Store) -> Remembered[Appearance]:
    return Remembered(store.database.changes, lambda: _load(store))


def _load(store: Store) -> Appearance:
    labels = [stored.record for stored in store.all(Label) if stored.record.enabled]
    return Appearance(
        store.get(AppName).record.app_name or Appearance.name,
        store.get(Defaults).record,
        {"logo": store.get(Logo).record.logo, "icon": store.get(Icon).record.icon},
        sorted(labels, key=lambda label: label.position),
        _menus(store.get(Links).record.header_links),
        [each.record for each in store.all(Announcement) if each.record.is_shown(now())],
    )


def _menus(links: list[dict[str, Any]]) -> list[tuple[dict[str, Any], list[dict[str, Any]]]]:
    """A link whose parent is not a top link is shown at the top, so that none is lost."""
    under: dict[str, list[dict[str, Any]]] = {
        str(link["id"]): [] for link in links if "id" in link and not link.get("parent")
    }
    top: list[dict[str, Any]] = []
    for link in links:
        under.get(str(link.get("parent")), top).append(link)
    return [(link, under.get(str(link.get("id")), [])) for link in top]
