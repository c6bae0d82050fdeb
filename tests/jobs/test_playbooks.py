import json
import os
import subprocess
import sys

import psutil
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    PublicFormat,
    load_ssh_private_key,
)

from tests.harness.git import GitRepository
from tests.harness.jobs import output_of, script
from tests.harness.seeds import credentials, private_key
from tests.harness.server import write_file
from tests.harness.sshd import sshd
from tests.harness.tools import wait_for

TEXTS = [
    "{{ lookup('pipe', 'touch executed') }}",
    "123",
    "true",
    "",
    "1:30",
    "é🔑 'q' \"d\" \\",
    "a\nb\n",
]


def save(expression, file):
    return {"copy": {"content": f"{{{{ {expression} | to_json }}}}", "dest": str(file)}}


def test_s3_a_playbook_gets_text_and_credentials_exactly_and_no_server_secret(any_server):
    server, file = any_server, any_server.folder / "received.json"
    answers = {f"t{index}": text for index, text in enumerate(TEXTS)}
    variables = (
        "query('env', 'DB_PW', 'ENCRYPTION_SECRET', 'ADMIN_PASSWORD', 'DATABASE_URL', 'OWN')"
    )
    server.form(
        "echo",
        save(f"[[{', '.join(answers)}], login.password, pin, {variables}]", file),
        {"debug": {"msg": "{{ login.password }} {{ pin }}"}},
        fields=[
            *({"name": n, "type": "textarea"} for n in answers),
            {"name": "pin", "type": "password"},
        ],
        credentials={"login": "prod"},
    )
    server.seed(credentials("nonprod", {"name": "prod", "password": "${DB_PW}"}))
    server.start(DB_PW="a$b$$c${HOME}", OWN="kept")
    job = server.finish(server.launch("echo", pin="Zq7-marker", **answers))
    assert job["status"] == "success", job["output"]
    assert json.loads(file.read_text()) == [
        TEXTS,
        "a$b$$c${HOME}",
        "Zq7-marker",
        ["", "", "", "", "kept"],
    ]
    assert not (server.data / "playbooks/executed").exists()
    seen = f"{job} {server.log} {server.sql('SELECT * FROM jobs')}"
    assert "Zq7-marker" not in seen
    assert "a$b$$c" not in seen


def test_failures_say_why_and_jobs_are_private(server):
    server.form("fails", {"fail": {"msg": "<b>no</b>"}})
    server.form("lost", {"debug": {}}, credentials={"login": "absent"})
    server.start()
    failed, lost = server.finish(server.launch("fails")), server.finish(server.launch("lost"))
    assert (failed["status"], lost["status"]) == ("failed", "failed")
    assert "[ERROR]: Playbook failed with status (2)" in failed["output"]
    assert "No credential matches 'absent'" in lost["output"]
    assert "<b>" not in server.get(f"job/{failed['id']}")["output"]
    assert [job["id"] for job in server.get("job")["records"]] == [lost["id"], failed["id"]]
    kim = server.add_user("kim")
    assert (kim.get("job").json()["count"], kim.get(f"job/{lost['id']}").status_code) == (0, 404)


def test_launch_keys_logins_uploads_and_results(server):
    repository = GitRepository(server.folder / "origin", {"playbooks/site/empty": ""})
    vault = server.folder / "origin/playbooks/site/vault.yaml"
    vault.write_text("sealed: opened\n")
    write_file(server.folder / "pw", "vault-marker")
    encrypt = [
        "-m",
        "ansible.cli.vault",
        "encrypt",
        f"--vault-password-file={server.folder}/pw",
        vault,
    ]
    subprocess.run(
        [sys.executable, *encrypt], check=True, stdin=subprocess.DEVNULL, capture_output=True
    )
    file = server.folder / "received.json"
    seen = "[sealed, ansible_user, ansible_password, lookup('file', sheet.path), sheet.originalname, __jobid__, ansibleforms_user, ansible_check_mode, ansible_diff_mode, ansible_play_hosts]"
    tasks = [
        {"name": "Save", "check_mode": False, "run_once": True, "diff": False, **save(seen, file)},
        {
            "name": "Log",
            "check_mode": False,
            "run_once": True,
            "shell": "mkdir .joblogs; echo {{ ansible_password }} logged > .joblogs/job_log_{{ __jobid__ }}.log",
        },
        {
            "name": "Only b",
            "fail": {"msg": "no {{ ansible_password }}"},
            "when": "inventory_hostname == 'b'",
            "ignore_errors": True,
        },
    ]
    play = {"hosts": "all", "gather_facts": False, "vars_files": ["vault.yaml"]}
    play["tasks"] = [{"block": tasks, "tags": "wanted"}, {"fail": {}}]
    hosts = f"a\nb\nc\n[all:vars]\nansible_connection=local\nansible_python_interpreter={sys.executable}\n"
    commit = repository.commit({"playbooks/site/keys.yaml": [play], "playbooks/site/hosts": hosts})
    keys = {
        "playbookSubPath": "site",
        "inventory": "hosts",
        "tags": "wanted",
        "limit": "a,b",
        "check": True,
        "diff": True,
    }
    keys |= {
        "ansibleCredentials": "ssh",
        "vaultCredentials": "vault",
        "userExtravars": "username",
        "keepExtravars": True,
    }
    server.form("keys", fields=[{"name": "sheet", "type": "file"}], **keys)
    logins = credentials(
        {"name": "ssh", "user": "svc", "password": "ssh-marker"},
        {"name": "vault", "password": "vault-marker"},
    )
    server.seed(
        logins
        | {
            "repositories": {
                "items": [{"name": "site", "uri": repository.uri, "use_for_playbooks": True}]
            }
        }
    )
    upload = server.start().api.post("job/upload", files={"file": ("a.csv", b"1;2")}).json()
    job = server.finish(server.launch("keys", sheet=upload))
    assert (job["status"], job["commit"], job["job_log"]) == (
        "success",
        commit,
        "******** logged\n",
    ), job["output"]
    assert json.loads(file.read_text()) == [
        "opened",
        "svc",
        "ssh-marker",
        "1;2",
        "a.csv",
        job["id"],
        {"username": "admin"},
        True,
        True,
        ["a", "b"],
    ]
    results = server.get(f"job/{job['id']}/events")["records"]
    assert sorted((r["task"], r["host"], r["status"], r["message"]) for r in results) == [
        ("Log", "a", "changed", ""),
        ("Only b", "a", "skipped", ""),
        ("Only b", "b", "ignored", "no ********"),
        ("Save", "a", "changed", ""),
    ]
    assert (
        json.loads(
            (
                server.data / f"repositories/site/playbooks/site/extravars_{job['id']}.json"
            ).read_text()
        )["__limit__"]
        == "a,b"
    )
    assert not list(server.data.glob("runs/*/*"))


def test_a_playbook_signs_in_with_a_credentials_key(server):
    key = private_key()
    public = (
        load_ssh_private_key(key.encode(), None)
        .public_key()
        .public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH)
    )
    with sshd(server.folder / "sshd", public) as (user, port):
        server.form("ssh", ansibleCredentials="key", inventory="127.0.0.1,")
        options = {
            "ansible_port": port,
            "ansible_ssh_common_args": "-oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null",
            "ansible_ssh_args": "",
        }
        server.write(
            "playbooks/ssh.yaml",
            [{"hosts": "all", "gather_facts": False, "vars": options, "tasks": [{"raw": "true"}]}],
        )
        server.seed(
            credentials({"name": "key", "credential_type": "ssh", "user": user, "client_key": key})
        ).start()
        job = server.finish(server.launch("ssh"))
    assert job["status"] == "success", job["output"]


def test_j3_twenty_megabytes_of_output(server):
    server.form(
        "much",
        {"debug": {"msg": "{{ ['é🔑' ~ 'x' * 94] * 2000 }}"}, "loop": "{{ range(100) | list }}"},
    )
    job = server.start().finish(server.launch("much"))
    assert (job["status"], job["output"].count("é🔑")) == ("success", 200_000)
    assert "PLAY RECAP" in job["output"][-400:]
    tail = server.get(f"job/{job['id']}/output?from=-2")
    assert (tail["next"], tail["text"].count("\n"), tail["more"]) == (job["lines"], 2, False)


def test_j4_an_abort_ends_every_process_of_the_job(any_server):
    server, mark = any_server, f"600.{os.getpid()}"
    server.form(
        "sleeps",
        {"shell": f"trap '' TERM; setsid nohup sleep {mark} >/dev/null 2>&1 & sleep {mark}"},
    )
    job_id = server.start().launch("sleeps")

    def sleepers():
        return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", mark]]

    wait_for(lambda: len(sleepers()) == 2)
    server.post(f"job/{job_id}/abort")
    assert server.api.post(f"job/{job_id}/abort").status_code == 409
    job = server.finish(job_id)
    assert (job["status"], sleepers()) == ("aborted", [])
    assert "Aborted by admin" in job["output"]


def test_j6_and_a3_passwords_and_extravars_stay_unseen(server):
    roles = [
        {"name": "admin", "groups": ["local/admins"]},
        {"name": "public", "groups": [], "options": {"showExtravars": False}},
    ]
    roles[0]["options"] = {"showExtravars": True}
    server.write("config.yaml", {"roles": roles})
    fields = [{"name": "pin", "type": "password"}, {"name": "note", "type": "text"}]
    server.form(
        "pin", {"assert": {"that": "pin[:4] == 'Zq7\"'"}}, {"debug": {"var": "pin"}}, fields=fields
    )
    kim, answers = server.start().add_user("kim"), {"pin": 'Zq7"-marker', "note": "plain-note"}
    body = {"formName": "pin", "rawFormData": answers}
    job = server.finish(kim.post("job", json=body | {"verbose": True}).json()["id"])
    assert (job["status"], job["extravars"]["pin"], job["extravars"]["note"]) == (
        "success",
        "**NOLOG**",
        "plain-note",
    )
    shown = [
        job,
        server.post("form/evaluate", body),
        server.post("job", body | {"dryRun": True}),
        server.log,
    ]
    assert "-marker" not in str([*shown, server.get(f"job/{job['id']}/rawformdata")])
    assert "plain-note" not in kim.get(f"job/{job['id']}").text + kim.get("job").text
    assert kim.post("form/evaluate", json=body).json()["extravars"] is None


def test_output_past_the_limit_keeps_its_end_and_a_split_secret_is_masked(server):
    printing = "printf '%065530dsplit-' 0; sleep 0.2; printf 'marker\\0\\377\\n'; seq 600000; printf 'the end'"
    script(server, "much", printing, fields=[{"name": "pin", "type": "password"}])
    job = server.start(JOB_OUTPUT_MAX_MB="1").finish(server.launch("much", pin="split-marker"))
    text = output_of(server, job["id"])
    assert (job["status"], len(text) < 2.3 * 2**20) == ("success", True)
    assert text.startswith("0" * 65530 + "********\ufffd\n1\n")
    assert "bytes are left out here (JOB_OUTPUT_MAX_MB)" in text
    assert text.endswith("600000\nthe end\nok: [Playbook finished] with status (0)\n")


def test_ssh_can_ask_for_a_credentials_password(server):
    # As OpenSSH does: it runs the program that SSH_ASKPASS names.
    ssh = server.folder / "ssh"
    ssh.write_text(f'#!/bin/sh\n"$SSH_ASKPASS" "password: " > {server.folder}/heard\n')
    ssh.chmod(0o755)
    server.form("ssh", ansibleCredentials="login", inventory="127.0.0.1,")
    play = {"hosts": "all", "gather_facts": False, "vars": {"ansible_ssh_executable": str(ssh)}}
    server.write("playbooks/ssh.yaml", [play | {"tasks": [{"raw": "true"}]}])
    server.seed(credentials({"name": "login", "user": "svc", "password": "sésame"})).start()
    job = server.finish(server.launch("ssh"))
    assert job["status"] == "success", job["output"]
    assert (server.folder / "heard").read_text().strip() == "sésame"


def test_an_integer_past_64_bits_stays_whole(server):
    serial = 2**70 + 1
    server.form("big", {"debug": {"var": "data.serial"}}, fields=[{"name": "data", "type": "yaml"}])
    answers = {"data": f"serial: {serial}"}
    shown = server.start().post("form/evaluate", {"formName": "big", "rawFormData": answers})
    assert shown["extravars"] == {"data": {"serial": serial}}
    step = server.post(f"{server.url}/form/step?form=big", {"answers": answers})
    assert step["kept"] == {"data": {"serial": serial}}
    job = server.finish(server.launch("big", **answers))
    assert job["extravars"]["data"] == {"serial": serial}
    assert str(serial) in job["output"]
