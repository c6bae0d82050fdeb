from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import Field

from playforms.resources.record import MAX_INTEGER, Exclusive, Finder, Kind, Lines, Lock, Record

_ONE_ENABLED = Exclusive("Seed file enables more than one disclaimer version: {names}")


def _moment(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time if time.tzinfo else time.replace(tzinfo=UTC)


class Announcement(Record):
    """A banner at the top of every page."""

    kind = Kind(
        "announcements",
        "announcement",
        "Announcements",
        "announcements",
        "announcement",
        lock=Lock.NOTHING,
    )

    name: str = Field(min_length=1, max_length=100, description="Its name.")
    message: Lines = Field(description="The text.")
    level: Literal["info", "warning", "danger"] = Field("info", description="Its colour.")
    enabled: bool = Field(True, description="False: never shown.")
    start_at: str = Field("", description="Show from this ISO time; UTC if it has no zone.")
    end_at: str = Field("", description="Show until this ISO time.")

    def problems(self, find: Finder) -> Iterator[tuple[str, str]]:
        for field, text in (("start_at", self.start_at), ("end_at", self.end_at)):
            try:
                _moment(text or "2000-01-01")
            except ValueError:
                yield field, f"{field} must be an ISO time, such as 2030-01-06T08:00:00Z"

    def is_shown(self, now: datetime) -> bool:
        has_begun = not self.start_at or _moment(self.start_at) <= now
        return self.enabled and has_begun and (not self.end_at or now < _moment(self.end_at))


class Disclaimer(Record):
    """Terms that each user accepts before going on."""

    kind = Kind(
        "disclaimer",
        "disclaimer",
        "Disclaimer",
        "disclaimers",
        "disclaimer",
        key="version",
        lock=Lock.NOTHING,
    )

    version: int = Field(ge=1, le=MAX_INTEGER, description="A new version is accepted anew.")
    title: str = Field("", description="Its heading.")
    text: Lines = Field("", description="The terms.")
    checkbox_label: str = Field("", description="Text beside the tick box.")
    enabled: Annotated[bool, _ONE_ENABLED] = Field(False, description="The version in force.")
    ask_again: bool = Field(False, description="A changed text is accepted anew.")
