"""A job's output as AnsibleForms' API gives it: whole, inside the job, as text or as HTML."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from playforms import json_text

_COLOURS = re.compile(r"\x1b\[[0-9;]*[a-zA-Z]")
# What starts a line that sets the tone of those after it.
_TONES = {
    "weight-bold": r"PLAY |TASK |RUNNING HANDLER |STEP |APPROVE |MULTISTEP ",
    "success": r"ok: |success: ",
    "warning": r"changed: |\[WARNING\]|\[DEPRECATION",
    "danger": r"fatal: |failed: |\[ERROR\]|ERROR!",
    "info": r"skipping: |skipped: |included: ",
}
_TONE_CHANGE = re.compile(
    f"\n(?=[PTRSAMosc\\[fEi])(?={'|'.join(f'({w})' for w in _TONES.values())})"
)
_NAMES = ["", *_TONES]


def plain(text: str) -> str:
    return _COLOURS.sub("", text) if "\x1b" in text else text


def job_json(job: dict[str, Any], pieces: Iterable[str], *, as_text: bool) -> Iterator[bytes]:
    yield json_text.encode(job)[:-1] + b',"output":"'
    for text in map(plain, pieces):
        shown = text.replace("\n", "\r\n") if as_text else _html(text)
        yield json_text.encode(shown)[1:-1]
    yield b'"}'


def _html(text: str) -> str:
    text, runs, start, tone = f"\n{escape(text, quote=False)}", [], 1, ""
    for change in (*_TONE_CHANGE.finditer(text), None):
        if lines := text[start : change.end() if change else None]:
            opening = f"<span class='has-text-{tone}'>" if tone else "<span>"
            spans = lines.removesuffix("\n").replace("\n", f"</span>\r\n{opening}")
            runs.append(f"{opening}{spans}</span>" + "\r\n" * lines.endswith("\n"))
        if change:
            start, tone = change.end(), _NAMES[change.lastindex or 0]
    return "".join(runs)
