# SPDX-License-Identifier: GPL-3.0-or-later
"""An Ansible callback that reports each task's result on each host, as lines of JSON.

Ansible loads it, and the server never does: it stands apart, under Ansible's licence.
"""

import json
import os
import time
from typing import Any

from ansible.plugins.callback import CallbackBase

_LONGEST_MESSAGE = 10_000


class CallbackModule(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "notification"
    CALLBACK_NAME = "playforms_results"
    CALLBACK_NEEDS_ENABLED = False

    def __init__(self) -> None:
        super().__init__()
        # Taken out, so that a playbook that this one starts does not write there too.
        descriptor = os.environ.pop("PLAYFORMS_EVENTS_FD", "")
        self._play, self._began = "", dict[tuple[str, str], float]()
        self._numbers: dict[str, int] = {}
        self._count = 0
        try:
            self._file = os.fdopen(int(descriptor), "w", buffering=1)
            os.set_inheritable(self._file.fileno(), False)
        except (OSError, ValueError):
            self.disabled = True

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self._play = str(play.get_name())

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool = False) -> None:
        self._count += 1
        self._numbers[task._uuid] = self._count

    def v2_playbook_on_handler_task_start(self, task: Any) -> None:
        self.v2_playbook_on_task_start(task)

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        self._began[task._uuid, host.get_name()] = time.time()

    def v2_runner_on_ok(self, result: Any) -> None:
        self._report(result, "changed" if result.is_changed() else "ok")

    def v2_runner_on_failed(self, result: Any, ignore_errors: bool = False) -> None:
        self._report(result, "ignored" if ignore_errors else "failed")

    def v2_runner_on_skipped(self, result: Any) -> None:
        self._report(result, "skipped")

    def v2_runner_on_unreachable(self, result: Any) -> None:
        self._report(result, "unreachable")

    def _report(self, result: Any, status: str) -> None:
        # Ansible 2.19 made these public.
        task, host, data = (
            getattr(result, name if hasattr(result, name) else f"_{name}")
            for name in ("task", "host", "result")
        )
        began = self._began.pop((task._uuid, host.get_name()), time.time())
        message = "" if status in ("ok", "changed", "skipped") else data.get("msg", "")
        event = {
            "task_number": self._numbers.get(task._uuid, self._count),
            "play": self._play,
            "task": str(task.get_name()).strip(),
            "action": str(task.action),
            "host": str(host.get_name()),
            "status": status,
            "message": str(message)[:_LONGEST_MESSAGE],
            "start": began,
            "seconds": round(time.time() - began, 3),
        }
        self._file.write(f"{json.dumps(event)}\n")
