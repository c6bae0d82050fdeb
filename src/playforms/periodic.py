"""Named background work that repeats for as long as the process serves."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from playforms.errors import PlayformsError

log = logging.getLogger(__name__)


@dataclass
class Periodic:
    name: str
    seconds: float
    work: Callable[[], object]
    failure: str = field(default="", init=False)

    def run(self, stopping: threading.Event) -> None:
        """Repeat until told to stop. A failure is logged once, and never ends the loop."""
        while not stopping.wait(self.seconds):
            try:
                self.work()
                self.failure = ""
            except Exception as error:
                if str(error) != self.failure:
                    is_bug = not isinstance(error, PlayformsError)
                    log.error("Background task '%s' failed: %s", self.name, error, exc_info=is_bug)
                self.failure = str(error)
