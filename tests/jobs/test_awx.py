import json

import pytest

from tests.harness.awx import FakeAwx
from tests.harness.jobs import output_of, status_of
from tests.harness.seeds import credentials
from tests.harness.tools import wait_for


def start(server, awx):
    server.seed(
        credentials({"name": "db", "password": "db-marker"}) | {"runners": {"items": [awx.runner]}}
    )
    return server.start()


def launched(server, awx, form, **answers):
    count, job_id = len(awx.jobs), server.launch(form, **answers)
    wait_for(lambda: len(awx.jobs) > count and server.get(f"job/{job_id}")["awx_id"])
    return job_id


@pytest.mark.parametrize("prefix", ["/api/v2", "/api/controller/v2"])
def test_a_job_template_is_tracked_through_an_outage_and_a_kill(server, prefix):
    keys = {
        "inventory": "Lab",
        "awxCredentials": ["Extra"],
        "executionEnvironment": "Minimal",
        "instanceGroups": "Edge",
    }
    keys |= {
        "limit": "web",
        "tags": "a,b",
        "scmBranch": "dev",
        "check": True,
        "credentials": {"login": "db"},
    }
    server.form("deploy", type="awx", template="Deploy", **keys)
    with FakeAwx(prefix) as awx:
        job_id = launched(start(server, awx), awx, "deploy")
        sent = awx.jobs[0]["sent"]
        assert json.loads(sent.pop("extra_vars"))["login"]["password"] == "db-marker"
        assert sent == {
            "job_type": "check",
            "diff_mode": False,
            "instance_groups": [1],
            "limit": "web",
            "job_tags": "a,b",
            "scm_branch": "dev",
            "inventory": 1,
            "execution_environment": 1,
            "credentials": [1, 2],
        }
        awx.emit("\x1b[0;32mone db-marker\x1b[0m")
        awx.emit(
            "three", counter=3, event="runner_on_ok", task="Ping", host_name="web", changed=True
        )
        wait_for(lambda: "one ********" in output_of(server, job_id))
        awx.is_down = True
        wait_for(lambda: "still tracked" in output_of(server, job_id))
        server.kill()
        awx.emit("two", counter=2)
        awx.is_down = False
        awx.end("successful", artifacts={"vm": "a", "api_token": "t"})
        job = server.start().finish(job_id)
        runner = server.records("runner")["tower"]["id"]
        assert server.post(f"awx/{runner}/check") == {"result": "AWX connection is OK"}
    assert (job["status"], len(awx.jobs), job["awx_artifacts"]) == (
        "success",
        1,
        {"vm": "a", "api_token": "**NOLOG**"},
    )
    assert [line for line in job["output"].splitlines() if "[" not in line] == [
        "one ********",
        "two",
        "three",
    ]
    assert [
        (r["task"], r["host"], r["status"]) for r in server.get(f"job/{job_id}/events")["records"]
    ] == [("Ping", "web", "changed")]


def test_j2_failures_workflows_and_cancelling(server):
    server.form(
        "held", type="awx", template="Deploy", approval={"message": "Sure?", "roles": ["admin"]}
    )
    server.form("release", type="aap", template="Release")
    server.form("absent", type="awx", template="Absent")
    server.form("unprompted", type="awx", template="Fixed", check=True)
    server.form("elsewhere", type="awx", template="Deploy", awx="nowhere")
    with FakeAwx() as awx:
        job_id = start(server, awx).launch("held")
        assert (status_of(server, job_id), awx.jobs) == ("approve", [])
        server.post(f"job/{job_id}/approve")
        wait_for(lambda: awx.jobs)
        awx.end("failed")
        assert (
            server.finish(job_id)["status"] == server.get("job")["records"][0]["status"] == "failed"
        )
        job_id = launched(server, awx, "release")
        server.post(f"job/{job_id}/abort")
        job = server.finish(job_id)
        assert (job["status"], awx.jobs[1]["cancelled_at"]) == (
            "aborted",
            "/api/v2/workflow_jobs/2/cancel/",
        )
        assert "canceled: [Deploy]" in job["output"]
        for form, reason in {
            "absent": "no job template",
            "unprompted": "does not prompt for job_type",
            "elsewhere": "nowhere",
        }.items():
            job = server.finish(server.launch(form))
            assert (job["status"], reason in job["output"], len(awx.jobs)) == ("failed", True, 2)
