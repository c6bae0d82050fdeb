"""The rows that were also measured on AnsibleForms, taken with the same outside tool."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.measure import (
    Figures,
    api_ms,
    api_rate,
    fresh_server,
    memory,
    ms,
    seconds,
)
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
            version = api_rate(load.server, "/api/v2/version")
            if count == 10:
                yield "`version`", f"{version:,.0f} req/s"
            for work, route in ("one form", "config/form?name=ping"), ("list", "config/formlist"):
                found = api_rate(load.server, f"/api/v2/{route}")
                yield f"{count:,} forms: {work}", f"{found:,.0f} req/s ({found / version:.2f})"
            for work, path in ("home page", "/"), ("form page", "/form?form=ping"):
                yield f"{count:,} forms: {work}", api_ms(load.server, path)
            launched = load("launch", load.server.data, "--runs", 10)
            added = launched["server_s"]["median"] - launched["bare_s"]["median"]
            figure = f"{launched['ratio']:.2f} ({added * 1000:+.0f} ms)"
            yield f"{count:,} forms: launch to success, over a bare run", figure


def output(database: str) -> Figures:
    with workload(database) as load:
        for form, lines in ("lines", 20_000), ("big", 50_000):
            runs = [load("output", load.server.data, form) for _ in range(3)]
            for ran in runs:
                assert (ran["status"], ran["lines_kept"]) == ("success", lines), ran
            ratio = median(each["server_s"] / each["bare_s"] for each in runs)
            yield f"{lines:,}-line job: run, over a bare run", f"{ratio:.2f}"
            yield f"{lines:,}-line job: read as HTML", load.latency(f"job/{ran['job']}")
            yield f"{lines:,}-line job: read as text", load.latency(f"job/{ran['job']}?text=true")
            tail = f"/api/v2/job/{ran['job']}/output?from=-200"
            yield f"{lines:,}-line job: its last 200 lines", api_ms(load.server, tail)
            yield f"{lines:,}-line job: page", api_ms(load.server, f"/jobs/{ran['job']}")
        served, bare = load("burst"), load.tool("floor", load.server.data)
        assert served["succeeded"] == 20, served
        yield "20 jobs at once, over 20 bare runs", f"{served['server_s'] / bare['bare_s']:.2f}"


def job_list(database: str) -> Figures:
    with workload(database) as load:
        filled = load("fill", "--seconds", 600)
        yield "Launches that wait for approval", f"{filled['jobs_per_s']:,.0f} a second"
        yield "Newest 500 of 10,000 jobs", f"{api_rate(load.server, '/api/v2/job'):,.0f} req/s"
        yield "All 10,000 jobs", load.latency("job?records=10000")
        server = load.server
        columns = 'form, target, status, "user", user_type, job_type, start, owner, approval'
        ended = columns.replace("status", "'success'")
        for count in (100_000, 1_000_000):
            last = count // 10
            for _ in range(9):
                server.sql(
                    f"INSERT INTO jobs ({columns}) SELECT {ended} FROM jobs WHERE id <= {last}"
                )
            yield f"Newest 500 of {count:,} jobs", f"{api_rate(server, '/api/v2/job'):,.0f} req/s"
        yield "A million jobs: the list page", api_ms(server, "/jobs")
        yield (
            "A million jobs: filtered, oldest page",
            api_ms(server, "/api/v2/job?status=approve&before=600"),
        )
        yield (
            "A million jobs: a filter that finds none",
            api_ms(server, "/api/v2/job?form=held&status=failed"),
        )
        yield "A million jobs: one job", api_ms(server, "/api/v2/job/5")
        yield "A million jobs: home page", api_ms(server, "/")
        server.api = server.add_user("kim")
        yield "A million jobs: a plain user's list", api_ms(server, "/api/v2/job")
        yield "A million jobs: a plain user's home page", api_ms(server, "/")


def process(database: str) -> Figures:
    for count in (10, 100):
        with workload(database, count, PORT=str(free_port())) as load:
            server = load.server
            boots = []
            for _ in range(15):
                server.stop()
                boots.append(seconds(lambda server=server: _boot(server)))
            yield f"{count} forms: boot to ready", f"{median(boots):.2f} s"
            server.get("config/formlist")
            time.sleep(25)
            yield f"{count} forms: idle memory, all processes", f"{memory(server):.0f} MiB"
            if count == 10:
                check = ("forms", "check", server.data)
                yield "`forms check`, 10 forms", ms(lambda s=server, c=check: s.run(*c), 3)


def _boot(server: Server) -> None:
    server.spawn()
    wait_for(lambda: is_listening(int(server.environment["PORT"])), pause=0.01)
    wait_for(lambda: server.anonymous.get("ready").is_success, pause=0.01)


MEASURES = (forms, output, job_list, process)
