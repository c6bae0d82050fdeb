"""Reads this process's log."""

import os
from collections.abc import Iterator

from playforms.settings import Settings

_PIECE = 2**16


def tail(settings: Settings, lines: int) -> str:
    """Costs as much as the lines asked for, whatever the size of the file."""
    pieces: list[bytes] = []
    try:
        with settings.log_file.open("rb") as file:
            start, breaks = file.seek(0, os.SEEK_END), 0
            while start and breaks <= lines:
                size = min(start, _PIECE)
                start = file.seek(start - size)
                pieces.append(file.read(size))
                breaks += pieces[-1].count(b"\n")
    except FileNotFoundError:
        return ""
    return b"\n".join(b"".join(reversed(pieces)).splitlines()[-lines:]).decode(errors="replace")


def whole(settings: Settings) -> Iterator[bytes]:
    if settings.log_file.exists():
        with settings.log_file.open("rb") as file:
            yield from iter(lambda: file.read(_PIECE), b"")
