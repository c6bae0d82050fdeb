import pytest
import sqlalchemy as sa

from playforms.db import schema
from playforms.db.database import Database
from playforms.settings import Settings
from tests.harness.postgres import Postgres
from tests.harness.server import Server
from tests.harness.tools import wait_for


def test_a_damaged_database_is_patched_and_keeps_its_data(any_server):
    server = any_server.start()
    server.post("credential", {"name": "kept", "user": "svc"})
    server.stop()
    for damage in (
        "ALTER TABLE credentials DROP COLUMN host",
        "DROP TABLE labels",
        "DELETE FROM users",
    ):
        server.sql(damage)
    server.start()
    record = server.records("credential")["kept"]
    assert (record["user"], record["host"]) == ("svc", "")
    assert "added column credentials.host" in server.log
    assert "added table labels" in server.log
    server.sql("DROP TABLE labels")
    assert server.anonymous.get("schema").status_code == 500
    assert server.anonymous.post("schema").status_code == 401
    assert server.post("schema")["success"] == ["table labels"]
    assert list(server.records("credential")) == ["kept"]


def test_with_creation_off_an_empty_database_needs_db_init(any_server):
    any_server.sql("CREATE TABLE not_ours (id INTEGER)")
    printed = any_server.refusal(ALLOW_SCHEMA_CREATION="0")
    assert "ALLOW_SCHEMA_CREATION" in printed
    assert "playforms db init" in printed
    assert any_server.run("db", "init").returncode == 0
    assert any_server.start().get("schema")["failed"] == []


def test_s6_a_first_start_cut_short_leaves_nothing_and_the_next_works(any_server, database_url):
    database = Database(Settings(database_url=database_url))

    @sa.event.listens_for(database.engine, "after_cursor_execute")
    def cut_short(connection, cursor, statement, *_):
        if "CREATE TABLE labels" in statement:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        schema.ensure(database, may_create=True)
    assert sa.inspect(database.engine).get_table_names() == []
    database.close()
    assert any_server.start().get("profile")["roles"] == ["admin", "public"]


def test_s6_lacking_rights_are_named(server, postgres):
    name = postgres.create_database().rpartition("/")[2]
    postgres.execute(f"CREATE ROLE {name} LOGIN")
    server.environment["DATABASE_URL"] = postgres.url(name)
    server.sql("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
    assert "permission denied" in server.refusal(DATABASE_URL=postgres.url(name, user=name))


def test_a_newer_format_or_a_wrong_key_stops_the_boot(server):
    server.run("db", "init")
    assert "not the key of this database" in server.refusal(ENCRYPTION_SECRET="another")
    server.sql("UPDATE playforms_facts SET value = '99' WHERE name = 'format'")
    assert "format 99" in server.refusal()


def test_the_server_waits_for_its_database_and_outlives_an_outage(tmp_path):
    with (
        Postgres() as postgres,
        Server(tmp_path, DATABASE_URL=postgres.create_database()) as server,
    ):
        postgres.stop()
        server.spawn()
        wait_for(lambda: "Waiting for the database" in server.stderr)
        postgres.start()
        server.wait_until_ready().get("job")
        postgres.stop()
        assert server.anonymous.get("ready").json()["reason"] == "database unreachable"
        answer = server.api.get("job")
        assert (answer.status_code, str(postgres.port) in answer.text) == (503, False)
        postgres.start()
        wait_for(lambda: server.api.get("job").is_success)
