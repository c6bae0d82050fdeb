"""200 people with forms open and 50 watching output, while 20 playbooks run.

Ten minutes on each database; or name one (SQLite or PostgreSQL), and then the minutes.
Exits 1 on any error.
"""

import json
import random
import re
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil

from benchmarks.measure import DATABASES, fresh_server
from tests.harness.server import ADMIN_PASSWORD, Server, serve_examples
from tests.harness.tools import ROOT

PEOPLE, WATCHERS, JOBS = 200, 50, 20
THINK_SECONDS = (2, 8)


class Load:
    def __init__(self, server: Server, minutes: float) -> None:
        self.server, self.until = server, time.monotonic() + minutes * 60
        self.times, self.errors, self.running = defaultdict(list), [], [0] * JOBS
        self.heard = 0

    def call(self, kind: str, token: str, path: str, body: object = None) -> bytes:
        line, began = HTTPConnection(urlsplit(self.server.url).netloc, timeout=60), time.monotonic()
        data = None if body is None else json.dumps(body).encode()
        line.request("POST" if data else "GET", path, data, {"Authorization": token})
        answer = line.getresponse()
        if kind == "stream":
            while time.monotonic() < self.until and (piece := answer.read1()):
                self.heard += piece.count(b"event: output")
            content = b""
        else:
            content = answer.read()
            self.times[kind].append(time.monotonic() - began)
        line.close()
        assert answer.status == 200, f"{path}: {answer.status}"
        return content

    def person(self, token: str) -> None:
        step, screen, shown = "/form/step?form=New+server", {}, {}
        while self.pause(*THINK_SECONDS):
            if screen and random.random() < 0.3:
                self.call(
                    "reads", token, random.choice(["/", "/jobs", "/api/v2/job", "/form?form=Hello"])
                )
                continue
            answers = {
                "datacenter": random.choice(["bru", "lys"]),
                "role": random.choice(["web", "db"]),
            }
            # A browser names the fields that it shows, and is sent those that differ.
            body = {"screen": screen, "answers": answers, "known": list(shown.values())}
            reply = json.loads(self.call("form changes", token, step, body))
            screen = reply["screen"]
            shown |= dict(re.findall(r'data-field="(.+?)" data-fingerprint="(.+?)"', reply["html"]))

    def watcher(self, token: str) -> None:
        while self.pause(1, 2):
            if job_id := random.choice(self.running):
                self.call("reads", token, f"/jobs/{job_id}")
                self.call("stream", token, f"/api/v2/job/{job_id}/stream?results=0")

    def launcher(self, token: str, place: int) -> None:
        self.pause(place, place)
        while self.pause(0, 0):
            job_id = self.running[place] = json.loads(
                self.call("launches", token, "/api/v2/job", {"formName": "Talk"})
            )["id"]
            status = "queued"
            while status in ("queued", "running") and self.pause(1, 1):
                status = json.loads(
                    self.call("reads", token, f"/api/v2/job/{job_id}?output=false")
                )["status"]
            assert status in ("queued", "running", "success"), status

    def pause(self, least: float, most: float) -> bool:
        time.sleep(random.uniform(least, most))
        return time.monotonic() < self.until

    def start(self, work: object, *arguments: object) -> threading.Thread:
        def guarded() -> None:
            try:
                work(*arguments)
            except Exception as error:
                self.errors.append(repr(error))

        (thread := threading.Thread(target=guarded, daemon=True)).start()
        return thread


def mebibytes(server: Server) -> str:
    process, in_sandboxes = psutil.Process(server.process.pid), 0
    for child in process.children():
        with suppress(psutil.Error):
            if "playforms.forms.sandbox.child" in child.cmdline():
                in_sandboxes += child.memory_info().rss
    return f"{process.memory_info().rss / 2**20:.0f}+{in_sandboxes / 2**20:.0f}"


def run(database: str, minutes: str = "10") -> bool:
    with fresh_server(database, AUTH_RATE_LIMIT="0") as server:
        for form in (ROOT / "examples/forms").iterdir():
            server.write(f"forms/{form.name}", form.read_text())
        server.form(
            "Talk",
            {
                "debug": {"msg": "{{ item }}"},
                "loop": "{{ range(60) | list }}",
                "loop_control": {"pause": 1},
            },
        )
        serve_examples(server, FORMS_FOLDER_PATH="", ANSIBLE_PATH="")
        admin = server.api.headers["authorization"]
        tokens = [server.add_user(f"person{n}").headers["authorization"] for n in range(PEOPLE)]
        watchers = [
            server.sign_in("admin", ADMIN_PASSWORD).headers["authorization"]
            for _ in range(WATCHERS)
        ]
        load = Load(server, float(minutes))
        threads = [load.start(load.launcher, admin, place) for place in range(JOBS)]
        threads += [load.start(load.watcher, token) for token in watchers]
        threads += [load.start(load.person, token) for token in tokens]
        memory = []
        while load.pause(60, 60) or not memory:
            memory.append(mebibytes(server))
        for thread in threads:
            thread.join()
        for job_id in load.running:
            server.api.post(f"job/{job_id}/abort")
            server.finish(job_id)
        logged = [line for line in server.stderr.splitlines() if " INFO " not in line]
    print(database)
    for kind, times in load.times.items():
        p50, p99 = (sorted(times)[int(len(times) * share)] * 1000 for share in (0.5, 0.99))
        print(f"{len(times):,} {kind}: median {p50:.0f} ms, p99 {p99:.0f} ms")
    print(f"{load.heard:,} pieces of output heard")
    print("MiB of server+sandboxes by the minute:", *memory)
    print(
        f"{len(load.errors)} errors, {len(logged)} warnings or errors logged",
        *load.errors[:5],
        *logged[:5],
        sep="\n",
    )
    return not load.errors and not logged


if __name__ == "__main__":
    runs = [sys.argv[1:]] if sys.argv[1:] else [[database] for database in DATABASES]
    sys.exit(sum(not run(*arguments) for arguments in runs))
