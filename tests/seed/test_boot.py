import pytest

from tests.harness.seeds import credentials, sample_seed
from tests.harness.tools import shared

REFUSING = "Config seed failed, refusing to start: "


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (
            "awx:\n  items:\n    - {name: t, uri: u, tokenn: x}",
            "Seed file validation failed: /awx/items/0 must NOT have additional properties 'tokenn'\n",
        ),
        (
            "a: b: c",
            "Invalid YAML: mapping values are not allowed in this context at line 1, column 5",
        ),
        (credentials("a", "a"), "Seed file declares duplicate credentials names: a\n"),
        (
            credentials({"name": "a", "password": "${DB_PW}"}),
            "Seed file references undefined environment variables: DB_PW\n",
        ),
    ],
    ids=["unknown field", "invalid YAML", "duplicate", "S2 unset variable"],
)
def test_a_broken_seed_exits_1_before_listening(server, content, reason):
    assert REFUSING + reason in server.seed(content).refusal()
    assert REFUSING + reason in server.log
    assert server.sql("SELECT name FROM credentials") == []


@pytest.mark.parametrize(
    ("name", "reason"), [("absent", "does not exist"), ("data", "is a directory")]
)
def test_an_unreadable_seed_exits_1(server, name, reason):
    printed = server.refusal(CONFIG_SEED_PATH=str(server.folder / name))
    assert f"{REFUSING}CONFIG_SEED_PATH points to '{server.folder / name}'" in printed
    assert reason in printed


def test_s5_one_misspelt_key_refuses_the_whole_file(server):
    printed = server.seed(credentials("good", {"name": "bad", "pasword": "hunter2"})).refusal()
    assert "/credentials/items/1 must NOT have additional properties 'pasword'" in printed
    assert f"{server.seed_path}:9:5: " in printed
    assert "hunter2" not in printed
    assert server.sql("SELECT name FROM credentials") == []


def test_s1_records_exist_once_are_locked_and_keep_their_secrets(any_server):
    server = any_server.seed(
        credentials({"name": "db", "user": "svc", "password": "${PW}"})
        | {"awx": {"items": [{"name": "tower", "uri": "http://127.0.0.1:1", "token": "${PW}"}]}}
        | {"ldap": {"server": "127.0.0.1", "bind_user_pw": "${PW}"}}
    ).start(PW="s1-marker")

    def rows():
        return [server.sql(f"SELECT * FROM {name}") for name in ("credentials", "runners", "ldap")]

    first = rows()
    server.restart()
    assert rows() == first
    assert [len(table) for table in first] == [1, 1, 1]
    reads = [
        server.get(route) for route in ("credential", "awx", "runner", "ldap", "audit", "health")
    ]
    assert "s1-marker" not in f"{first} {reads} {server.log}"
    record = server.get("credential?name=db")
    assert (record["password"], record["managed"]) == ("**********", 1)
    edit = server.api.put(f"credential/{record['id']}", json={"user": "x", "managed": 0})
    assert edit.status_code == 403
    assert (
        edit.json()["error"]
        == "This record is managed by the config seed (credential) and is read only"
    )
    assert server.api.delete(f"awx/{server.get('awx?name=tower')['id']}").status_code == 403
    assert server.api.put("ldap", json={"server": "x"}).json()["error"] == "Failed to update LDAP"


@pytest.mark.parametrize("prune", [False, True])
def test_s4_a_removed_record_is_released_or_pruned(server, prune):
    server.seed(credentials("a", "b")).start()
    server.post("credential", {"name": "by hand"})
    server.seed(credentials("a", prune=prune)).restart()
    records = server.records("credential")
    assert list(records) == (["a", "by hand"] if prune else ["a", "b", "by hand"])
    if not prune:
        assert server.api.put(f"credential/{records['b']['id']}", json={"user": "x"}).is_success
        assert server.api.delete(f"credential/{records['b']['id']}").is_success


def test_an_unset_path_releases_nothing(server):
    server.seed(credentials("a")).start().restart(CONFIG_SEED_PATH="")
    assert server.records("credential")["a"]["managed"] == 1
    assert server.check("configSeed")["value"] == "not configured"
    assert server.api.post("config-seed/apply").status_code == 400


@pytest.mark.parametrize("name", ["manual-6.5.yaml", "manual-7.8.yaml"])
def test_real_seeds_boot_and_name_what_is_not_supported(any_server, name):
    text, variables = sample_seed(name, any_server.folder)
    server = any_server.seed(text).start(**variables)
    if terms := server.get("disclaimer/current"):
        server.post("disclaimer/accept", {"version": terms["version"]})
    assert server.records("credential")["production-db"]["is_database"] == 1
    assert server.check("configSeed")["status"] == "ok"
    assert "chat assistant" in str(server.check("notSupported")["detail"])
    assert "Not supported: the chat assistant" in server.log
    assert server.apply()["updated"] == []


@pytest.mark.parametrize("name", ["typo", "section", "syntax"])
def test_seeds_that_ansibleforms_refuses_are_refused(server, name):
    assert REFUSING in server.refusal(
        CONFIG_SEED_PATH=str(shared(f"samples/seeds/refused-test-{name}.yaml"))
    )
