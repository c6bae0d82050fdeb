"""What the benchmarks share: servers on each database, clocks, and the table."""

import json
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import psutil

from tests.harness.postgres import Postgres
from tests.harness.server import Server
from tests.harness.tools import program

DATABASES = ("SQLite", "PostgreSQL")
Figures = Iterator[tuple[str, str]]


@contextmanager
def fresh_server(database: str, **environment: str) -> Iterator[Server]:
    """Not started yet. PostgreSQL runs with its default durability."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="playforms-bench-")))
        if database == "PostgreSQL":
            cluster = stack.enter_context(Postgres(durable=True))
            environment["DATABASE_URL"] = cluster.create_database()
        server = Server(folder, **environment)
        stack.callback(lambda: server.process and server.kill())
        yield server


def seconds(work: Callable[[], object], runs: int = 1) -> float:
    """The median of some runs."""
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return median(times)


def ms(work: Callable[[], object], runs: int = 1) -> str:
    taken = seconds(work, runs) * 1000
    return f"{taken:.1f} ms" if taken < 100 else f"{taken:,.0f} ms"


def rate(url: str, header: str = "") -> float:
    """Requests a second on four connections. Any failed request is an error."""
    command = [program("wrk"), "-t1", "-c4", "-d2s", *(["-H", header] if header else []), url]
    report = subprocess.check_output(command, text=True)
    assert "Non-2xx" not in report and "Socket errors" not in report, report
    return float(re.search(r"Requests/sec:\s+([\d.]+)", report)[1])


def memory(server: Server) -> float:
    """Resident MiB of the server and all that it started."""
    parent = psutil.Process(server.process.pid)
    return sum(each.memory_info().rss for each in (parent, *parent.children(True))) / 2**20


def api_rate(server: Server, path: str) -> float:
    return rate(server.url + path, f"Authorization: {server.api.headers['authorization']}")


def api_ms(
    server: Server, path: str, body: Callable[[], object] | None = None, runs: int = 30
) -> str:
    """On one kept connection, with a client that adds next to nothing."""
    line = HTTPConnection(urlsplit(server.url).netloc)
    headers = {"Authorization": server.api.headers["authorization"]}

    def call() -> None:
        line.request("POST" if body else "GET", path, body and json.dumps(body()).encode(), headers)
        answer = line.getresponse()
        assert answer.status == 200, answer.read()
        answer.read()

    call()
    return ms(call, runs)


def print_table(*measures: Callable[[str], Figures]) -> None:
    """One row per figure, and one column per database."""
    print(f"| Work | {' | '.join(DATABASES)} |\n|---|{'---|' * len(DATABASES)}", flush=True)
    for measure in measures:
        columns = [dict(measure(database)) for database in DATABASES]
        for work in columns[0]:
            print(f"| {work} | {' | '.join(column[work] for column in columns)} |", flush=True)
