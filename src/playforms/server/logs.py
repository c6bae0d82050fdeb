import logging
from datetime import datetime
from logging.handlers import RotatingFileHandler
from zoneinfo import ZoneInfo

from playforms.errors import PlayformsError
from playforms.settings import Settings

_LEVELS = {
    **dict.fromkeys(("emerg", "alert", "crit"), logging.CRITICAL),
    "error": logging.ERROR,
    "warning": logging.WARNING,
    **dict.fromkeys(("notice", "info"), logging.INFO),
    "debug": logging.DEBUG,
}


class _Formatter(logging.Formatter):
    def __init__(self, zone: ZoneInfo) -> None:
        super().__init__("%(asctime)s %(levelname)-7s %(message)s")
        self._zone = zone

    def formatTime(self, record: logging.LogRecord, datefmt: str | None = None) -> str:
        return datetime.fromtimestamp(record.created, self._zone).isoformat(timespec="milliseconds")


def configure(settings: Settings) -> None:
    try:
        settings.log_file.parent.mkdir(parents=True, exist_ok=True)
        file = RotatingFileHandler(settings.log_file, "a", 10 * 2**20, 10, encoding="utf-8")
    except OSError as error:
        raise PlayformsError("The log file cannot be written", str(error)) from None
    outputs = ((file, settings.log_level), (logging.StreamHandler(), settings.log_console_level))
    for handler, level in outputs:
        handler.setLevel(_LEVELS[level])
        handler.setFormatter(_Formatter(settings.log_tz))
        logging.getLogger().addHandler(handler)
    # Libraries stay at warnings: below that they log URLs and statements.
    logging.getLogger("playforms").setLevel(min(_LEVELS[level] for _, level in outputs))
