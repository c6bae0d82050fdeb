"""Jobs outlast their server, its database, and each other's replicas."""

import signal
import time
from contextlib import ExitStack

import psutil
import pytest

from tests.harness.jobs import Gate, events, output_of, reach, script, status_of, steps
from tests.harness.postgres import Postgres
from tests.harness.seeds import credentials
from tests.harness.server import Server
from tests.harness.tools import wait_for

APPROVAL = {"message": "Go on?", "roles": ["admin"]}


@pytest.fixture
def replicas(tmp_path, postgres):
    """Makes processes that share a database, and no folder."""
    url = postgres.create_database()
    with ExitStack() as stack:
        yield lambda name, **more: stack.enter_context(
            Server(tmp_path / name, DATABASE_URL=url, NODE_TIMEOUT_SECONDS="4", **more)
        )


def test_o1_a_playbook_outlives_a_killed_server(any_server):
    server, first, second = any_server, Gate(any_server.folder, "1"), Gate(any_server.folder, "2")
    server.form(
        "long",
        *({"name": f"Task {n}", "shell": gate.script} for n, gate in enumerate((first, second))),
    )
    job_id = server.start().launch("long")
    first.wait()
    server.kill()
    first.open()
    second.wait()
    assert status_of(server.start(), job_id) == "running"
    server.kill()
    second.open()
    wait_for(lambda: list(server.data.glob("runs/*/*/result")))
    job = server.start().finish(job_id)
    assert (job["status"], first.count, second.count) == ("success", 1, 1)
    assert [
        job["output"].count(text) for text in ("TASK [Task 0]", "TASK [Task 1]", "PLAY RECAP")
    ] == [1, 1, 1]
    assert server.get(f"job/{job_id}/events")["count"] == 2


def test_a_kill_between_steps_and_while_awaiting_approval(any_server):
    server = any_server
    gates = [Gate(server.folder, name) for name in "abc"]
    steps(
        server,
        "three",
        {
            "a": gates[0].script,
            "b": (gates[1].script, {"approval": APPROVAL}),
            "c": gates[2].script,
        },
    )
    job_id = server.start().launch("three")
    gates[0].wait()
    server.kill()
    for gate in gates:
        gate.open()
    reach(server.start(), job_id, "approve")
    server.kill()
    # With no room for playbooks, the next step is queued and has not started when the kill comes.
    server.start(MAX_CONCURRENT_JOBS="0").post(f"job/{job_id}/approve")
    server.kill()
    schema = "dbos." if "postgres" in server.environment["DATABASE_URL"] else ""
    server.sql(f"DELETE FROM {schema}workflow_status")
    job = server.start(MAX_CONCURRENT_JOBS="5").finish(job_id)
    assert (job["status"], [gate.count for gate in gates]) == ("success", [1, 1, 1])


def test_a_run_whose_supervisor_is_gone_is_abandoned_and_not_run_again(server):
    gate = Gate(server.folder)
    script(server, "lost", f"echo before; {gate.script}")
    job_id = server.start().launch("lost")
    gate.wait()
    wait_for(lambda: "before" in output_of(server, job_id))
    run = psutil.Process(server.process.pid).children(recursive=True)
    server.kill()
    run[0].kill()
    job = server.start().finish(job_id)
    assert (job["status"], gate.count) == ("abandoned", 1)
    assert job["output"].startswith("before\r\n[ERROR]: The run was interrupted")
    assert not psutil.Process(server.process.pid).children()
    gate.open()
    assert server.finish(server.launch("lost"))["status"] == "success"


def test_sigterm_drains(server):
    gate = Gate(server.folder)
    script(server, "slow", gate.script)
    running = server.start(DRAIN_SECONDS="100").launch("slow")
    gate.wait()
    server.process.send_signal(signal.SIGTERM)
    wait_for(lambda: server.anonymous.get("ready").status_code == 503)
    wait_for(lambda: server.sql("SELECT state FROM nodes") == [("draining",)])
    later = server.launch("slow")
    gate.open()
    assert server.process.wait(60) == 0
    assert server.sql("SELECT id, status FROM jobs ORDER BY id") == [
        (running, "success"),
        (later, "queued"),
    ]
    assert (server.start().finish(later)["status"], gate.count) == ("success", 2)


def test_a_database_outage_loses_nothing(tmp_path):
    with (
        Postgres() as postgres,
        Server(tmp_path, DATABASE_URL=postgres.create_database()) as server,
    ):
        gate = Gate(tmp_path)
        steps(server, "two", {"a": f"seq 1 100; {gate.script}; seq 101 200", "b": "true"})
        job_id = server.start(NODE_TIMEOUT_SECONDS="4").launch("two")
        gate.wait()
        assert server.api.get("job").is_success
        postgres.stop()
        gate.open()
        assert server.api.get("job").status_code == 503
        time.sleep(10)
        postgres.start()
        wait_for(lambda: server.api.get("job").is_success)
        job = server.finish(job_id)
        assert (job["status"], gate.count) == ("success", 1)
        assert output_of(server, job["subjobs"][0]).split()[:201] == [
            *map(str, range(1, 201)),
            "ok:",
        ]


def test_two_replicas_boot_at_once_and_converge_on_a_seed(replicas):
    one, other = (replicas(name).seed(credentials("a", "b")).spawn() for name in ("one", "other"))
    for each in (one, other):
        each.wait_until_ready()
    assert one.sql("SELECT count(*) FROM credentials UNION ALL SELECT count(*) FROM users") == [
        (2,),
        (1,),
    ]
    assert (one.stderr + other.stderr).count("Created the database schema") == 1
    wait_for(lambda: one.check("nodes")["value"] == "2 running")
    one.seed(credentials("a", "b", "c")).apply()
    wait_for(lambda: one.check("nodes")["value"] == "1 of 2 with another or a broken seed")
    assert (other.check("configSeed")["status"], len(other.records("credential"))) == ("warning", 3)
    assert other.seed(credentials("a", "b", "c")).apply()["created"] == []
    wait_for(
        lambda: (
            {each.check(key)["status"] for each in (one, other) for key in ("nodes", "configSeed")}
            == {"ok"}
        )
    )


def test_a_runners_jobs_run_only_on_its_worker_and_any_replica_follows_them(replicas, tmp_path):
    front, worker, gate = replicas("front"), replicas("worker"), Gate(tmp_path)
    for each in (front, worker):
        script(
            each,
            "far",
            f'pwd; cat "$(dirname "${{1#*@}}")"/uploads/*; {gate.script}',
            runner="edge",
            fields=[{"name": "f", "type": "file"}],
        )
    front.seed({"runners": {"items": [{"name": "edge", "type": "rte"}]}}).start(METRICS_TOKEN="m")
    job_id = front.launch(
        "far", f=front.api.post("job/upload", files={"file": ("a", b"uploaded\n")}).json()
    )
    assert "the runner 'edge'" in front.get(f"job/{job_id}")["waiting_for"]
    assert (front.check("runners")["status"], gate.count) == ("error", 0)
    metrics = front.anonymous.get("metrics", headers={"Authorization": "Bearer m"}).text
    assert 'playforms_queued_jobs{queue="runner:edge"} 1.0' in metrics
    worker.work("--runner", "edge")
    heard = ""
    for name, data in events(front.api, f"job/{job_id}/stream"):
        heard += data["text"] if name == "output" else ""
        if name == "output" and heard == f"{worker.data}/playbooks\nuploaded\n":
            front.post(f"job/{job_id}/abort")
    assert (data, front.check("runners")["status"]) == ({"status": "aborted"}, "ok")


def test_a_dead_workers_work_is_taken_over(replicas, tmp_path):
    front = replicas("front", MAX_CONCURRENT_JOBS="0")
    dying, heir = (replicas(name, MAX_CONCURRENT_JOBS="1") for name in ("dying", "heir"))
    gate = Gate(tmp_path)
    for each in (front, dying, heir):
        steps(each, "two", {"a": (gate.script, {"continue": True}), "b": "true"})
        script(each, "quick", "true")
    front.start()
    dying.work()
    two = front.launch("two")
    gate.wait()
    quick = front.launch("quick")
    dying.kill()
    heir.work()
    job = front.finish(two)
    assert (job["status"], [step["status"] for step in job["steps"]]) == (
        "warning",
        ["abandoned", "success"],
    )
    assert (front.finish(quick)["status"], gate.count) == ("success", 1)
    # Back after all, it records how its playbook really ended.
    gate.open()
    dying.work()
    reach(front, job["subjobs"][0], "success")
    assert gate.count == 1
