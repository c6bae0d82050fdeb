"""Many callers at once hold up nobody else."""

import resource
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import httpx

from tests.harness.forms import computed
from tests.harness.jobs import Gate, events, output_of, script
from tests.harness.server import PLAYFORMS
from tests.harness.tools import program, wait_for
from tests.harness.web import Web


def crowd_client(server):
    limits = httpx.Limits(max_connections=None)
    api = server.api
    return httpx.Client(
        base_url=api.base_url, headers=api.headers, timeout=120, limits=limits, trust_env=False
    )


def test_an_outside_system_that_hangs_holds_up_only_its_own_forms(server):
    crowd, released = 150, threading.Event()
    with Web(lambda asked: asked.path == "/quick" or released.wait(200)) as web:
        for name in ("hangs", "quick"):
            server.form(name, fields=[computed("a", f"fn.fnRestBasic('get', '{web.url}/{name}')")])
        client = crowd_client(server.start())

        def value(form):
            answer = client.post("form/evaluate", json={"formName": form})
            return answer.json()["fields"]["a"]["value"]

        with ThreadPoolExecutor(crowd) as threads:
            try:
                waiting = [threads.submit(value, "hangs") for _ in range(crowd)]
                wait_for(lambda: len(web.received) == crowd, 40)
                assert server.get("ready") == {"status": "ready"}
                assert value("quick") is True
                assert not any(each.done() for each in waiting)
            finally:
                released.set()
            assert [each.result() for each in waiting] == [True] * crowd


def test_a_job_runs_while_more_connections_are_open_than_a_process_starts_with(server):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 4096), hard))
    server.command = [program("prlimit"), "--nofile=1024:4096", PLAYFORMS]
    script(server, "talks", "echo heard")
    address = urlsplit(server.start().url)
    server.get("profile")
    with ExitStack() as stack:
        for _ in range(1100):
            line = stack.enter_context(socket.create_connection((address.hostname, address.port)))
            line.sendall(b"GET /")
        job = server.finish(server.launch("talks"))
    assert (job["status"], "heard" in job["output"]) == ("success", True)


def test_launches_at_once_that_each_look_up_a_channel(any_server):
    server, crowd = any_server, 60
    approval = {"message": "Go?", "roles": ["admin"], "channels": ["off"]}
    server.form("held", approval=approval)
    channel = {"name": "off", "type": "webhook", "enabled": False}
    client = crowd_client(server.seed({"notifications": {"items": [channel]}}).start())
    with ThreadPoolExecutor(crowd) as threads:
        answers = threads.map(lambda _: client.post("job", json={"formName": "held"}), range(crowd))
        assert [answer.status_code for answer in answers] == [200] * crowd


def test_each_of_many_watchers_hears_all_and_a_stranger_nothing(any_server):
    server, gate, crowd = any_server, Gate(any_server.folder), 30
    script(server, "talks", f"{gate.script}; for n in $(seq 40); do echo $n; sleep .02; done")
    client, stranger = crowd_client(server.start()), server.add_user("kim")
    job_id, listening = server.launch("talks"), set()

    def watch(number):
        heard = ""
        for name, data in events(client, f"job/{job_id}/stream"):
            listening.add(number)
            heard += data["text"] if name == "output" else ""
        return heard

    with ThreadPoolExecutor(crowd) as threads:
        heard = threads.map(watch, range(crowd))
        wait_for(lambda: len(listening) == crowd)
        gate.open()
        for door in ("stream", "output", "events"):
            assert stranger.get(f"job/{job_id}/{door}").status_code == 404
        assert set(heard) == {output_of(server, job_id)}
    assert "39\n40\n" in output_of(server, job_id)
