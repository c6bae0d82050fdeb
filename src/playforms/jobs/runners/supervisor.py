"""Owns one playbook run, and outlives the server. It starts often, so it imports little.

Run as a script in the run's spool folder, it reads its orders from standard input, and writes:
`started`, before the playbook starts; `output` and `events`, masked; and at last `result`.
It holds the pipe `bell` open while it lives, and writes to it whenever there is news.
"""

import errno
import json
import os
import select
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress

MASK = "********"
_LONGEST_LINE = 2**16
_NICENESS = 10
_END_KEPT_BYTES = 2**20
_SHORTEST_LINE_OF_A_SECRET = 4
_EVENTS_FD = 9


def spellings(secrets: Iterable[str]) -> list[str]:
    """Each as JSON, YAML and Python would quote it, and line by line. The longest come first."""
    found = set()
    for secret in secrets:
        once = {secret, json.dumps(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1]}
        once |= {repr(secret)[1:-1], secret.replace("'", "''")}
        found |= once | {json.dumps(each)[1:-1] for each in once}
        lines = map(str.strip, secret.splitlines())
        found |= {line for line in lines if len(line) >= _SHORTEST_LINE_OF_A_SECRET}
    return sorted(found - {""}, key=len, reverse=True)


def masked(text: str, hidden: list[str]) -> str:
    for secret in hidden:
        text = text.replace(secret, MASK)
    return text


def _with_room(work: Callable[[], int]) -> int:
    """On a full disk the playbook waits, and nothing is lost."""
    while True:
        try:
            return work()
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            time.sleep(1)


def _write(descriptor: int, data: bytes) -> None:
    while data:
        data = data[_with_room(lambda: os.write(descriptor, data)) :]  # noqa: B023


def _create(name: str) -> int:
    return _with_room(lambda: os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600))


class _Spool:
    """Takes bytes as they come, and writes masked lines. Past its limit it keeps only the end."""

    def __init__(self, name: str, room: int, hidden: list[str]) -> None:
        self._file, self._room, self._hidden = _create(name), room, hidden
        self._is_events, self._rest = name == "events", b""
        self._end, self._end_size, self._left_out = deque[bytes](), 0, 0

    def add(self, data: bytes) -> None:
        whole, line_break, self._rest = (self._rest + data).rpartition(b"\n")
        if whole or line_break:
            self._keep(self._masked(whole + line_break))
        elif len(self._rest) > _LONGEST_LINE and not self._is_events:
            # The start of a secret may be at the end, so that much is held back.
            text = self._masked(self._rest)
            cut = max(0, len(text) - 4 * len(self._hidden[0]) if self._hidden else len(text))
            self._keep(text[:cut])
            self._rest = text[cut:]

    def close(self) -> None:
        if self._is_events:
            return
        self._keep(self._masked(self._rest + b"\n") if self._rest else b"")
        note = f"\n[WARNING]: {self._left_out} bytes are left out here (JOB_OUTPUT_MAX_MB)\n"
        _write(self._file, note.encode() * bool(self._left_out) + b"".join(self._end))

    def _masked(self, data: bytes) -> bytes:
        if not self._hidden:
            return data
        text = data.decode(errors="surrogateescape")
        if not self._is_events:
            return masked(text, self._hidden).encode(errors="surrogateescape")
        events = [json.loads(line) for line in text.splitlines()]
        for event in events:
            event |= {
                key: masked(event[key], self._hidden) for key in ("play", "task", "host", "message")
            }
        return "".join(f"{json.dumps(event)}\n" for event in events).encode()

    def _keep(self, data: bytes) -> None:
        if self._room > 0:
            self._room -= len(data)
            _write(self._file, data)
        elif not self._is_events:
            self._end.append(data)
            self._end_size += len(data)
            while self._end_size - len(self._end[0]) >= _END_KEPT_BYTES:
                self._left_out += len(self._end[0])
                self._end_size -= len(self._end.popleft())


def _start(command: list[str], folder: str, output: int, events: int) -> int:
    if child := os.fork():
        return child
    try:
        os.setsid()
        _give_way()
        for source, target in ((output, 1), (output, 2), (os.open(os.devnull, os.O_RDONLY), 0)):
            os.dup2(source, target)
        os.dup2(os.dup(events), _EVENTS_FD)
        os.set_inheritable(_EVENTS_FD, True)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.chdir(folder)
        os.execvpe(command[0], command, os.environ | {"PLAYFORMS_EVENTS_FD": str(_EVENTS_FD)})
    except OSError as error:
        os.write(2, f"[ERROR]: {command[0]} cannot be started: {error.strerror}\n".encode())
    os._exit(127)


def _give_way() -> None:
    """Pages stay quick while playbooks fill the processors."""
    os.nice(_NICENESS)
    if sys.platform != "linux":
        return
    # Ansible wakes a thousand times a second, and would push the server aside each time.
    with suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    # Time may be shared out by session first.
    with suppress(OSError):
        os.write(os.open("/proc/self/autogroup", os.O_WRONLY), b"%d" % _NICENESS)


def _follow(child: int, spools: dict[int, _Spool], ended: int, bell: int) -> int:
    """Until the playbook ends. What it left running may hold the pipes open for ever."""
    status, last_reads = None, 64
    while status is None or (spools and (last_reads := last_reads - 1)):
        waited_for = [*spools, ended] if status is None else list(spools)
        if not (ready := select.select(waited_for, [], [], None if status is None else 0)[0]):
            break
        for pipe in ready:
            if (data := os.read(pipe, 2**16)) and pipe in spools:
                spools[pipe].add(data)
            elif not data:
                spools.pop(pipe).close()
        if status is None and (waited := os.waitpid(child, os.WNOHANG))[0]:
            status = os.waitstatus_to_exitcode(waited[1])
        if select.select([], [bell], [], 0)[1]:
            os.write(bell, b"!")
    for spool in spools.values():
        spool.close()
    assert status is not None
    return status


def _log_of_playbook(path: str, hidden: list[str]) -> str | None:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:  # noqa: PTH123
            return masked(file.read(2 * _END_KEPT_BYTES), hidden)[:_END_KEPT_BYTES]
    except OSError:
        return None


def _remove(folder: str) -> None:
    for parent, _, files in os.walk(folder, topdown=False):
        for name in files:
            os.unlink(f"{parent}/{name}")  # noqa: PTH108
        os.rmdir(parent)  # noqa: PTH106


def main(passed_bell: int) -> None:
    orders = json.load(sys.stdin)
    # A busy server passes a number too high for `select`. The playbook inherits neither.
    bell = os.dup(passed_bell)
    os.close(passed_bell)
    (output, output_end), (events, events_end), (ended, ended_end) = (os.pipe() for _ in "123")
    os.set_blocking(ended_end, False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(ended_end)
    # Even after a power cut, this must tell that the playbook may have run.
    _write(mark := _create("started"), str(os.getpid()).encode())
    for descriptor in (mark, os.open(".", os.O_RDONLY)):
        os.fsync(descriptor)
    child = _start(orders["command"], orders["folder"], output_end, events_end)
    os.close(output_end)
    os.close(events_end)
    # A stop of the whole service must leave time to record how the playbook ended.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    hidden, room = spellings(orders["secrets"]), orders["most_bytes"]
    spools = {output: _Spool("output", room, hidden), events: _Spool("events", room, hidden)}
    result = {"status": _follow(child, spools, ended, bell)}
    result["log"] = _log_of_playbook(orders["log"], hidden)  # type: ignore[assignment]
    _write(_create("result"), json.dumps(result).encode())
    _remove(orders["private"])


if __name__ == "__main__":
    main(int(sys.argv[1]))
    os._exit(0)
