"""The server's data folder is a small file system of its own, which the tests fill."""

import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.harness.tools import program, wait_for


@pytest.fixture
def cramped(server):
    mount = 'mount -t tmpfs -o size=16m none "$0" && exec "$@"'
    alone = [program("unshare"), "--map-root-user", "--mount", "sh", "-c", mount, str(server.data)]
    if subprocess.run([*alone, "true"]).returncode:
        pytest.skip("this system allows no mount namespace")
    server.command = [*alone, *server.command]
    server.seed(logins("old")).start()
    server.data = Path(f"/proc/{server.process.pid}/root{server.data}")
    server.get("profile")
    return server


@contextmanager
def full_disk(server):
    filler = server.data / "filler"
    with suppress(OSError):
        filler.write_bytes(bytes(16 * 2**20))
    assert filler.stat().st_size < 16 * 2**20
    yield
    filler.unlink()


def logins(host):
    items = [{"name": f"login-{n}", "host": host, "description": host * 600} for n in range(400)]
    return {"credentials": {"items": items}}


def hosts(server):
    return {record["host"] for record in server.records("credential").values()}


def test_an_apply_on_a_full_disk_changes_nothing_and_works_later(cramped):
    cramped.seed(logins("newer"))
    with full_disk(cramped):
        answer = cramped.api.post("config-seed/apply")
        assert answer.status_code == 500
        assert "disk is full" in answer.json()["details"]
        assert hosts(cramped) == {"old"}
        assert cramped.check("configSeed")["status"] == "error"
    cramped.apply()
    assert hosts(cramped) == {"newer"}
    assert cramped.check("configSeed")["status"] == "ok"
    assert "Traceback" not in cramped.stderr


def test_a_job_that_meets_a_full_disk_keeps_its_output(cramped, tmp_path):
    def gate(name):
        return {
            "shell": f"cd {tmp_path}; touch {name}-reached; until [ -e {name} ]; do sleep 0.1; done"
        }

    much = {"debug": {"msg": "{{ ['one-of-many'] * 3000 }}"}}
    cramped.form("printer", gate("full"), much, {"debug": {"msg": "the-last-line"}})
    wait_for(lambda: cramped.api.get("config/form?name=printer").is_success)
    job_id = cramped.launch("printer")
    wait_for((tmp_path / "full-reached").exists)
    with full_disk(cramped):
        (tmp_path / "full").touch()
        refused = cramped.api.post("job", json={"formName": "printer", "rawFormData": {}})
        assert refused.status_code == 503
        assert cramped.get(f"job/{job_id}")["status"] == "running"
        wait_for(lambda: "disk is full" in cramped.stderr or "No space" in cramped.stderr)
    job = cramped.finish(job_id)
    assert job["status"] == "success"
    assert (job["output"].count("one-of-many"), job["output"].count("the-last-line")) == (3000, 1)
    assert cramped.finish(cramped.launch("printer"))["status"] == "success"
