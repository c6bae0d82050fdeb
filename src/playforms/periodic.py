"""Named background work that repeats for as long as the process serves."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from playforms.errors import PlayformsError

log = logging.getLogger(__name__)

_EARLY_SECONDS = 2


@dataclass
class Periodic:
    name: str
    seconds: float
    work: Callable[[], object]
    # Whether its first run is a few seconds after the start, and not a whole period.
    starts_early: bool = False
    failure: str = field(default="", init=False)

    def run(self, stopping: threading.Event) -> None:
        """Repeat until told to stop. A failure is logged once, and never ends the loop."""
        pause = min(self.seconds, _EARLY_SECONDS) if self.starts_early else self.seconds
        while not stopping.wait(pause):
            pause = self.seconds
            try:
                self.work()
                self.failure = ""
            except Exception as error:
                if str(error) != self.failure:
                    is_bug = not isinstance(error, PlayformsError)
                    log.error("Background task '%s' failed: %s", self.name, error, exc_info=is_bug)
                self.failure = str(error)
