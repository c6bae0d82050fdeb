import os
import shutil
import socket
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
_PLACES = [
    os.environ["PATH"],
    str(ROOT / ".tools/bin"),
    "/usr/sbin",
    *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)),
]


def program(name):
    """The path of a system program. Without it the test skips; in CI it fails."""
    if found := shutil.which(name, path=os.pathsep.join(_PLACES)):
        return found
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the program {name}")


def shared(path):
    """A file from the folder of outside samples, which is not part of the project."""
    if not (found := ROOT.parent / "shared" / path).exists():
        pytest.skip(f"needs ../shared/{path}")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, seconds=60, pause=0.05):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(pause)
    return value
