"""Backup and restore from the command line, where there may be no server and no database yet."""

import shutil
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from playforms.db import schema
from playforms.db.database import Database, has_database
from playforms.db.tables import facts, now
from playforms.errors import Conflict
from playforms.resources.audit import SYSTEM
from playforms.settings import Settings
from playforms.transfer import archive, restore
from playforms.transfer.archive import Archive
from playforms.transfer.backups import KEY_NOTICE, Backups, checked_description
from playforms.transfer.local_files import LocalFiles
from playforms.transfer.occupancy import own_data
from playforms.transfer.rows import Progress

PIPE = Path("-")


def back_up(settings: Settings, file: Path | None, description: str, progress: Progress) -> str:
    """Into `file`, or else the folder of backups. Returns what to tell the operator."""
    if not has_database(settings):
        raise archive.nothing_to_back_up()
    if file and file != PIPE and file.exists():
        raise Conflict(f"{file} exists already", "name a new file")
    with closing(Database(settings)) as database, ExitStack() as stack:
        if file is None:
            file = Backups(settings, database).create(description, SYSTEM, progress).path
        else:
            target = (
                sys.stdout.buffer if file == PIPE else stack.enter_context(archive.new_file(file))
            )
            files, description = LocalFiles(settings).present(), checked_description(description)
            archive.write(target, database, files, now(), description, progress=progress)
    generated = settings.keys_dir / "encryption_secret"
    key = "ENCRYPTION_SECRET" if settings.encryption_secret else generated
    place = "standard output" if file == PIPE else file
    return f"Backed up to {place}\n{KEY_NOTICE}: keep a copy of {key} in another place."


def restore_file(
    settings: Settings, file: Path, *, replace: bool, with_files: bool, progress: Progress
) -> str:
    with ExitStack() as stack:
        source: Path | IO[bytes] = file
        if file == PIPE:
            source = stack.enter_context(TemporaryFile())
            shutil.copyfileobj(sys.stdin.buffer, source)
        opened = stack.enter_context(Archive(source))
        restore.check(opened, settings)
        files = LocalFiles(settings) if with_files else None
        at_risk, has_tables = files.at_risk(opened) if files else [], False
        if has_database(settings):
            with closing(Database(settings)) as database, database.read() as connection:
                restore.refuse_while_jobs_run(connection)
                at_risk = own_data(connection) + at_risk
                has_tables = facts not in schema.find_gaps(connection).tables
        if at_risk and not replace:
            shown = ", ".join(at_risk[:8]) + (", …" if at_risk[8:] else "")
            raise Conflict(
                f"Restoring would replace what is here ({shown})",
                "pass --replace, which backs it up first",
            )
        database, notes = stack.enter_context(closing(Database(settings))), []
        if at_risk:
            if not has_tables:
                schema.ensure(database, may_create=True)
            notes.append(Backups(settings, database).keep_present_state())
        notes += restore.restore(opened, settings, database, SYSTEM, files, progress)
        about = opened.manifest
    count = sum(table.rows for table in about.tables.values())
    what = f"{count:,} rows and {len(about.files) if files else 0} files"
    return "\n".join([f"Restored {what}, as of {about.created:%Y-%m-%d %H:%M:%S} UTC", *notes])
