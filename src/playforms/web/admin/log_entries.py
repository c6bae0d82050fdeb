"""The end of the server log as entries, in either of its formats."""

import json
import re
from dataclasses import dataclass

_TEXT = re.compile(r"(\d{4}-\S+) ([A-Z]+) +(.*)", re.DOTALL)
# What goes on from the line before is indented.
_NEXT_ENTRY = re.compile(r"\n(?! )")
_RANKS = {"warning": 1, "error": 2, "critical": 2, "crit": 2}


@dataclass(frozen=True)
class LogEntry:
    time: str
    level: str
    message: str

    @property
    def rank(self) -> int:
        return _RANKS.get(self.level, 0)


def parse(text: str, words: str = "", least_level: str = "") -> list[LogEntry]:
    """The entries that hold these words and are at least so grave, newest first."""
    entries = map(_entry, filter(None, reversed(_NEXT_ENTRY.split(text))))
    least, words = _RANKS.get(least_level, 0), words.strip().casefold()
    return [each for each in entries if each.rank >= least and words in each.message.casefold()]


def _entry(text: str) -> LogEntry:
    if match := _TEXT.fullmatch(text):
        return LogEntry(match[1], match[2].lower(), match[3])
    try:
        fields = json.loads(text)
        message = f"{fields['message']}\n{fields.get('exception', '')}".rstrip()
        return LogEntry(fields["time"], fields["level"], message)
    except (ValueError, KeyError, TypeError):
        return LogEntry("", "", text)
