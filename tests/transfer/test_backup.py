import json
import os
import random
import subprocess
import threading
import zipfile
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
import sqlalchemy as sa

from playforms.db.database import Database
from playforms.db.tables import facts, get_fact, now, set_fact
from playforms.errors import Conflict, Invalid, PlayformsError
from playforms.jobs.tables import job_output, jobs, nodes, schedules
from playforms.resources import audit
from playforms.resources.kinds.credential import Credential
from playforms.resources.store import TABLES
from playforms.settings import Settings
from playforms.transfer import archive, rows
from playforms.transfer.archive import Archive
from playforms.transfer.commands import back_up, restore_file
from tests.harness.instances import open_instance
from tests.harness.rows import contents, fill_every_table
from tests.harness.server import ENCRYPTION_SECRET, Server, write_file


def settings_in(folder, database_url="", **more):
    more = {"encryption_secret": ENCRYPTION_SECRET, **more}
    return Settings(data_dir=folder / "data", database_url=database_url, **more)


def restore(settings, file, replace=False, with_files=True):
    return restore_file(
        settings, file, replace=replace, with_files=with_files, progress=rows.silent
    )


def stored(settings):
    """Every row, but for the traces that a restore itself leaves."""
    with closing(Database(settings)) as database:
        found = contents(database)
    found["audit"] = [row for row in found["audit"] if row["action"] != "backup.restore"]
    found[facts.name] = [row for row in found[facts.name] if row["name"] != "revision"]
    return found


def tree(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*.y*ml")}


@pytest.fixture
def made(tmp_path):
    """A backup of a site with rows in every table, and local files."""
    with open_instance(tmp_path / "first") as instance:
        fill_every_table(instance)
    write_file(tmp_path / "first/data/config.yaml", "\ufeffroles: []\r\n")
    write_file(tmp_path / "first/data/forms/équipe/a b.yml", "name: Zoë\n")
    back_up(settings_in(tmp_path / "first"), tmp_path / "made.zip", "", rows.silent)
    return tmp_path / "made.zip"


def test_from_sqlite_to_postgresql_and_back_loses_nothing(tmp_path, made, postgres):
    first = settings_in(tmp_path / "first")
    second = settings_in(tmp_path / "second", postgres.create_database())
    third = settings_in(tmp_path / "third")
    restore(second, made)
    back_up(second, tmp_path / "again.zip", "", rows.silent)
    restore(third, tmp_path / "again.zip")

    assert all(stored(first).values())
    assert stored(first) == stored(second) == stored(third)
    assert len(tree(first.data_dir)) == 2
    assert tree(first.data_dir) == tree(second.data_dir) == tree(third.data_dir)


def test_no_id_is_given_out_twice(tmp_path, instance, database_url):
    def new_job():
        with instance.database.write() as connection:
            job_id = connection.scalar(jobs.insert().values(status="success").returning(jobs.c.id))
            connection.execute(jobs.delete())
        return job_id

    assert (new_job(), new_job()) == (1, 2)
    backup = instance.backups.create("", audit.SYSTEM)
    assert new_job() == 3
    instance.backups.restore(backup.name, audit.SYSTEM)
    assert new_job() == 4
    restore(settings_in(tmp_path / "other"), backup.path)
    with closing(Database(settings_in(tmp_path / "other"))) as other, other.write() as connection:
        assert connection.scalar(jobs.insert().returning(jobs.c.id)) == 3


def test_a_backup_shows_one_moment_while_others_write(tmp_path, instance):
    def add_job(*_):
        with instance.database.write() as connection:
            job_id = connection.scalar(jobs.insert().values(status="success").returning(jobs.c.id))
            connection.execute(job_output.insert(), {"job_id": job_id, "line": 0, "output": "x\n"})
            set_fact(connection, "jobs", job_id)

    add_job()
    with (tmp_path / "a.zip").open("wb") as target:
        archive.write(target, instance.database, {}, now(), progress=add_job)
    with Archive(tmp_path / "a.zip") as opened:
        assert (opened.manifest.tables["jobs"].rows, opened.manifest.tables["job_output"].rows) == (
            1,
            1,
        )
    with instance.database.read() as connection:
        assert get_fact(connection, "jobs") > 2


def test_any_damage_is_refused_or_harmless(tmp_path, made):
    def read_all(path):
        with Archive(path) as opened:
            opened.verify()
            about = opened.manifest
            return (
                about,
                [list(opened.rows(t)) for t in about.tables],
                list(map(opened.file, about.files)),
            )

    whole, expected, chance, refused = made.read_bytes(), read_all(made), random.Random(8), 0
    for _ in range(300):
        at = chance.randrange(len(whole))
        flipped = whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :]
        (tmp_path / "bad.zip").write_bytes(chance.choice([flipped, flipped, flipped, whole[:at]]))
        try:
            assert read_all(tmp_path / "bad.zip") == expected
        except Invalid:
            refused += 1
    assert refused > 200


def edited(made, change, **members):
    with (
        zipfile.ZipFile(made) as source,
        zipfile.ZipFile(made.with_name("edited.zip"), "w") as target,
    ):
        manifest = json.loads(source.read("manifest.json"))
        change(manifest)
        contents = {name: source.read(name) for name in source.namelist()} | members
        for name, content in (contents | {"manifest.json": json.dumps(manifest)}).items():
            target.writestr(name, content)
    return made.with_name("edited.zip")


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        (lambda m: m.update(format=99), "holds format 99"),
        (lambda m: m["tables"]["jobs"]["columns"].append("colour"), "holds jobs.colour"),
        (
            lambda m: m["tables"]["jobs"].update(rows=99),
            "the table jobs is not as its manifest says",
        ),
        (
            lambda m: m["files"].update({"forms/../../x.yaml": 1}),
            "no name of a config or form file",
        ),
        (
            lambda m: m["files"].update({"keys/encryption_secret": 1}),
            "no name of a config or form file",
        ),
        (lambda m: m.update(key_proof="v1.AAAA"), "needs the encryption key"),
    ],
)
def test_what_cannot_be_restored_whole_is_refused_before_anything_is_made(
    tmp_path, made, change, refusal
):
    with pytest.raises(Invalid, match=refusal):
        restore(settings_in(tmp_path / "new"), edited(made, change))
    assert not (tmp_path / "new").exists()


def test_a_failure_half_way_leaves_rows_and_files_as_they_were(
    tmp_path, made, instance, database_url
):
    with zipfile.ZipFile(made) as zipped:
        twice = zipped.read("tables/users.jsonl") * 2
    bad = edited(
        made,
        lambda m: m["tables"]["users"].update(rows=twice.count(b"\n")),
        **{"tables/users.jsonl": twice},
    )
    write_file(tmp_path / "data/config.yaml", "mine")
    settings = settings_in(tmp_path, database_url)
    before = stored(settings)
    with pytest.raises(PlayformsError, match="Database error"):
        restore(settings, bad, replace=True)
    assert (stored(settings), tree(settings.data_dir)) == (before, {"config.yaml": b"mine"})
    assert not list(settings.data_dir.rglob(".restoring*"))


def test_what_is_there_is_replaced_only_when_asked_and_is_kept(tmp_path, made):
    with open_instance(tmp_path) as instance, instance.database.write() as connection:
        connection.execute(TABLES[Credential].insert(), {"name": "mine"})
    write_file(tmp_path / "data/forms/mine.yaml", "name: Mine")
    settings = settings_in(tmp_path)
    before = stored(settings), tree(settings.data_dir)
    with pytest.raises(Conflict, match=r"\(1 in credentials, forms/mine.yaml\): pass --replace"):
        restore(settings, made)

    told = restore(settings, made, replace=True)
    assert tree(settings.data_dir) == tree(tmp_path / "first/data")
    (kept,) = (tmp_path / "data/backups").glob("*.zip")
    assert f"kept in {kept}" in told
    restore(settings, kept, replace=True)
    assert (stored(settings), tree(settings.data_dir)) == before


def test_a_restore_runs_nothing_a_second_time(instance):
    soon, later = now() - timedelta(seconds=1), now() + timedelta(days=1)
    with instance.database.write() as connection:
        connection.execute(jobs.insert(), [{"status": s} for s in ("queued", "running", "approve")])
        for name, at in (("past", soon), ("future", later)):
            connection.execute(
                schedules.insert(),
                {"name": name, "one_time_run": True, "next_run": at, "paused": False},
            )
        connection.execute(nodes.insert(), {"id": "a", "seen_at": now()})
    name = instance.backups.create("", audit.SYSTEM).name
    with pytest.raises(Conflict, match=r"2 job\(s\) are queued or running"):
        instance.backups.restore(name, audit.SYSTEM)
    with instance.database.write() as connection:
        connection.execute(jobs.update().values(status="success"))

    assert instance.backups.restore(name, audit.SYSTEM, backup_first=False) == [
        "Jobs that had not ended are now abandoned: 1, 2",
        "One-time schedules whose time has passed are now paused: past",
    ]
    with instance.database.read() as connection:
        statuses = connection.scalars(sa.select(jobs.c.status).order_by(jobs.c.id)).all()
        assert statuses == ["abandoned", "abandoned", "approve"]
        assert dict(
            connection.execute(sa.select(schedules.c.name, schedules.c.next_run)).all()
        ) == {"past": None, "future": later}


def test_a_database_of_an_older_release_is_backed_up_as_it_is(tmp_path, made):
    settings = settings_in(tmp_path / "first")
    with closing(Database(settings)) as database, database.write() as connection:
        connection.exec_driver_sql("DROP TABLE labels")
        connection.exec_driver_sql("ALTER TABLE credentials DROP COLUMN host")
    back_up(settings, tmp_path / "old.zip", "", rows.silent)
    restore(settings_in(tmp_path / "new"), tmp_path / "old.zip")
    found = stored(settings_in(tmp_path / "new"))
    assert (found["labels"], {row["host"] for row in found["credentials"]}) == ([], {None})


def test_nightly_backups_catch_up_and_only_they_are_pruned(tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTLY_BACKUP_RETENTION", "2")
    folder = tmp_path / "data/backups"
    theirs = write_file(folder / "20200101000000/ansibleforms.sql", "")
    with open_instance(tmp_path) as instance:
        instance.backups.make_nightly_if_due()
        assert instance.backups.list() == []
        for day, is_nightly in ((1, False), (2, True), (3, True)):
            with (folder / f"playforms-2020010{day}000000.zip").open("wb") as target:
                archive.write(
                    target,
                    instance.database,
                    {},
                    datetime(2020, 1, day, tzinfo=UTC),
                    is_nightly=is_nightly,
                )
    with open_instance(tmp_path) as one, open_instance(tmp_path) as other:
        replicas = [
            threading.Thread(target=each.backups.make_nightly_if_due) for each in (one, other)
        ]
        [replica.start() for replica in replicas]
        [replica.join() for replica in replicas]
        other.backups.make_nightly_if_due()
        newest, *older = one.backups.list()
    assert (newest.is_nightly, newest.created >= one.backups.last_night()) == (True, True)
    assert [backup.name for backup in older] == ["20200103000000", "20200101000000"]
    assert theirs.exists()


def test_a_nightly_backup_that_fails_turns_status_red(tmp_path, monkeypatch):
    from playforms.status.checks.backup import last_backup

    monkeypatch.setenv("BACKUP_PATH", str(write_file(tmp_path / "a-file", "")))
    with open_instance(tmp_path) as instance:
        assert (last_backup(instance).status, last_backup(instance).value) == ("ok", "none yet")
        instance.backups.started_at -= timedelta(days=2)
        assert last_backup(instance).status == "warning"
        with pytest.raises(PlayformsError, match="BACKUP_PATH cannot be written"):
            instance.backups.make_nightly_if_due()
        assert last_backup(instance).status == "error"


def test_the_commands_leave_the_key_out_and_ask_for_it(tmp_path, server):
    del server.environment["ENCRYPTION_SECRET"]
    assert "no Playforms database here" in server.run("backup").stderr
    server.run("db", "init")
    key = (server.data / "keys/encryption_secret").read_text().strip()
    piped = subprocess.run(
        [*server.command, "backup", "-"], env=server.environment, capture_output=True
    )
    assert b"does not hold the encryption key" in piped.stderr
    file = write_file(tmp_path / "piped.zip", piped.stdout)
    with zipfile.ZipFile(file) as zipped:
        assert not any(key.encode() in zipped.read(name) for name in zipped.namelist())

    elsewhere = {"DATA_DIR": str(tmp_path / "elsewhere")}
    refused = server.run("restore", file, **elsewhere)
    assert (refused.returncode, "needs the encryption key" in refused.stderr) == (1, True)
    assert not (tmp_path / "elsewhere").exists()
    environment = server.environment | elsewhere | {"ENCRYPTION_SECRET": key}
    restored = subprocess.run(
        [*server.command, "restore", "-"], env=environment, input=piped.stdout, capture_output=True
    )
    assert restored.stdout.startswith(b"Restored"), restored.stderr


def test_the_routes_on_a_running_server(tmp_path):
    with Server(tmp_path) as server:
        server.form("Hello", {"debug": {"msg": "hi"}})
        server.seed({"credentials": {"items": [{"name": "seeded", "user": "old"}]}}).start()
        server.post("credential", {"name": "kept", "user": "svc", "password": "s3cret"})
        made = server.post("backup", {"description": "<b>before</b>"})
        name = made["timestamp"]
        assert "does not hold the encryption key" in made["message"]
        assert os.stat(made["backupFile"]).st_mode & 0o777 == 0o600  # noqa: PTH116
        (listed,) = server.get("backup")["records"]
        assert listed == server.get(f"backup/{name}")
        assert (listed["folder"], listed["description"], listed["formsDirFileCount"]) == (
            name,
            "<b>before</b>",
            1,
        )
        assert server.api.get(f"backup/{name}/download").content.startswith(b"PK")
        assert server.check("lastBackup")["value"] == "0 h ago"
        assert server.api.post("backup", json={"description": ["x"]}).status_code == 422
        assert server.api.get("backup/20200101000000").status_code == 404
        assert server.api.get("backup/..%2Fplayforms").status_code == 404

        outsider = server.add_user("ana", "staff")
        for method, path in [
            ("GET", ""),
            ("POST", ""),
            ("GET", f"/{name}/download"),
            ("POST", f"/{name}/restore"),
            ("DELETE", f"/{name}"),
        ]:
            assert outsider.request(method, f"backup{path}").status_code == 403
        first_job = server.finish(server.launch("Hello"))["id"]
        (server.data / "forms/Hello.yaml").unlink()
        server.seed({"credentials": {"items": [{"name": "seeded", "user": "new"}]}}).apply()

        assert "kept in" in server.post(f"backup/{name}/restore")["notes"][0]
        assert outsider.get("profile").status_code == server.api.get("profile").status_code == 401
        del server.api
        assert {n: c["user"] for n, c in server.records("credential").items()} == {
            "kept": "svc",
            "seeded": "new",
        }
        assert server.get("job")["records"] == []
        job = server.finish(server.launch("Hello"))
        assert (job["status"], job["id"]) == ("success", first_job + 1)
        assert server.api.delete(f"backup/{name}").json()["folder"] == name
        assert [each["description"] for each in server.get("backup")["records"]] == [
            "Before a restore"
        ]
