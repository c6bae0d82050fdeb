import json

from tests.harness.seeds import credentials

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
