"""Puts a backup in place of what a database holds, in one transaction."""

from collections.abc import Iterator
from contextlib import nullcontext
from datetime import timedelta

import sqlalchemy as sa

from playforms.db import keys, schema
from playforms.db.database import Database
from playforms.db.tables import iso, metadata, now
from playforms.errors import Conflict, Invalid
from playforms.jobs import output
from playforms.jobs.tables import jobs, nodes, schedules
from playforms.resources import audit
from playforms.resources.store import LOCK
from playforms.settings import Settings
from playforms.transfer import rows
from playforms.transfer.archive import Archive
from playforms.transfer.local_files import LocalFiles

_UNDER_WAY = jobs.c.status.in_(("queued", "running"))
_ALIVE_WITHIN = timedelta(seconds=60)


def check(archive: Archive, settings: Settings) -> None:
    """Refuse a damaged archive or a wrong key. It needs no database, and writes nothing."""
    proof = archive.manifest.key_proof
    if proof and not keys.fits(proof, settings):
        raise Invalid(
            "This backup needs the encryption key that it was made under",
            "set ENCRYPTION_SECRET to that server's, or to what its keys/encryption_secret holds",
        )
    archive.verify()


def refuse_while_jobs_run(connection: sa.Connection) -> None:
    """A job that no process is looking after does not count: its server may be gone for good."""
    if {jobs, nodes} & set(schema.find_gaps(connection).tables):
        return
    is_served = rows.count(connection, nodes, nodes.c.seen_at > now() - _ALIVE_WITHIN)
    if is_served and (running := rows.count(connection, jobs, _UNDER_WAY)):
        raise Conflict(f"{running} job(s) are queued or running", "let them end, or abort them")


def restore(
    archive: Archive,
    settings: Settings,
    database: Database,
    actor: audit.Actor,
    files: LocalFiles | None,
    progress: rows.Progress = rows.silent,
) -> list[str]:
    """Call `check` first. Returns what the operator should know about the result."""
    notes: list[str] = []
    tables = [table for table in metadata.sorted_tables if table is not nodes]
    with (
        files.replaced_by(archive, notes) if files else nullcontext(),
        database.write(lock=LOCK, announce=True) as connection,
    ):
        schema.fill_gaps(connection, may_create=True)
        rows.keep_writers_out(connection, tables)
        refuse_while_jobs_run(connection)
        for table in reversed(tables):
            connection.execute(table.delete())
        for table in tables:
            if entry := archive.manifest.tables.get(table.name):
                if entry.rows:
                    columns = [table.c[name] for name in entry.columns]
                    rows.write(connection, columns, _counted(archive, table.name, progress))
                rows.continue_ids_after(connection, table, entry.last_id)
        notes += _stop_repeats(connection)
        audit.record(connection, actor, "backup.restore", iso(archive.manifest.created) or "")
    # A backup made under ENCRYPTION_SECRET_PREVIOUS gets today's key.
    keys.rotate(database, settings)
    return notes


def _counted(archive: Archive, table: str, progress: rows.Progress) -> Iterator[rows.Row]:
    total = archive.manifest.tables[table].rows
    for done, row in enumerate(archive.rows(table), 1):
        yield row
        if done % 500 == 0 or done == total:
            progress(table, done, total)


def _stop_repeats(connection: sa.Connection) -> Iterator[str]:
    """What was about to run when the backup was made has probably run since."""
    if ids := connection.scalars(sa.select(jobs.c.id).where(_UNDER_WAY).order_by(jobs.c.id)).all():
        for job_id in ids:
            said = "[ERROR]: Abandoned: restored from a backup made before it ended\n"
            output.append(connection, job_id, said)
        ended = {"status": "abandoned", "end": now(), "slot": None, "launch": ""}
        connection.execute(jobs.update().where(_UNDER_WAY), ended)
        yield f"Jobs that had not ended are now abandoned: {', '.join(map(str, ids))}"
    pause = schedules.update().where(schedules.c.one_time_run, schedules.c.next_run <= now())
    paused = {"paused": True, "next_run": None}
    if names := connection.scalars(pause.values(paused).returning(schedules.c.name)).all():
        yield f"One-time schedules whose time has passed are now paused: {', '.join(names)}"
