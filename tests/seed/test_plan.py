import json
import re
import shutil
import subprocess
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from playforms.errors import PlayformsError
from playforms.resources.audit import SYSTEM
from playforms.resources.kinds import KINDS
from playforms.resources.record import Mark, attributes
from playforms.resources.store import TABLES, LazyState
from playforms.seed.plan import plan
from playforms.seed.read import read_sent
from playforms.seed.write import export, resolved
from tests.harness.git import GitRepository
from tests.harness.instances import open_instance, read_seed
from tests.harness.seeds import credentials
from tests.harness.server import write_file
from tests.harness.tools import ROOT, program

EXPECTED = """\
~ update credential:db
    password: changed
    host: "one" -> "${two}"
> adopt credential:mine
+ create credential:new
    port: 22
- prune credential:old
< release label:Test
* reclone repository:site
Plan: 1 create, 1 update, 1 adopt, 1 release, 1 prune, 1 reclone; 1 unchanged.
"""


def test_plan_and_apply_from_the_command_line_and_through_a_server(any_server):
    server = any_server
    site = {
        "repositories": {
            "items": [{"name": "site", "uri": GitRepository(server.folder / "r", {"f": ""}).uri}]
        }
    }
    first = credentials({"name": "db", "host": "one", "password": "old-marker"}, "old")
    server.seed(first | site | {"labels": {"items": [{"name": "Test"}]}}).start()
    server.post("credential", {"name": "mine"})
    shutil.rmtree(server.data / "repositories/site")
    db = {"name": "db", "host": "$${two}", "password": "${PW}"}
    server.seed(credentials(db, "mine", {"name": "new", "port": "${N}"}, prune=True) | site)
    variables = {
        "PW": "new-marker",
        "N": "22",
        "PLAYFORMS_TOKEN": server.api.headers["Authorization"][7:],
    }

    before = server.sql("SELECT * FROM credentials")
    for arguments in ([], ["--url", server.url]):
        result = server.run("seed", "plan", *arguments, **variables)
        assert (result.returncode, result.stdout) == (2, EXPECTED), result.stderr
    assert server.sql("SELECT * FROM credentials") == before

    applied = server.run("seed", "apply", "--json", **variables)
    assert json.loads(applied.stdout)["summary"]["pruned"] == ["credential:old"]
    assert "marker" not in applied.stdout + applied.stderr
    assert server.records("credential")["db"]["host"] == "${two}"
    assert server.run("seed", "plan", **variables).returncode == 0
    assert [entry["trigger"] for entry in server.get("config-seed")["history"]] == [
        "command",
        "boot",
    ]

    write_file(
        server.folder / "bad.yaml",
        "databases:\n  items:\n    - name: d\n      credential: absent\n",
    )
    refused = server.run("seed", "plan", "bad.yaml", "--url", server.url, **variables)
    assert (refused.returncode, "bad.yaml:4:7: No credential named 'absent'" in refused.stderr) == (
        1,
        True,
    )


def test_planning_on_no_database_makes_none(server):
    server.seed({"groups": {"items": [{"name": "ops", "users": ["admin"]}]}})
    assert server.run("seed", "plan", ENCRYPTION_SECRET="").returncode == 2
    assert list(server.data.iterdir()) == []


def test_drift_a_bad_file_history_and_metrics(server):
    server.seed(credentials({"name": "a", "host": "h"}, "b")).start(
        METRICS_TOKEN="t", OWN="own-marker"
    )

    def metrics():
        return server.anonymous.get("metrics", headers={"Authorization": "Bearer t"}).text

    sent = server.post("config-seed/plan", credentials({"name": "a", "host": "${OWN}"}))
    assert sent["changes"][0]["fields"] == [{"field": "host", "before": "h", "after": "${OWN}"}]
    assert server.api.post("config-seed/plan", json={"logo": {"logo": "a.png"}}).status_code == 422

    server.sql("UPDATE credentials SET host = 'x' WHERE name = 'a'")
    server.sql("DELETE FROM credentials WHERE name = 'b'")
    row = server.check("configSeed")
    assert (row["status"], row["detail"]["drift"]) == (
        "warning",
        ["credential:a (host)", "credential:b (missing)"],
    )
    server.apply()
    assert server.check("configSeed")["status"] == "ok"
    assert "playforms_seed_last_reload_successful 1.0" in metrics()

    row = server.seed("nope: 1").check("configSeed")
    assert (row["status"], row["value"]) == ("warning", "invalid")
    server.api.post("config-seed/apply")
    assert "playforms_seed_last_reload_successful 0.0" in metrics()
    page = server.get("config-seed")
    assert "'nope'" in page["refusal"]
    assert [record["name"] for record in page["managed"]] == ["a", "b"]
    assert [(each["trigger"], each["actor"], each["result"]) for each in page["history"]] == [
        ("api", "admin", "failed"),
        ("api", "admin", "applied"),
        ("boot", "", "applied"),
    ]

    server.seed(credentials("c")).run("seed", "apply")
    assert server.check("configSeed")["status"] == "ok"
    server.run("seed", "apply", write_file(server.folder / "other.yaml", credentials("d")))
    assert server.check("configSeed")["value"] == "differs from the seed applied last"

    assert server.api.get("metrics").status_code == 401
    assert (
        'af_http_requests_total{method="POST",route="/api/v2/config-seed/apply",status="500"} 1.0'
        in metrics()
    )
    subprocess.run(
        [program("promtool"), "check", "rules", ROOT / "deploy/prometheus/alerts.yaml"], check=True
    )


TEXTS = st.one_of(
    st.sampled_from(
        ["", "a", "1e3", "no", "~", "${A}", "$${B", " x\n  y\n", "a: b #c", "\x85", "<<", "0o7"]
    ),
    st.text(max_size=8),
)


def bodies(kind):
    def value(field):
        if field.choices:
            return st.sampled_from(field.choices)
        return {
            str: TEXTS,
            bool: st.booleans(),
            int: st.integers(1, 9),
            dict: st.dictionaries(TEXTS, TEXTS | st.floats(allow_nan=False), max_size=2),
            list: st.lists(TEXTS, max_size=2),
        }[field.type]

    fields = [field for field in attributes(kind).values() if Mark.HASHED not in field.marks]
    some = st.lists(st.sampled_from(fields), max_size=4)
    chosen = some.map(lambda picked: [*picked, *(field for field in fields if field.required)])
    return st.tuples(
        st.just(kind),
        chosen.flatmap(lambda all: st.fixed_dictionaries({f.name: value(f) for f in all})),
    )


@settings(max_examples=60)
@given(st.lists(st.sampled_from(KINDS).flatmap(bodies), min_size=4, max_size=12))
def test_planning_an_export_changes_no_value(tmp_path_factory, edits):
    folder = tmp_path_factory.getbasetemp() / "export"
    with open_instance(folder) as instance:
        with instance.database.write() as connection:
            for table in TABLES.values():
                connection.execute(table.delete())
        for kind, body in edits:
            with suppress(PlayformsError):
                if kind.kind.key:
                    instance.editor.create(kind, body, SYSTEM)
                else:
                    instance.editor.update(kind, "", body, SYSTEM)
        with instance.database.read() as connection:
            state = LazyState(instance.store, connection)
            text = export(state, "admin")
            secrets = [
                value
                for kind in KINDS
                for stored in state[kind].values()
                for name, value in stored.values.items()
                if value and attributes(kind)[name].is_secret
            ]
            variables = dict(zip(re.findall(r"(?m)^#   (\w+)$", text), secrets, strict=True))
            seed = read_seed(folder, text, **variables)
            planned = plan(seed, state)
            assert (
                plan(read_sent(resolved(seed).encode(), instance.settings.yaml_limits), state)
                == planned
            )
        assert planned.breaches == []
        assert all(
            change.before and change.values == change.before.values for change in planned.changes
        )
        assert {(c.kind, c.name) for c in planned.changes if c.kind.kind.key} == {
            (kind, name) for kind in KINDS if kind.kind.key for name in state[kind]
        }


def test_an_export_is_tidy(server):
    server.start().post("credential", {"name": "nas-1", "is_database": 0, "password": "marker"})
    assert server.run("seed", "export").stdout == (
        "# Set these environment variables to the secrets:\n#   SEED_CREDENTIAL_NAS_1_PASSWORD\nversion: 1\n\n"
        "credentials:\n  items:\n    - name: nas-1\n      credential_type: userpass\n"
        "      password: ${SEED_CREDENTIAL_NAS_1_PASSWORD}\n\n"
        "groups:\n  items:\n    - name: admins\n      users:\n        - admin\n"
    )
