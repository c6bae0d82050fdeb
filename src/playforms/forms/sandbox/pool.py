"""A few child processes, started on demand. One that runs away is ended, and costs no other."""

import json
import os
import re
import selectors
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import orjson
from pydantic import Field

from playforms.forms.placeholders.values import ExpressionError, as_json
from playforms.settings import EnvSettings

_IDLE_SECONDS = 120
# A child that gets no CPU time at all is given up on after this long.
_WAIT_SECONDS = 30
# A start costs a hundred usual expressions, so a busy child is waited for first.
_GROW_AFTER_SECONDS = 0.15
_MAX_DEPTH = 100
_HALF_A_PAIR = re.compile(rb"(\\\\)|\\ud[89a-f][0-9a-f]{2}")


class SandboxSettings(EnvSettings):
    """Expressions"""

    expression_cpu_seconds: float = Field(1, gt=0, description="CPU time of one expression.")
    expression_max_mb: int = Field(64, ge=8, description="Memory of one, beyond its inputs.")
    expression_max_calls: int = Field(100, gt=0, description="Most `fn.*` calls in one.")
    expression_processes: int = Field(
        8, ge=2, description="Most sandbox processes. One user gets a quarter of them."
    )


@dataclass(slots=True)
class Budget:
    """The CPU time that one expression has left, over all its runs."""

    user: str
    seconds: float


class _Child:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-m", "playforms.forms.sandbox.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={},
            cwd="/",
            start_new_session=True,
        )
        self.used_at = 0.0

    def ask(self, request: bytes, seconds: float) -> bytes:
        """One line for two. Empty if the child has ended."""
        assert self.process.stdin and self.process.stdout
        deadline, chunks = time.monotonic() + seconds, [b""]
        try:
            self.process.stdin.write(request)
            self.process.stdin.flush()
        except BrokenPipeError:
            return b""
        with selectors.PollSelector() as selector:
            selector.register(self.process.stdout, selectors.EVENT_READ)
            while not chunks[-1].endswith(b"\n"):
                if not selector.select(deadline - time.monotonic()):
                    self.process.kill()
                chunks.append(os.read(self.process.stdout.fileno(), 2**16))
                if not chunks[-1]:
                    return b""
        return b"".join(chunks)

    def end(self) -> int:
        self.process.kill()
        self.process.communicate()
        return self.process.returncode


class Pool:
    def __init__(self, settings: SandboxSettings) -> None:
        self.settings = settings
        self._idle: list[_Child] = []
        self._busy = Counter[str]()
        self._changed = threading.Condition()
        self._grown_at = 0.0

    def budget(self, user: str) -> Budget:
        return Budget(user, self.settings.expression_cpu_seconds)

    def run(self, budget: Budget, task: str, payload: str, **options: Any) -> Any:
        """What the child's function `task` answers. `payload` is one line of JSON."""
        if budget.seconds <= 0:
            raise self._out_of("time")
        limits = {"seconds": budget.seconds, "bytes": self.settings.expression_max_mb * 2**20}
        header = as_json({"task": task, "limits": limits, "options": options})
        request = f"{header}\n{payload}\n".encode()
        with self._turn(budget.user):
            child = self._take()
            if not (line := child.ask(request, _WAIT_SECONDS + 10 * budget.seconds)):
                raise self._cause_of_end(child.end())
            child.used_at = time.monotonic()
            self._idle.append(child)
        answer = parse(line)
        budget.seconds -= answer["seconds"]
        if "error" in answer:
            is_memory = answer["error"].endswith("out of memory")
            raise self._out_of("memory") if is_memory else ExpressionError(answer["error"])
        return answer["result"]

    def trim(self, idle_seconds: float = _IDLE_SECONDS) -> None:
        with self._changed:
            while self._idle and self._idle[0].used_at <= time.monotonic() - idle_seconds:
                self._idle.pop(0).end()

    def _take(self) -> _Child:
        asked_at = time.monotonic()
        with self._changed:
            while not self._idle and self._busy.total() > 1:
                left = max(asked_at, self._grown_at) + _GROW_AFTER_SECONDS - time.monotonic()
                if left <= 0:
                    break
                self._changed.wait(left)
            while self._idle:
                # The one used last has the most programs compiled.
                if (child := self._idle.pop()).process.poll() is None:
                    return child
                child.end()
            self._grown_at = time.monotonic()
        return _Child()

    @contextmanager
    def _turn(self, user: str) -> Iterator[None]:
        most = self.settings.expression_processes
        with self._changed:
            self._changed.wait_for(
                lambda: self._busy.total() < most and self._busy[user] < max(1, most // 4)
            )
            self._busy[user] += 1
        try:
            yield
        finally:
            with self._changed:
                self._busy -= Counter([user])
                self._changed.notify_all()

    def _cause_of_end(self, status: int) -> ExpressionError:
        if status == -signal.SIGPROF:
            return self._out_of("time")
        if status == -signal.SIGABRT:  # how jq ends when an allocation fails
            return self._out_of("memory")
        return ExpressionError(f"The sandbox process ended unexpectedly (status {status})")

    def _out_of(self, what: str) -> ExpressionError:
        limit = {
            "time": f"{self.settings.expression_cpu_seconds:g} s of CPU (EXPRESSION_CPU_SECONDS)",
            "memory": f"{self.settings.expression_max_mb} MB of memory (EXPRESSION_MAX_MB)",
        }
        return ExpressionError(f"The expression needs more than {limit[what]}")


def parse(text: bytes) -> Any:
    """JSON in which half a surrogate pair becomes U+FFFD, and whose depth is bounded."""
    try:
        data = orjson.loads(text)
    except orjson.JSONDecodeError:
        try:
            data = json.loads(_HALF_A_PAIR.sub(lambda found: found[1] or rb"\ufffd", text))
        except RecursionError:
            raise _too_deep() from None
    if text.count(b"[") + text.count(b"{") > _MAX_DEPTH:
        level = [data]
        for _ in range(_MAX_DEPTH + 3):
            rows = (each.values() if isinstance(each, dict) else each for each in level)
            if not (
                level := [item for row in rows for item in row if isinstance(item, dict | list)]
            ):
                return data
        raise _too_deep()
    return data


def _too_deep() -> ExpressionError:
    return ExpressionError(f"The result is nested more than {_MAX_DEPTH} deep")
