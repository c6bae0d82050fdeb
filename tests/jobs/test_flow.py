"""Steps, approvals, limits and rights."""

from concurrent.futures import ThreadPoolExecutor

from tests.harness.jobs import Gate, events, output_of, reach, script, status_of, steps
from tests.harness.tools import wait_for

ROLES = [
    {"name": "admin", "groups": ["local/admins"]},
    {"name": "lead", "groups": ["local/leads"]},
    {"name": "public", "groups": []},
]
APPROVAL = {
    "title": "Make $(vm.name)?",
    "message": "<b>$(vm.name)</b> $(pin) $(absent)",
    "roles": ["lead"],
}
SHOW_EXTRAVARS = 'cat "${1#*@}"'


def step_statuses(job):
    return " ".join(step["status"] for step in job["steps"])


def test_j1_steps_run_in_turn(any_server):
    server, file = any_server, any_server.folder / "written"
    server.form("write", {"shell": f"sleep 1; echo first > {file}"})
    server.form("read", {"command": f"grep first {file}"})
    server.form(
        "both",
        type="multistep",
        steps=[{"name": n, "type": "ansible", "playbook": f"{n}.yaml"} for n in ("write", "read")],
    )
    job = server.start().finish(server.launch("both"))
    first, second = (server.get(f"job/{each}") for each in job["subjobs"])
    assert (job["status"], step_statuses(job), first["parent_id"]) == (
        "success",
        "success success",
        job["id"],
    )
    assert first["end"] <= second["start"]
    assert [each["target"] for each in server.get("job")["records"]] == ["read", "write", "both"]


def test_keys_conditions_continue_and_always(server):
    fields = [
        {"name": "size", "type": "number", "model": "net.size", "default": 4},
        {"name": "extra", "type": "checkbox"},
    ]
    scripts = {
        "keyed": (SHOW_EXTRAVARS, {"key": "net"}),
        "optional": ("true", {"ifExtraVar": "extra"}),
        "shaky": ("exit 1", {"continue": True}),
        "last": "true",
    }
    steps(server, "mild", scripts, fields=fields)
    steps(
        server, "grave", {"fails": "exit 1", "next": "true", "cleanup": ("true", {"always": True})}
    )
    server.start()
    mild, grave = server.finish(server.launch("mild")), server.finish(server.launch("grave"))
    assert (mild["status"], step_statuses(mild)) == ("warning", "success skipped failed success")
    assert (grave["status"], step_statuses(grave)) == ("failed", "failed skipped success")
    received = output_of(server, mild["subjobs"][0])
    assert ('"size": 4' in received, "extra" in received, "ansibleforms_user" in received) == (
        True,
        False,
        True,
    )
    assert "MULTISTEP RECAP" in mild["output"]
    assert step_statuses(server.finish(server.launch("mild", extra=True))).startswith(
        "success success"
    )


def test_approvals(any_server):
    server, gate = any_server, Gate(any_server.folder)
    gate.open()
    fields = [
        {"name": "name", "type": "text", "model": "vm.name"},
        {"name": "pin", "type": "password"},
    ]
    server.write("config.yaml", {"roles": ROLES})
    script(server, "vm", gate.script, fields=fields, approval=APPROVAL)
    script(server, "own", "true", approval=APPROVAL | {"allowSelf": True})
    server.start()
    lead, other_lead, kim = (
        server.add_user("lead", "leads"),
        server.add_user("lee", "leads"),
        server.add_user("kim"),
    )
    job_id = lead.post(
        "job", json={"formName": "vm", "rawFormData": {"name": "<a>", "pin": "p"}}
    ).json()["id"]
    approval = other_lead.get(f"job/{job_id}").json()["approval"]
    assert (approval["title"], approval["message"]) == (
        "Make <a>?",
        "<b>&lt;a&gt;</b> **NOLOG** $(absent)",
    )
    assert "Make <a>?" in other_lead.get("job").json()["records"][0]["approval"]
    assert [each.get("job/approvals").json() for each in (lead, other_lead, kim)] == [0, 1, 0]
    assert [each.post(f"job/{job_id}/approve").status_code for each in (lead, kim)] == [403, 404]
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(
            lambda client: client.post(f"job/{job_id}/approve").status_code,
            [other_lead, server.api] * 3,
        )
        assert sorted(answers) == [200, 409, 409, 409, 409, 409]
    assert (server.finish(job_id)["status"], gate.count) == ("success", 1)
    rejected = server.launch("vm")
    assert lead.post(f"job/{rejected}/reject").json() == {
        "message": f"Job {rejected} has been rejected"
    }
    assert (status_of(server, rejected), gate.count) == ("rejected", 1)
    own = lead.post("job", json={"formName": "own"}).json()["id"]
    assert lead.post(f"job/{own}/approve").is_success


def test_abort_rights_and_steps(server):
    gate = Gate(server.folder)
    steps(server, "two", {"waits": gate.script, "cleanup": ("true", {"always": True})})
    script(server, "firm", gate.script, abortable=False)
    server.write(
        "config.yaml", {"roles": [ROLES[0], ROLES[2] | {"options": {"showAllJobLogs": True}}]}
    )
    two, firm, kim = server.start().launch("two"), server.launch("firm"), server.add_user("kim")
    gate.wait(2)
    assert [kim.post(f"job/{two}/abort").status_code, kim.delete(f"job/{two}").status_code] == [
        403,
        403,
    ]
    assert [
        server.api.post(f"job/{firm}/abort").status_code,
        server.api.delete(f"job/{firm}").status_code,
    ] == [403, 409]
    server.post(f"job/{two}/abort")
    job = server.finish(two)
    assert (job["status"], step_statuses(job)) == ("aborted", "aborted skipped")
    gate.open()
    assert server.finish(firm)["status"] == "success"
    assert server.api.delete(f"job/{two}").json() == {"message": "job deleted"}
    assert [each["id"] for each in server.get("job")["records"]] == [firm]


def test_limits_keep_the_rest_queued_in_order(any_server):
    server, gate, order = any_server, Gate(any_server.folder), any_server.folder / "order"
    note = f"grep __jobid__ \"${{2#*@}}\" | cut -d' ' -f3 >> {order}; {gate.script}"
    script(server, "single", note, maxConcurrentJobs=1)
    script(server, "plain", gate.script)
    server.start(MAX_CONCURRENT_JOBS="2")
    singles = [server.launch("single") for _ in range(4)]
    plain = [server.launch("plain") for _ in range(2)]
    gate.wait(2)
    assert [each["id"] for each in server.get("job?status=running")["records"]] == [
        plain[0],
        singles[0],
    ]
    assert "earlier job of this form" in server.get(f"job/{singles[1]}")["waiting_for"]
    assert "free worker" in server.get(f"job/{plain[1]}")["waiting_for"]
    server.post(f"job/{singles.pop(1)}/abort")
    gate.open()
    assert {server.finish(each)["status"] for each in singles + plain} == {"success"}
    assert list(map(int, order.read_text().split())) == singles
    page = server.get(f"job?form=single&records=2&before={singles[-1]}&status=success,aborted")[
        "records"
    ]
    assert [each["status"] for each in page] == ["success", "aborted"]


def test_a_retried_launch_gives_the_same_job(any_server):
    script(any_server, "once", "true", fields=[{"name": "a", "type": "text"}])
    api = any_server.start().api

    def launch(text):
        return api.post(
            "job",
            json={"formName": "once", "rawFormData": {"a": text}},
            headers={"Idempotency-Key": "k"},
        )

    with ThreadPoolExecutor(5) as pool:
        assert {answer.json()["id"] for answer in pool.map(launch, "xxxxx")} == {1}
    assert (launch("y").status_code, any_server.get("job")["count"]) == (409, 1)


def test_relaunch_stored_answers_and_retention(server):
    fields = [
        {"name": "a", "type": "text"},
        {"name": "pin", "type": "password"},
        {"name": "dice", "type": "local_out", "expression": "Math.random()"},
    ]
    script(server, "again", "true", fields=fields)
    script(server, "never", "true", disableRelaunch=True)
    first = server.start().finish(server.launch("again", a="1"))
    same = server.finish(server.post(f"job/{first['id']}/relaunch")["id"])
    edited = server.finish(server.post(f"job/{first['id']}/relaunch", {"values": {"a": "2"}})["id"])
    assert same["extravars"] == first["extravars"]
    assert (
        edited["extravars"]["a"],
        edited["extravars"]["dice"] != first["extravars"]["dice"],
    ) == ("2", True)
    assert (
        server.api.post(f"job/{server.finish(server.launch('never'))['id']}/relaunch").status_code
        == 403
    )
    kim, record = (
        server.add_user("kim"),
        {"name": "mine", "form_name": "again", "form_data": '{"a": "3", "pin": "p"}'},
    )
    assert [kim.post("stored-jobs", json=record).status_code for _ in "12"] == [201, 409]
    (stored,) = kim.get("stored-jobs?form_name=again").json()["records"]
    assert stored["form_data"] == '{"a": "3"}'
    assert server.add_user("lee").get(f"stored-jobs/{stored['id']}").status_code == 404
    kim.put(f"stored-jobs/{stored['id']}", json={"expires_at": "2020-01-01T00:00:00"})
    assert kim.get("stored-jobs").json()["count"] == 0
    server.sql("""UPDATE jobs SET "end" = '2020-01-01 00:00:00.000000' WHERE id = 1""")
    server.restart(JOB_RETENTION_DAYS="30")
    wait_for(lambda: server.api.get("job/1").status_code == 404)
    assert server.sql("SELECT count(DISTINCT job_id) FROM job_output") == [(3,)]


def test_output_streams_and_resumes(any_server):
    server, gate = any_server, Gate(any_server.folder)
    script(server, "talks", f"echo one; echo two; {gate.script}; echo three")
    job_id = server.start().launch("talks")
    heard = ""
    for name, data in events(server.api, f"job/{job_id}/stream"):
        heard += data["text"] if name == "output" else ""
        if heard == "one\ntwo\n":
            break
    gate.open()
    rest = list(events(server.api, f"job/{job_id}/stream", headers={"Last-Event-ID": "1"}))
    assert "".join(data["text"] for name, data in rest if name == "output").startswith(
        "two\nthree\nok:"
    )
    assert rest[-1] == ("end", {"status": "success"})
    assert server.add_user("kim").get(f"job/{job_id}/stream").status_code == 404


def test_the_run_command(server):
    fields = [
        {"name": "code", "type": "number", "maxValue": 5},
        {"name": "tags", "type": "enum", "values": ["a", "b"], "multiple": True},
    ]
    steps(
        server,
        "cli",
        {
            "first": "echo said",
            "second": f"exit $({SHOW_EXTRAVARS} | grep '\"code' | cut -d' ' -f3)",
        },
        fields=fields,
    )
    token = server.start().post("profile/tokens", {"name": "ci"})["token"]

    def run(*arguments):
        return server.run("run", "cli", "--url", server.url, *arguments, PLAYFORMS_TOKEN=token)

    done = run("--set", "code=0")
    assert (done.returncode, "said\n" in done.stdout, "ended: success" in done.stderr) == (
        0,
        True,
        True,
    )
    assert run("--set", "code=3").returncode == 2
    assert (
        '"tags": [\n    "a",\n    "b"'
        in run("--set", "tags=b", "--set", "tags=a", "--dry-run").stdout
    )
    assert [
        (done.returncode, done.stderr.splitlines()[-1])
        for done in (run("--set", "code=9"), run("--set", "cod=1"))
    ] == [
        (1, "  code: code must be at most 5"),
        (1, "The form has no field 'cod': did you mean 'code'?"),
    ]
    assert server.get("job?steps=false")["count"] == 2
    reach(server, 1, "success")
