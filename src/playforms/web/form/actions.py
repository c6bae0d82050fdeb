"""`onSubmit` and its family, as the page carries them out."""

from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from playforms.forms.definition import Action, Form

# Past about 24 days, a browser's timer fires at once.
_LONGEST_DELAY = 86400.0


def actions(form: Form) -> dict[str, list[dict[str, Any]]]:
    """By the event that starts them: `submit`, `finish`, or the status that a job ends with."""
    written = {
        "submit": form.on_submit,
        "finish": form.on_finish,
        "success": form.on_success,
        "failed": form.on_failure,
        "aborted": form.on_abort,
    }
    return {event: _timed(listed) for event, listed in written.items() if listed}


def _timed(listed: list[Action]) -> list[dict[str, Any]]:
    timed = []
    for name, value in (item for action in listed for item in action.items()):
        delay, _, target = str(value).partition(",")
        seconds = 0.0
        with suppress(ValueError):
            seconds = max(0.0, min(_LONGEST_DELAY, float(delay)))
        query = urlencode({"form": target.strip()})
        timed.append({"name": name, "seconds": seconds, "query": query})
    return timed
