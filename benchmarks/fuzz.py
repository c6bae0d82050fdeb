"""Schemathesis, and then spoilt requests, on each database. Exits 1 on any answer of 500."""

import subprocess
import sys
from pathlib import Path

from benchmarks.measure import DATABASES, fresh_server
from benchmarks.odd_values import Spoiler
from tests.harness.jobs import script
from tests.harness.server import Server
from tests.harness.tools import program

# Streams never end, and the others would take away the caller's own session.
_LEFT_OUT = (
    r"/stream$|/v2/events$|logout$|/restore$|/v2/user/|/v2/group/|/v2/disclaimer|/v2/profile$"
)
_OPTIONS = "--seed 1 --checks not_a_server_error --max-examples 25 --phases coverage,fuzzing"
# 503 says that an outside system, such as a generated git address, does not answer.
_CONFIG = """
warnings = false
checks.not_a_server_error.expected-statuses = ["2xx", "3xx", "4xx", "503"]
parameters = { "body.formName" = "0", "body.protocol" = "udp4", "body.path" = "none" }
"""
# Generated records name any host, so server and fuzzer get a network of their own: loopback alone.
# Syslog is held to UDP, since a socket file is no part of a network.
# PostgreSQL will not run as root, so all in there run as nobody.
_ALONE = ["--map-user=65534", "--map-group=65534", "--keep-caps", "--net"]
_LOOPBACK_UP = 0x8914, b"lo".ljust(16, b"\0") + b"\x01\x00".ljust(24, b"\0")


def generated(database: str) -> bool:
    with fresh_server(database, AUTH_RATE_LIMIT="0", LOGIN_MAX_FAILURES_PER_IP="0") as server:
        script(server, "0", "true", fields=[{"name": "0", "type": "enum", "values": [0]}])
        server.start().finish(server.launch("0"))
        (server.folder / "schemathesis.toml").write_text(_CONFIG)
        command = [
            *(Path(sys.executable).with_name("schemathesis"), "run"),
            *(f"{server.url}/api/v2/openapi.json", *_OPTIONS.split()),
            *("--header", f"Authorization: {server.api.headers['authorization']}"),
            *("--exclude-path-regex", _LEFT_OUT),
        ]
        done = subprocess.run(command, cwd=server.folder)
        return is_log_clean(server) and done.returncode == 0


def spoilt(database: str) -> bool:
    with fresh_server(database) as server:
        spoiler = Spoiler(server)
        server.start()
        has_passed = spoiler.run()
        return is_log_clean(server) and has_passed


def is_log_clean(server: Server) -> bool:
    print(*(entry for entry in server.stderr.split("\n2") if "Traceback" in entry), sep="\n")
    return "Traceback" not in server.stderr


if __name__ == "__main__":
    if sys.argv[1:] != ["alone"]:
        again = [sys.executable, "-m", "benchmarks.fuzz", "alone"]
        sys.exit(subprocess.run([program("unshare"), *_ALONE, *again]).returncode)
    import fcntl
    import socket

    fcntl.ioctl(socket.socket(), *_LOOPBACK_UP)
    sys.exit(sum(not fuzz(database) for fuzz in (generated, spoilt) for database in DATABASES))
