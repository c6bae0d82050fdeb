"""What can be run of deploy/ without a container engine or a cluster."""

import configparser
import json
import re
import shlex
import signal
import subprocess

import psutil
import pytest
import yaml

from tests.harness.git import GitRepository
from tests.harness.jobs import Gate, script
from tests.harness.seeds import credentials
from tests.harness.server import PLAYFORMS, Server, playbook, write_file
from tests.harness.tools import ROOT, program, wait_for

CHART = ROOT / "deploy/helm/playforms"


def render(folder, seed, *options):
    file = write_file(folder / "chart-seed.yaml", seed)
    command = [program("helm"), "template", "forms", CHART, "--set-file", f"seed={file}", *options]
    documents = yaml.safe_load_all(subprocess.check_output(command, env={"HOME": str(folder)}))
    return {(each["kind"], each["metadata"]["name"]): each for each in documents if each}


def test_the_chart_lints_and_a_changed_seed_rolls_nothing(tmp_path):
    options = [
        "--set",
        "ingress.host=forms.example.org,ingress.tlsSecret=t,filesSecret=f,backups.existingClaim=b",
    ]
    subprocess.run(
        [program("helm"), "lint", "--strict", CHART, *options],
        check=True,
        env={"HOME": str(tmp_path)},
    )
    before, after = (render(tmp_path, credentials(name), *options) for name in "ab")
    assert [key for key in before if before[key] != after[key]] == [("ConfigMap", "forms-seed")]
    server = before["Deployment", "forms-server"]["spec"]
    assert server["strategy"]["rollingUpdate"]["maxUnavailable"] == 0
    assert not any(
        "subPath" in each for each in server["template"]["spec"]["containers"][0]["volumeMounts"]
    )


def test_the_rendered_pods_boot_and_run_a_runners_job(tmp_path, postgres):
    form = {
        "name": "Far",
        "type": "ansible",
        "playbook": "p.yaml",
        "roles": ["public"],
        "runner": "Edge 1",
    }
    site = GitRepository(
        tmp_path / "site", {"forms/far.yaml": form, "playbooks/p.yaml": playbook({"debug": {}})}
    )
    seed = {
        "repositories": {
            "items": [
                {"name": "site", "uri": site.uri, "use_for_forms": True, "use_for_playbooks": True}
            ]
        },
        "runners": {"items": [{"name": "Edge 1", "type": "rte"}]},
    }
    rendered, url = (
        render(tmp_path, seed, "--set", "env.CONFIG_SEED_RELOAD_SECONDS=1"),
        postgres.create_database(),
    )
    pods = {
        name: each["spec"]["template"]["spec"]
        for (kind, name), each in rendered.items()
        if kind == "Deployment"
    }
    runner = next(name for name in pods if name.startswith("forms-runner-edge1-"))
    mount = tmp_path / "etc/playforms/seed"

    def project(version, content):
        """As the kubelet updates a ConfigMap's folder."""
        write_file(
            mount / version / "seed.yaml",
            render(tmp_path, content)["ConfigMap", "forms-seed"]["data"]["seed.yaml"],
        )
        (mount / "..next").symlink_to(version)
        (mount / "..next").replace(mount / "..data")

    def pod(name):
        (container,) = pods[name]["containers"]
        given = {
            each["name"]: each["value"].replace("/etc/", f"{tmp_path}/etc/")
            for each in container["env"]
        }
        assert pods[name]["terminationGracePeriodSeconds"] > int(given["DRAIN_SECONDS"])
        return Server(tmp_path / name, DATABASE_URL=url, **given), container

    project("..1", seed)
    (mount / "seed.yaml").symlink_to("..data/seed.yaml")
    (server, container), (worker, working) = pod("forms-server"), pod(runner)
    with server, worker:
        server.spawn(*container["args"]).wait_until_ready()
        worker.work(*working["args"][1:])
        for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
            assert server.anonymous.get(server.url + container[probe]["httpGet"]["path"]).is_success
        assert server.finish(server.launch("Far"))["status"] == "success"
        project("..2", seed | credentials("added"))
        wait_for(lambda: "added" in server.records("credential"))


def test_as_pid_1_sighup_applies_the_seed_and_sigterm_drains(server):
    dockerfile = (ROOT / "deploy/Dockerfile").read_text()
    tini, *between, _ = json.loads(re.search(r"ENTRYPOINT (.*)", dockerfile)[1])
    alone = [
        program("unshare"),
        "--map-root-user",
        "--pid",
        "--fork",
        "--mount-proc",
        "--kill-child",
    ]
    if subprocess.run([*alone, "true"]).returncode:
        pytest.skip("this system allows no PID namespace")
    server.command, gate = [*alone, program(tini), *between, PLAYFORMS], Gate(server.folder)
    script(server, "slow", f"{gate.script}; exit 3")
    job_id = server.seed(credentials("a")).start(DRAIN_SECONDS="60").launch("slow")
    (first,) = psutil.Process(server.process.pid).children()
    server.seed(credentials("b"))
    first.send_signal(signal.SIGHUP)
    wait_for(lambda: "b" in server.records("credential"))
    gate.wait()
    first.terminate()
    wait_for(lambda: server.anonymous.get("ready").status_code == 503)
    gate.open()
    assert server.process.wait(60) == 0
    assert server.sql("SELECT id, status FROM jobs") == [(job_id, "failed")]
    assert "USER 1000" in dockerfile


def test_the_compose_file_and_the_unit_start_a_server(server):
    service = yaml.safe_load((ROOT / "deploy/compose.yaml").read_text())["services"]["playforms"]
    given = {
        name: text.replace("/site", str(ROOT / "examples"))
        for name, text in service["environment"].items()
    }
    unit = configparser.RawConfigParser(strict=False)
    unit.read(ROOT / "deploy/systemd/playforms.service")
    server.spawn(*shlex.split(unit["Service"]["ExecStart"])[1:], **given).wait_until_ready()
    assert server.get("config/formlist")["errors"] == []
    subprocess.run(
        ["sh", "-c", unit["Service"]["ExecReload"].removeprefix("/bin/")],
        env={"MAINPID": str(server.process.pid)},
        check=True,
    )
    wait_for(lambda: server.log.count("Config seed applied") == 2)
    assert unit["Service"]["KillMode"] == "process"
