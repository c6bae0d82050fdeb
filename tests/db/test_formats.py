"""A database of each stored format opens whole. Never change one; add the next beside it."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from playforms.db import schema
from playforms.db.tables import metadata
from playforms.resources.kinds import KINDS
from tests.harness.instances import open_instance
from tests.harness.jobs import SHELL
from tests.harness.tools import wait_for

FORMATS = sorted(Path(__file__).with_name("formats").glob("*.sql"))


def load(dump, folder):
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "playforms.db")) as connection:
        connection.executescript(dump.read_text())
        tables = connection.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        )
        connection.row_factory = sqlite3.Row
        return {
            name: list(map(dict, connection.execute(f'SELECT * FROM "{name}"')))
            for (name,) in tables.fetchall()
        }


def shape(database):
    found = sa.inspect(database.engine)
    return {
        table: (
            {column["name"]: str(column["type"]) for column in found.get_columns(table)},
            {
                index["name"]: (index["column_names"], bool(index["unique"]))
                for index in found.get_indexes(table)
            },
        )
        for table in metadata.tables
        if found.has_table(table)
    }


def test_this_format_has_its_database():
    assert FORMATS[-1].stem == str(schema.FORMAT)


@pytest.mark.parametrize("dump", FORMATS, ids=lambda path: path.stem)
def test_it_opens_whole(server, dump):
    stored = load(dump, server.data)
    assert all(stored.values())
    with open_instance(server.folder) as instance, instance.database.read() as connection:
        for table, rows in stored.items():
            now = connection.exec_driver_sql(f'SELECT * FROM "{table}"').mappings().all()
            assert (
                table == "playforms_facts"
                or [{name: row[name] for name in rows[0]} for row in now] == rows
            )
        assert all(each.record for kind in KINDS for each in instance.store.all(kind))
    server.start(ANSIBLE_PLAYBOOK_COMMAND=SHELL)
    assert server.sign_in("kim", "kim-password").get("profile").json()["groups"] == ["local/ops"]
    assert "printed é" in server.get("job/1")["output"]
    assert server.get("schedule/1")["extra_vars"] == ""
    server.form("held", fields=[{"name": "pin", "type": "password"}])
    server.write("playbooks/held.yaml", 'grep -h -c marker "${1#*@}" "${2#*@}"')
    assert wait_for(lambda: server.get("schedule/1")["extra_vars"]) == "pin: '**NOLOG**'\n"
    server.post("job/2/approve")
    assert "\n1\r\n1\r\nok: " in server.finish(2)["output"]


@pytest.mark.parametrize("dump", FORMATS, ids=lambda path: path.stem)
def test_migrating_it_equals_creating_afresh(tmp_path, dump):
    load(dump, tmp_path / "old/data")
    with open_instance(tmp_path / "old") as migrated, open_instance(tmp_path / "new") as fresh:
        assert shape(migrated.database) == shape(fresh.database)


def test_adding_tables_columns_and_indexes_equals_creating_afresh(instance):
    fresh = shape(instance.database)
    with instance.database.write() as connection:
        for statement in (
            "DROP TABLE job_results",
            "DROP INDEX ix_jobs_by_slot",
            "ALTER TABLE jobs DROP slot",
            "ALTER TABLE jobs DROP steps",
        ):
            connection.exec_driver_sql(statement)
    assert shape(instance.database) != fresh
    schema.ensure(instance.database, may_create=False)
    assert shape(instance.database) == fresh
