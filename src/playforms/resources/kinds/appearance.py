from collections.abc import Iterator
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import Field, PlainValidator, WithJsonSchema

from playforms.resources.record import MAX_INTEGER, Finder, Image, Kind, Lock, Record, json_text

_LinkList = Annotated[
    list[Any],
    PlainValidator(json_text(list, "array")),
    WithJsonSchema({"type": ["array", "string"]}),
]
_LINK_KEYS = {"id", "label", "url", "icon", "newTab", "parent"}


def _single(section: str, title: str, route: str) -> Kind:
    return Kind(section, section, title, f"appearance_{section}", route, key="", lock=Lock.FIELDS)


class Label(Record):
    """A badge beside the logo, such as "Production"."""

    kind = Kind("labels", "label", "Labels", "labels", "label")

    name: str = Field(min_length=1, max_length=40, description="Its text.")
    color: Literal["blue", "green", "amber", "orange", "red", "grey"] = Field(
        "blue", description="Its colour."
    )
    enabled: bool = Field(True, description="False: not shown.")
    position: int = Field(0, ge=-MAX_INTEGER, le=MAX_INTEGER, description="Lowest comes first.")


class Defaults(Record):
    """How pages look until a user chooses otherwise."""

    kind = _single("defaults", "Defaults", "app/defaults")

    default_theme: Literal["system", "light", "dark"] = Field("system", description="Theme.")
    default_theme_color: str = Field("", description="Accent colour.")
    default_forms_view: str = Field("", description="`tiles` or `list`.")
    default_timezone: str = Field("", description="Zone of times. Default: the browser's.")
    default_date_format: str = Field("", description="Such as `DD/MM/YYYY`.")
    default_language: str = Field("", description="`en` or `fr`. Default: the browser's.")

    def problems(self, find: Finder) -> Iterator[tuple[str, str]]:
        try:
            if self.default_timezone not in ("", "browser", "local", "system"):
                ZoneInfo(self.default_timezone)
        except (KeyError, ValueError, OSError):
            yield "default_timezone", "default_timezone must be a zone such as Europe/Brussels"


class Logo(Record):
    """The logo in the header."""

    kind = _single("logo", "Logo", "logo")

    logo: Annotated[str, Image(max_kb=900)] = Field(
        "", description="Image file, relative to the seed; at most 900 KB. Empty: the bundled one."
    )


class Icon(Record):
    """The icon of the browser tab."""

    kind = _single("icon", "Icon", "favicon")

    icon: Annotated[str, Image(max_kb=256)] = Field(
        "", description="Image file, relative to the seed; at most 256 KB. Empty: the bundled one."
    )


class AppName(Record):
    """The name in the header and the page title."""

    kind = _single("name", "Name", "app/name")

    app_name: str = Field("", description="Default: Playforms.")


class Links(Record):
    """Extra links in the header."""

    kind = _single("links", "Links", "app/links")

    header_links: _LinkList = Field(
        default_factory=list, description="Entries of id, label, url, icon, newTab and parent."
    )
    show_designer: bool = Field(False, description="Stored only: there is no designer.")

    def problems(self, find: Finder) -> Iterator[tuple[str, str]]:
        for link in self.header_links:
            if not isinstance(link, dict) or link.keys() - _LINK_KEYS:
                yield "header_links", f"A link is a mapping of {', '.join(sorted(_LINK_KEYS))}"
            elif not str(link.get("url") or "/").startswith(
                ("https://", "http://", "mailto:", "/")
            ):
                yield "header_links", "A link's url starts with https://, http://, mailto: or /"
