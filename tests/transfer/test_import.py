import pytest

from playforms.resources.kinds import BY_SECTION
from tests.harness.ansibleforms import load_sample, run_import
from tests.harness.instances import open_instance
from tests.harness.jobs import script
from tests.harness.seeds import credentials

PASSWORDS = {
    "admin": "Sample-Admin-1",
    "alice": "Alice-pass-1",
    "bob": "Bob-pass-2",
    "zoë": "Zoë-pässwörd-3",
}
SECRETS = {
    ("credentials", "ssh_deploy", "password"): "Deploy-secret-1",
    ("credentials", "cmdb", "password"): "Cmdb-secret-2",
    ("credentials", "awkward", "password"): 'it\'s "q" \\ ; é€🔑',
    ("runners", "awx-token", "token"): "Awx-token-4",
    ("runners", "awx-basic", "password"): "Awx-secret-5",
    ("repositories", "playbooks", "password"): "Git-secret-6",
    ("ldap", "", "bind_user_pw"): "Ldap-secret-7",
    ("settings", "", "mail_password"): "Mail-secret-8",
    ("sso", "sample-oidc", "client_secret"): "Oidc-secret-9",
}
ROLES = [{"name": role, "groups": [f"local/{role}s"]} for role in ("admin", "operator", "approver")]


@pytest.fixture
def theirs(mariadb):
    return load_sample(mariadb)


def test_the_sample_arrives_whole(any_server, mariadb, theirs):
    server = any_server
    server.write("config.yaml", {"roles": [*ROLES, {"name": "public", "groups": []}]})
    script(server, "Guarded", "true", fields=[{"name": "who", "type": "text"}])
    server.write("playbooks/hello.yaml", 'grep -c -e pending -e alice@ "${1#*@}"')
    done = run_import(server, mariadb, theirs)
    assert done.returncode == 0, done.stderr
    counts = (
        "4 users",
        "4 groups",
        "3 credentials",
        "2 runners",
        "1 sso",
        "1 ldap",
        "1 settings",
        "1 repositories",
        "10 jobs",
        "49 pieces",
        "2 schedules",
        "1 stored_jobs",
    )
    assert [count for count in counts if f"  {count}" not in done.stdout] == []
    assert "Left behind" not in done.stdout
    with open_instance(server.folder, server.environment["DATABASE_URL"]) as instance:
        assert {
            key: instance.store.get(BY_SECTION[key[0]], key[1]).values[key[2]] for key in SECRETS
        } == SECRETS
    server.start()
    clients = {name: server.sign_in(name, password) for name, password in PASSWORDS.items()}
    server.api = clients["admin"]
    assert {password[:7] for (password,) in server.sql("SELECT password FROM users")} == {"$argon2"}
    assert clients["zoë"].get("profile").json()["roles"] == ["operator", "public"]
    assert [job["id"] for job in server.get("job")["records"]] == list(range(56, 46, -1))
    assert [job["id"] for job in clients["alice"].get("job").json()["records"]] == [
        52,
        51,
        50,
        49,
        48,
    ]
    first = server.get("job/47?text=true")
    assert (first["extravars"]["app_password"], first["start"]) == (
        "**NOLOG**",
        "2027-01-02T17:46:44.000Z",
    )
    assert "PLAY RECAP" in first["output"]
    assert "Field-secret-10" not in str(
        [server.sql(f"SELECT * FROM {t}") for t in ("jobs", "job_output")]
    )
    assert server.get("job/53")["subjobs"] == [54, 55]
    assert {(each["paused"], each["next_run"]) for each in server.get("schedule")["records"]} == {
        (True, None)
    }
    assert server.get("stored-jobs")["records"][0]["form_data"] == '{"who": "stored"}'
    assert clients["bob"].get("job/52").json()["approval"]["title"] == "Greet pending"
    clients["bob"].post("job/52/approve").raise_for_status()
    assert "\n2\r\nok: [Playbook finished]" in server.finish(52)["output"]
    assert server.launch("Guarded") == 57


def test_what_cannot_be_imported_writes_nothing(server, mariadb, theirs):
    refusals = [
        (
            run_import(server, mariadb, theirs, ANSIBLEFORMS_ENCRYPTION_SECRET="wrong"),
            "is not the key",
        ),
        (run_import(server, mariadb, theirs, MYSQL_PWD="wrong"), "Access denied"),
        (
            run_import(server, mariadb, mariadb.create_database("CREATE TABLE users (id int)")),
            "not a database of AnsibleForms",
        ),
        (server.run("import", "postgresql://a@127.0.0.1/b"), "mysql://USER@HOST"),
    ]
    assert [(done.returncode, cause in done.stderr) for done, cause in refusals] == [(1, True)] * 4
    assert "Would import" in run_import(server, mariadb, theirs, "--dry-run").stdout
    assert list(server.data.iterdir()) == []
    server.start().post("credential", {"name": "own"})
    done = run_import(server, mariadb, theirs)
    assert (done.returncode, "1 in credentials" in done.stderr, server.get("job")["count"]) == (
        1,
        True,
        0,
    )


def test_seeded_records_win_and_the_rest_is_reported(server, mariadb, theirs):
    mariadb.execute(
        "UPDATE jobs SET status = 'running', extravars = 'not JSON' WHERE id = 56;"
        "UPDATE repositories SET cron = 'often';"
        "CREATE TABLE runners (id int); INSERT INTO runners VALUES (1);"
        "CREATE TABLE user_groups (user_id int, group_id int);"
        "INSERT INTO user_groups SELECT u.id, g.id FROM users u, `groups` g WHERE username = 'bob' AND name = 'admins'",
        theirs,
    )
    runner = {"name": "ours", "type": "awx", "uri": "http://127.0.0.1:1", "is_default": True}
    server.seed(
        credentials({"name": "cmdb", "user": "seeded"}) | {"runners": {"items": [runner]}}
    ).start()
    assert (
        run_import(server, mariadb, theirs, "--dry-run").returncode,
        server.get("job")["count"],
    ) == (0, 0)
    done = run_import(server, mariadb, theirs)
    for said in (
        "user:admin: the one that is here",
        "credential:cmdb: the one that is here",
        "cron expression",
        "table runners",
        "now abandoned: 56",
    ):
        assert said in done.stdout, done.stderr
    assert server.records("credential")["cmdb"]["user"] == "seeded"
    assert [name for name, each in server.records("runner").items() if each["is_default"]] == [
        "ours"
    ]
    assert server.records("group")["admins"]["users"] == ["admin", "bob"]


def test_a_database_with_the_tables_of_version_5(server, mariadb, theirs):
    mariadb.execute(
        "DELETE FROM awx WHERE id = 2; ALTER TABLE awx DROP name, DROP is_default, DROP description;"
        "CREATE TABLE oidc SELECT enable, issuer, client_id, client_secret AS secret_id, groupfilter FROM oauth2_providers;"
        "DROP TABLE oauth2_providers, stored_jobs, schedule; ALTER TABLE jobs DROP raw_form_data, DROP awx_artifacts",
        theirs,
    )
    done = run_import(server, mariadb, theirs)
    assert (done.returncode, "Left behind" in done.stdout) == (0, False), done.stderr
    with open_instance(server.folder) as instance:
        assert (
            instance.store.get(BY_SECTION["sso"], "oidc").values["client_secret"] == "Oidc-secret-9"
        )
        assert instance.store.get(BY_SECTION["runners"], "awx").values["is_default"]
