"""Runs a helper program, and ends all that it started when its time is up."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

_running: set[int] = set()


def run(
    command: list[str], folder: Path, environment: dict[str, str], seconds: float
) -> subprocess.CompletedProcess[str]:
    """Raises `TimeoutExpired`, or what `Popen` does."""
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
    )
    _running.add(process.pid)
    try:
        output, errors = process.communicate(timeout=seconds)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        raise
    finally:
        _running.discard(process.pid)
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def stop_all() -> None:
    for pid in list(_running):
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGTERM)
