"""The server's side of a supervisor's folder."""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from playforms.jobs.runners import supervisor
from playforms.jobs.runners.claim import Claim

# Every process of a run inherits it, even one that leaves its parent.
MARK = "PLAYFORMS_RUN"
_READ_BYTES = 2**20
_LOOK_EVERY_MS = 250
# News is gathered for this long, so that a talkative playbook costs few transactions.
_GATHER_MS = 25
_SECONDS_TO_END = 2


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._process: subprocess.Popen[bytes] | None = None

    def create(self, private: Path) -> None:
        """`private` will hold the run's secrets; it goes when the spool does."""
        self.folder.mkdir(mode=0o700, parents=True)
        (self.folder / "private").symlink_to(private)
        os.mkfifo(self.folder / "bell", 0o600)

    def start(self, orders: dict[str, Any], environment: dict[str, str]) -> None:
        bell = os.open(self.folder / "bell", os.O_RDWR)
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", supervisor.__file__, str(bell)],
                cwd=self.folder,
                env=environment | {MARK: self.folder.name},
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[bell],
                start_new_session=True,
            )
        finally:
            os.close(bell)
        assert self._process.stdin
        with self._process.stdin as stdin:
            stdin.write(json.dumps(orders).encode())

    @property
    def has_started(self) -> bool:
        return (self.folder / "started").exists()

    def follow(self, claim: Claim, must_end: Callable[[], object]) -> dict[str, Any] | None:
        """Store the run's output until its supervisor is gone, and return its result, if any."""
        try:
            bell = os.open(self.folder / "bell", os.O_RDONLY | os.O_NONBLOCK)
        except FileNotFoundError:
            return None
        news, end = select.poll(), select.poll()
        news.register(bell, select.POLLIN)
        end.register(bell, select.POLLHUP)
        try:
            while _is_held_open(bell):
                if must_end():
                    self.end_processes()
                if not self._store(claim, is_final=False):
                    while not (news.poll(_LOOK_EVERY_MS) or must_end()):
                        pass
                    end.poll(_GATHER_MS)
        finally:
            os.close(bell)
        while self._store(claim, is_final=True):
            pass
        with suppress(OSError, ValueError):
            return dict(json.loads((self.folder / "result").read_bytes()))
        return None

    def end_processes(self) -> None:
        """All of the run but its supervisor: asked first, and then made to."""
        for ending in (signal.SIGTERM, signal.SIGKILL):
            deadline, told = time.monotonic() + _SECONDS_TO_END, set[Any]()
            while (living := self._processes(told)) and time.monotonic() < deadline:
                for process in living - told:
                    with suppress(Exception):
                        process.send_signal(ending)
                told |= living
                time.sleep(0.05)

    def remove(self) -> None:
        if self._process:
            self._process.poll()
        with suppress(OSError):
            shutil.rmtree((self.folder / "private").readlink(), ignore_errors=True)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _processes(self, known: set[Any]) -> set[Any]:
        import psutil

        found, living = set(known), set()
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get(MARK) == self.folder.name:
                    found |= {process, *process.children(recursive=True)}
        for process in found:
            with suppress(psutil.Error):
                is_supervisor = supervisor.__file__ in process.cmdline()
                if not is_supervisor and process.is_running() and process.status() != "zombie":
                    living.add(process)
        return living

    def _store(self, claim: Claim, *, is_final: bool) -> bool:
        """Whether more is waiting."""
        output = self._read("output", claim.read_output)
        events = self._read("events", claim.read_events)
        has_more = _READ_BYTES in (len(output), len(events))
        if len(output) == _READ_BYTES or not is_final:
            output = _whole_lines(output) or (
                _whole_characters(output) if len(output) == _READ_BYTES else b""
            )
        text = output.decode(errors="replace")
        if is_final and not has_more and text and not text.endswith("\n"):
            text += "\n"
        results, order = [], claim.read_events
        for line in _whole_lines(events).splitlines(keepends=True):
            event, order = json.loads(line), order + len(line)
            results.append(
                event | {"order": order, "start": datetime.fromtimestamp(event["start"], UTC)}
            )
        if output or results:
            claim.store(
                text, results, read_output=claim.read_output + len(output), read_events=order
            )
        return has_more

    def _read(self, name: str, start: int) -> bytes:
        with suppress(FileNotFoundError), (self.folder / name).open("rb") as file:
            file.seek(start)
            return file.read(_READ_BYTES)
        return b""


def _is_held_open(bell: int) -> bool:
    try:
        while os.read(bell, 2**16):
            pass
    except BlockingIOError:
        return True
    return False


def _whole_lines(data: bytes) -> bytes:
    return data[: data.rfind(b"\n") + 1]


def _whole_characters(data: bytes) -> bytes:
    starts = (at for at in range(len(data) - 1, len(data) - 5, -1) if data[at] & 0xC0 != 0x80)
    return data[: next(starts, len(data))]
