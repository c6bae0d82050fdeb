import json
import logging
from datetime import datetime
from logging.handlers import RotatingFileHandler
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import Field

from playforms.errors import PlayformsError
from playforms.periodic import Periodic
from playforms.resources.store import Store
from playforms.server.forwarding import Backlog, Forwarder, severity
from playforms.settings import EnvSettings, Settings

_LEVELS = {
    **dict.fromkeys(("emerg", "alert", "crit"), logging.CRITICAL),
    "error": logging.ERROR,
    "warning": logging.WARNING,
    **dict.fromkeys(("notice", "info"), logging.INFO),
    "debug": logging.DEBUG,
}
_backlog = Backlog()


class LogSettings(EnvSettings):
    """Log format"""

    log_format: Literal["text", "json"] = Field(
        "text", description="`json`: one object a line, in the file and on standard error."
    )


class _TextFormatter(logging.Formatter):
    def __init__(self, zone: ZoneInfo) -> None:
        super().__init__("%(asctime)s %(levelname)-7s %(message)s")
        self._zone = zone

    def formatTime(self, record: logging.LogRecord, datefmt: str | None = None) -> str:
        return datetime.fromtimestamp(record.created, self._zone).isoformat(timespec="milliseconds")

    def format(self, record: logging.LogRecord) -> str:
        # Indented, so that text from outside cannot pass for an entry of its own.
        return "\n    ".join(super().format(record).splitlines())


class _JsonFormatter(_TextFormatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {"time": self.formatTime(record), "level": severity(record), "logger": record.name}
        entry["message"] = record.getMessage()
        if record.exc_info:
            entry["exception"] = self.formatException(record.exc_info)
        return json.dumps(entry)


def configure(settings: Settings) -> None:
    try:
        settings.log_file.parent.mkdir(parents=True, exist_ok=True)
        file = RotatingFileHandler(settings.log_file, "a", 10 * 2**20, 10, encoding="utf-8")
    except OSError as error:
        raise PlayformsError("The log file cannot be written", str(error)) from None
    style = _JsonFormatter if LogSettings.load().log_format == "json" else _TextFormatter
    outputs = ((file, settings.log_level), (logging.StreamHandler(), settings.log_console_level))
    for handler, level in outputs:
        handler.setLevel(_LEVELS[level])
        handler.setFormatter(style(settings.log_tz))
        logging.getLogger().addHandler(handler)
    logging.getLogger().addHandler(_backlog)
    # Libraries stay at warnings: below that they log URLs and statements.
    logging.getLogger("playforms").setLevel(min(_LEVELS[level] for _, level in outputs))


def forwarding(store: Store) -> Periodic:
    """The task that feeds the syslog servers, beginning with what was logged since `configure`."""
    return Periodic("syslog", 1, Forwarder(store, _backlog).forward)
