"""The rows that were also measured on AnsibleForms, taken with the same outside tool."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.measure import Figures, fresh_server, ms, print_table, rate, seconds
from tests.harness.server import ADMIN_PASSWORD, Server
from tests.harness.tools import free_port, is_listening, shared, wait_for


class Workload:
    def __init__(self, server: Server) -> None:
        self.server = server

    def tool(self, *arguments: object) -> dict:
        command = [sys.executable, shared("bench/workload.py"), *map(str, arguments)]
        # The bare runs must use the same ansible-playbook as the server.
        path = f"{Path(sys.executable).parent}:{self.server.environment['PATH']}"
        environment = self.server.environment | {"PATH": path}
        return json.loads(subprocess.check_output(command, env=environment))

    def __call__(self, *arguments: object) -> dict:
        return self.tool(*arguments, "--url", self.server.url, "--password", ADMIN_PASSWORD)

    def rate(self, path: str) -> float:
        header = f"Authorization: {self.server.api.headers['authorization']}"
        return rate(self.server.url + path, header)

    def latency(self, route: str) -> str:
        taken = self("get", route, "--connections", 1, "--seconds", 1)
        assert not taken["errors"], taken
        return f"{taken['p50_ms']:.1f} ms"


@contextmanager
def workload(database: str, forms: int = 10, **environment: str) -> Iterator[Workload]:
    with fresh_server(database, **environment) as server:
        made = Workload(server)
        made.tool("make", server.data, "--forms", forms)
        server.start()
        yield made


def forms(database: str) -> Figures:
    for count in (10, 1_000, 10_000):
        with workload(database, count) as load:
            load.server.get("config/formlist")
            version = load.rate("/api/v2/version")
            if count == 10:
                yield "`version`", f"{version:,.0f} req/s"
            for work, route in ("one form", "config/form?name=ping"), ("list", "config/formlist"):
                found = load.rate(f"/api/v2/{route}")
                yield f"{count:,} forms: {work}", f"{found:,.0f} req/s ({found / version:.2f})"
            for work, path in ("home page", "/"), ("form page", "/form?form=ping"):
                yield f"{count:,} forms: {work}", load.latency(f"../..{path}")
            launched = load("launch", load.server.data, "--runs", 10)
            added = launched["server_s"]["median"] - launched["bare_s"]["median"]
            figure = f"{launched['ratio']:.2f} ({added * 1000:+.0f} ms)"
            yield f"{count:,} forms: launch to success, over a bare run", figure


def output(database: str) -> Figures:
    with workload(database) as load:
        for form, lines in ("lines", 20_000), ("big", 50_000):
            ran = load("output", load.server.data, form)
            assert (ran["status"], ran["lines_kept"]) == ("success", lines), ran
            yield (
                f"{lines:,}-line job: run, over a bare run",
                f"{ran['server_s'] / ran['bare_s']:.2f}",
            )
            yield f"{lines:,}-line job: read as HTML", load.latency(f"job/{ran['job']}")
            yield f"{lines:,}-line job: read as text", load.latency(f"job/{ran['job']}?text=true")
        served, bare = load("burst"), load.tool("floor", load.server.data)
        assert served["succeeded"] == 20, served
        yield "20 jobs at once, over 20 bare runs", f"{served['server_s'] / bare['bare_s']:.2f}"


def job_list(database: str) -> Figures:
    with workload(database) as load:
        filled = load("fill", "--seconds", 600)
        yield "Launches that wait for approval", f"{filled['jobs_per_s']:,.0f} a second"
        yield "Newest 500 of 10,000 jobs", f"{load.rate('/api/v2/job'):,.0f} req/s"
        yield "All 10,000 jobs", load.latency("job?records=10000")


def process(database: str) -> Figures:
    for count in (10, 100):
        with workload(database, count, PORT=str(free_port())) as load:
            server = load.server
            boots = []
            for _ in range(5):
                server.stop()
                boots.append(seconds(lambda server=server: _boot(server)))
            yield f"{count} forms: boot to ready", f"{sorted(boots)[2]:.2f} s"
            time.sleep(25)
            yield f"{count} forms: idle memory, all processes", f"{memory(server):.0f} MiB"
            if count == 10:
                check = ("forms", "check", server.data)
                yield "`forms check`, 10 forms", ms(lambda s=server, c=check: s.run(*c), 3)


def _boot(server: Server) -> None:
    server.spawn()
    wait_for(lambda: is_listening(int(server.environment["PORT"])), pause=0.01)
    wait_for(lambda: server.anonymous.get("ready").is_success, pause=0.01)


def memory(server: Server) -> float:
    """Resident MiB of the server and all that it started."""
    parent = psutil.Process(server.process.pid)
    return sum(each.memory_info().rss for each in (parent, *parent.children(True))) / 2**20


if __name__ == "__main__":
    print_table(forms, output, job_list, process)
