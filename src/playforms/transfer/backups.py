"""The folder of backups: making, listing and restoring them, and the nightly one."""

import fcntl
import logging
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from playforms.db.database import Database
from playforms.db.tables import iso, now
from playforms.errors import Conflict, Invalid, NotFound, PlayformsError
from playforms.periodic import Periodic
from playforms.resources import audit
from playforms.resources.validation import is_storable
from playforms.settings import Settings
from playforms.transfer import archive, restore, rows
from playforms.transfer.archive import Archive
from playforms.transfer.local_files import FORMS, LocalFiles
from playforms.transfer.settings import BackupSettings

log = logging.getLogger(__name__)

KEY_NOTICE = "It does not hold the encryption key, and cannot be restored without it"
_STAMP = "%Y%m%d%H%M%S"
_FILE_NAME = re.compile(r"playforms-(\d{14})\.zip")
_MAX_DESCRIPTION = 1000
_RETRY_SECONDS = 3600


@dataclass(frozen=True)
class Backup:
    # When it was made, in UTC, as YYYYMMDDhhmmss.
    name: str
    path: Path
    size: int
    created: datetime
    description: str = ""
    is_nightly: bool = False
    version: str = ""
    files: dict[str, int] = field(default_factory=dict)
    damage: str = ""

    @property
    def form_count(self) -> int:
        return sum(name.startswith(FORMS) for name in self.files)

    def as_json(self) -> dict[str, Any]:
        return {
            "folder": self.name,
            "date": iso(self.created),
            "description": self.description,
            "nightly": self.is_nightly,
            "damage": self.damage or None,
            "backupFileExists": not self.damage,
            "backupFileSize": self.size,
            "configYamlExists": "config.yaml" in self.files,
            "configYamlSize": self.files.get("config.yaml", 0),
            "formsYamlExists": "forms.yaml" in self.files,
            "formsYamlSize": self.files.get("forms.yaml", 0),
            "formsDirExists": self.form_count > 0,
            "formsDirFileCount": self.form_count,
            "formsDirTotalSize": sum(n for name, n in self.files.items() if name.startswith(FORMS)),
        }


class Backups:
    def __init__(
        self,
        settings: Settings,
        database: Database,
        after_restore: Callable[[], object] = lambda: None,
    ) -> None:
        self._settings, self._database, self._after_restore = settings, database, after_restore
        self.options = BackupSettings.load()
        self.folder = self.options.backup_path or settings.data_dir / "backups"
        self.started_at = now()
        self._covered_until: datetime | None = None
        self.failure: PlayformsError | None = None
        self._retry_at = 0.0

    def tasks(self) -> list[Periodic]:
        is_on = self.options.nightly_backup_retention
        return [Periodic("nightly backup", 30, self.make_nightly_if_due)] if is_on else []

    def get(self, name: str) -> Backup:
        path = self.folder / f"playforms-{name}.zip"
        if not _FILE_NAME.fullmatch(f"playforms-{name}.zip") or not (found := _describe(path)):
            raise NotFound("No such backup")
        return found

    def create(
        self, description: object, actor: audit.Actor, progress: rows.Progress = rows.silent
    ) -> Backup:
        with self._turn():
            backup = self._make(checked_description(description), progress=progress)
        audit.note(self._database, actor, "backup.create", backup.name)
        return backup

    def restore(self, name: str, actor: audit.Actor, backup_first: bool = True) -> list[str]:
        """Returns what the operator should know about the result."""
        with self._turn(), Archive(self.get(name).path) as opened:
            restore.check(opened, self._settings)
            with self._database.read() as connection:
                restore.refuse_while_jobs_run(connection)
            notes = [self._keep_present_state()] if backup_first else []
            files = LocalFiles(self._settings)
            notes += restore.restore(opened, self._settings, self._database, actor, files)
        log.warning("Restored the backup %s", name)
        self._after_restore()
        return notes

    def keep_present_state(self) -> str:
        """Make the backup that comes before a restore, and say where it is."""
        with self._turn():
            return self._keep_present_state()

    def delete(self, name: str, actor: audit.Actor) -> None:
        backup = self.get(name)
        backup.path.unlink(missing_ok=True)
        audit.note(self._database, actor, "backup.delete", backup.name)

    def hand_out(self, name: str, actor: audit.Actor) -> Path:
        backup = self.get(name)
        audit.note(self._database, actor, "backup.download", backup.name)
        return backup.path

    def last_night(self) -> datetime:
        """The latest moment, up to now, for which a nightly backup was set."""
        local = now().astimezone(self._settings.log_tz)
        today = datetime.combine(local, self.options.nightly_backup_time, local.tzinfo)
        return (today if today <= local else today - timedelta(days=1)).astimezone(UTC)

    def make_nightly_if_due(self) -> None:
        """A night that was missed is made up for. Replicas that share the folder make one."""
        night = self.last_night()
        if self._covered_until and self._covered_until >= night:
            return
        if self.failure and time.monotonic() < self._retry_at:
            raise self.failure.with_traceback(None)
        try:
            if self._newest_nightly() < night:
                with self._turn():
                    if self._newest_nightly() < night:
                        self._make_nightly()
        except Conflict:
            return  # another process is at it, so look again later
        except PlayformsError as error:
            self.failure, self._retry_at = error, time.monotonic() + _RETRY_SECONDS
            raise
        self._covered_until, self.failure = night, None

    def _newest_nightly(self) -> datetime:
        return next((each.created for each in self.list() if each.is_nightly), self.started_at)

    def _make_nightly(self) -> None:
        backup = self._make("Nightly backup", is_nightly=True)
        log.info("Made the nightly backup %s. %s", backup.path, KEY_NOTICE)
        nightly = [each for each in self.list() if each.is_nightly]
        for old in nightly[self.options.nightly_backup_retention :]:
            old.path.unlink(missing_ok=True)

    def _keep_present_state(self) -> str:
        return f"What was here before is kept in {self._make('Before a restore').path}"

    def _make(self, description: str, **options: Any) -> Backup:
        for cut_short in self.folder.glob(".backup-*"):
            cut_short.unlink(missing_ok=True)
        created = stamp = now()
        while (path := self.folder / f"playforms-{stamp:{_STAMP}}.zip").exists():
            stamp += timedelta(seconds=1)
        files = LocalFiles(self._settings).present()
        with archive.new_file(path) as target:
            archive.write(target, self._database, files, created, description, **options)
        return self.get(f"{stamp:{_STAMP}}")

    @contextmanager
    def _turn(self) -> Iterator[None]:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = (self.folder / ".lock").open("w")
        except OSError as error:
            cause = f"{self.folder}: {error.strerror}"
            raise PlayformsError("BACKUP_PATH cannot be written", cause) from None
        with lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise Conflict("Another backup or restore is under way") from None
            yield

    def list(self) -> list[Backup]:
        """Newest first. Whatever else the folder holds is neither listed nor ever removed."""
        found = filter(None, map(_describe, self.folder.glob("playforms-*.zip")))
        return sorted(found, key=lambda backup: (backup.created, backup.name), reverse=True)


def checked_description(text: object) -> str:
    if not isinstance(text, str) or len(text) > _MAX_DESCRIPTION or not is_storable(text):
        raise Invalid(f"A description is text of at most {_MAX_DESCRIPTION} characters")
    return text


def _describe(path: Path) -> Backup | None:
    if not (match := _FILE_NAME.fullmatch(path.name)):
        return None
    try:
        stat = path.stat()
        with Archive(path) as opened:
            about = opened.manifest
    except FileNotFoundError:
        return None
    except Invalid as error:
        written = datetime.fromtimestamp(stat.st_mtime, UTC)
        return Backup(match[1], path, stat.st_size, written, damage=str(error))
    told = (about.created, about.description, about.is_nightly, about.version, about.files)
    return Backup(match[1], path, stat.st_size, *told)
