"""Turns the jobs and schedules of AnsibleForms into our rows. Output goes through `Writer`."""

import json
import re
from collections.abc import Mapping
from typing import Any

from playforms.crypto import Cipher
from playforms.forms.submission import masked
from playforms.jobs.tables import ENDED

_COPIED = (
    "id", "form", "target", "start", "end", "user", "user_type", "job_type", "step", "parent_id",
    "awx_id", "credentials", "notifications", "awx_artifacts",
)  # fmt: skip


def job_row(theirs: Mapping[str, Any], cipher: Cipher, mask: re.Pattern[str]) -> dict[str, Any]:
    """A row of `jobs`, from theirs with its JSON columns parsed and its times aware.

    It can be relaunched, and decided if it awaits approval: it then runs as its form says at that
    time, with these extravars. Any other job that had not ended is `abandoned`.
    """
    status, extravars = theirs.get("status"), theirs.get("extravars") or {}
    waits, approval = status == "approve", theirs.get("approval") or None
    answers = {k: v for k, v in (theirs.get("raw_form_data") or {}).items() if k != "__form__"}
    shown = masked(extravars, mask)
    values = {
        "extravars": extravars,
        "masked_extravars": shown,
        "credentials": theirs.get("credentials") or {},
    }
    return {name: theirs.get(name) for name in _COPIED} | {
        "status": status if waits or status in ENDED else "abandoned",
        "end": None if waits else theirs.get("end") or theirs.get("start"),
        "owner": f"{theirs.get('user_type')}/{theirs.get('user')}",
        "approval": approval,
        "approvers": "\n".join(["", *(approval or {}).get("roles", ()), ""]) if waits else None,
        "abortable": True,
        "extravars": shown,
        "raw_form_data": masked(answers, mask) or None,
        "submission": "" if theirs.get("parent_id") else cipher.encrypt(json.dumps(values)),
    }


def schedule_row(theirs: Mapping[str, Any], cipher: Cipher) -> dict[str, Any]:
    """A row of `schedule`, paused. Once resumed it runs in `LOG_TZ` with the admin role."""
    copied = ("name", "form", "cron", "run_at", "last_run", "status", "output")
    return {name: theirs.get(name) for name in copied} | {
        "one_time_run": bool(theirs.get("one_time_run")),
        "paused": True,
        "extra_vars": cipher.encrypt(theirs.get("extra_vars") or ""),
    }
