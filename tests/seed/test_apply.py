"""Stored state and a file in; stored state and a summary out."""

import subprocess
import sys
from contextlib import contextmanager
from itertools import count

import pytest
import sqlalchemy as sa
from hypothesis import given, settings
from hypothesis import strategies as st

from playforms.crypto import verify_password
from playforms.db.database import DatabaseFault
from playforms.db.tables import metadata
from playforms.errors import Forbidden
from playforms.resources.audit import SYSTEM
from playforms.resources.kinds import BY_SECTION
from playforms.resources.store import TABLES
from playforms.seed.apply import apply
from playforms.seed.model import SeedError
from tests.harness.instances import read_seed
from tests.harness.seeds import credentials
from tests.harness.tools import ROOT

Credential, Runner, User, General = map(
    BY_SECTION.get, ("credentials", "runners", "users", "settings")
)
OLD = credentials("kept", "pruned", {"name": "changed", "host": "old"}) | {
    "labels": {"items": [{"name": "released"}]}
}
NEW = credentials("kept", "made", {"name": "changed", "host": "new"}, prune=True) | {
    "ldap": {"server": "127.0.0.1"},
    "awx": {"items": [{"name": "tower", "uri": "http://127.0.0.1"}]},
}


@pytest.fixture
def sow(instance, tmp_path):
    def applied(content):
        summary = apply(instance.store, read_seed(tmp_path, content)).summary([])
        return {action: names for action, names in summary.items() if names}

    return applied


def dump(instance):
    with instance.database.read() as connection:
        return {t.name: connection.execute(t.select()).all() for t in metadata.sorted_tables}


@contextmanager
def on_each_write(instance, action):
    def watch(connection, cursor, statement, *_):
        if statement.startswith(("INSERT", "UPDATE", "DELETE")):
            action(cursor)

    sa.event.listen(instance.database.engine, "before_cursor_execute", watch)
    try:
        yield
    finally:
        sa.event.remove(instance.database.engine, "before_cursor_execute", watch)


def test_the_summary_names_each_action(instance, sow):
    sow(OLD)
    instance.editor.create(Credential, {"name": "made", "user": "by hand"}, SYSTEM)
    assert sow(NEW) == {
        "created": ["runner:tower"],
        "updated": ["credential:made", "credential:changed", "ldap"],
        "adopted": ["credential:made", "ldap"],
        "released": ["label:released"],
        "pruned": ["credential:pruned"],
        "unchanged": 1,
    }
    assert instance.store.get(Credential, "made").record.user == "by hand"


def test_a_failure_at_any_write_leaves_the_old_state(instance, sow):
    sow(OLD)
    before = dump(instance)
    for failing in count():
        writes = count()

        def fail(cursor, writes=writes, failing=failing):
            if next(writes) == failing:
                cursor.execute("SELECT * FROM no_such_table")

        try:
            with on_each_write(instance, fail):
                sow(NEW)
            break
        except (DatabaseFault, instance.database.engine.dialect.loaded_dbapi.Error):
            assert dump(instance) == before
    assert failing >= 7
    assert sow(NEW) == {"unchanged": 5}


KILLED_APPLY = """
import os, pathlib, sys, sqlalchemy as sa
from playforms.seed.apply import apply
from tests.harness.instances import open_instance, read_seed
folder = pathlib.Path(sys.argv[1])
with open_instance(folder, sys.argv[2]) as instance:
    @sa.event.listens_for(instance.database.engine, "after_cursor_execute")
    def die(connection, cursor, statement, *_):
        if statement.startswith("INSERT INTO runners"):
            os.kill(os.getpid(), 9)
    apply(instance.store, read_seed(folder, sys.argv[3]))
"""


def test_a_process_killed_in_mid_apply_leaves_the_old_state(instance, sow, tmp_path, database_url):
    sow(OLD)
    before = dump(instance)
    command = [sys.executable, "-c", KILLED_APPLY, tmp_path, database_url, str(NEW)]
    assert subprocess.run(command, cwd=ROOT).returncode == -9
    assert dump(instance) == before
    assert sow(NEW)["pruned"] == ["credential:pruned"]


FIELDS = st.dictionaries(
    st.sampled_from(["user", "password", "host"]), st.sampled_from(["", "x", "é"])
)
RECORDS = st.dictionaries(st.sampled_from("abc"), FIELDS)


@settings(max_examples=40)
@given(by_hand=RECORDS, seeds=st.lists(st.tuples(RECORDS, st.booleans()), max_size=5))
def test_any_sequence_of_seeds_ends_where_a_simple_model_does(instance, sow, by_hand, seeds):
    with instance.database.write() as connection:
        connection.execute(TABLES[Credential].delete())
    for name, fields in by_hand.items():
        instance.editor.create(Credential, {"name": name, **fields}, SYSTEM)
    model, owned = dict(by_hand), {}
    for records, prune in seeds:
        for name in owned.keys() - records.keys() if prune else ():
            del model[name]
        for name, fields in records.items():
            model[name] = model.get(name, {}) | dict.fromkeys(owned.get(name, ()), "") | fields
        owned = records
        content = credentials(*({"name": n, **f} for n, f in records.items()), prune=prune)
        sow(content)
        with on_each_write(instance, lambda _: pytest.fail("the second apply wrote")):
            sow(content)
        blank = dict.fromkeys(["user", "password", "host"], "")
        assert {
            row.values["name"]: ({field: row.values[field] for field in blank}, row.managed)
            for row in instance.store.all(Credential)
        } == {name: (blank | fields, name in owned) for name, fields in model.items()}


def test_references_and_prunes_are_checked_before_any_write(instance, sow):
    runner = {"name": "tower", "type": "awx", "uri": "http://127.0.0.1", "credential": "login"}
    with pytest.raises(SeedError, match="No credential named 'login'"):
        sow(credentials("other") | {"runners": {"items": [runner]}})
    with pytest.raises(SeedError, match="signs in with a awx credential: 'login' is database"):
        sow(credentials("login") | {"runners": {"items": [runner]}})
    assert instance.store.all(Credential) == []
    sow(credentials({"name": "login", "credential_type": "aap"}))
    instance.editor.create(Runner, runner, SYSTEM)
    with pytest.raises(SeedError, match=r"No credential named 'login' \(runner:tower\)"):
        sow(credentials(prune=True))


def test_a_declared_default_takes_the_flag_and_keeps_it(instance, sow):
    own = {"name": "own", "type": "rte", "is_default": True}
    instance.editor.create(Runner, own, SYSTEM)
    sow({"runners": {"items": [own | {"name": "seeded"}]}})
    assert [(r.values["is_default"], r.managed) for r in instance.store.all(Runner)] == [
        (False, False),
        (True, True),
    ]
    with pytest.raises(
        Forbidden, match=r"default rte runner is managed by the config seed \('seeded'\)"
    ):
        instance.editor.update(Runner, "own", own, SYSTEM)


def test_a_seeded_password_is_rewritten_only_when_the_seed_changes_it(instance, sow):
    def signs_in(password):
        return verify_password(instance.store.get(User, "ana").values["password"], password)

    sow({"users": {"items": [{"username": "ana", "password": "first"}]}})
    assert signs_in("first")
    instance.editor.update(User, "ana", {"password": "her own"}, SYSTEM)
    assert sow({"users": {"items": [{"username": "ana", "password": "first"}]}}) == {"unchanged": 1}
    assert signs_in("her own")
    sow({"users": {"items": [{"username": "ana", "password": "second"}]}})
    assert sow({"users": {"items": [], "prune": True}}) == {}
    assert signs_in("second")


def test_settings_lock_only_the_declared_fields(instance, sow):
    sow({"settings": {"url": "http://127.0.0.1"}})
    instance.editor.update(General, "", {"url": "http://127.0.0.1", "mail_from": "a@b"}, SYSTEM)
    with pytest.raises(Forbidden, match=r"read only \(url\)"):
        instance.editor.update(General, "", {"url": "other"}, SYSTEM)
    assert sow({}) == {"released": ["settings"]}
    assert instance.editor.update(General, "", {"url": "other"}, SYSTEM).record.mail_from == "a@b"
