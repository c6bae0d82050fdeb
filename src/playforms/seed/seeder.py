"""Applies this process's seed file at boot, on a change and on demand, and keeps the outcome."""

import logging
import os
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from playforms import cron
from playforms.db.database import DatabaseFault
from playforms.db.tables import now
from playforms.errors import BadRequest, PlayformsError
from playforms.integrations.repositories import Repositories
from playforms.periodic import Periodic
from playforms.resources import audit
from playforms.resources.audit import Actor
from playforms.resources.store import LazyState, Store
from playforms.seed import history
from playforms.seed.apply import applied_digest, apply, preview, recloned, uncloned
from playforms.seed.diff import describe
from playforms.seed.files import SeedFiles
from playforms.seed.model import Seed, SeedError
from playforms.seed.plan import not_supported
from playforms.seed.read import read, read_sent
from playforms.settings import Settings

log = logging.getLogger(__name__)

BOOT, POLL = "boot", "poll"
# A file that is being written reads differently a moment later.
_SETTLE_SECONDS = 0.2


@dataclass(frozen=True)
class Attempt:
    files: SeedFiles
    at: datetime
    seconds: float
    seed: Seed | None = None
    reason: str = ""
    is_database_fault: bool = False


class Seeder:
    def __init__(self, settings: Settings, store: Store, repositories: Repositories) -> None:
        self._settings, self._store, self._repositories = settings, store, repositories
        self._turn = threading.RLock()
        self.path = settings.config_seed_path
        self.applied: Attempt | None = None
        self.failed: Attempt | None = None

    def tasks(self) -> list[Periodic]:
        if not self.path:
            return []
        if expression := self._settings.config_seed_reload_cron:
            alarm = cron.Alarm(expression, self._settings.log_tz)
            return [Periodic("config seed poll", 0.5, lambda: alarm.has_rung() and self.poll())]
        seconds = self._settings.config_seed_reload_seconds
        return [Periodic("config seed poll", seconds, self.poll)] if seconds else []

    def boot(self) -> None:
        if self.path:
            try:
                self.apply_file(BOOT)
            except PlayformsError as error:
                raise PlayformsError("Config seed failed, refusing to start", str(error)) from None

    def poll(self) -> bool:
        """Apply the file if it changed, and tell whether that was tried."""
        with self._turn:
            last = self.failed or self.applied
            assert last, "boot() comes first"
            current = last.files.reread()
            if current.digest == last.files.digest and not last.is_database_fault:
                return False
            if self.applied and self.failed and self._is_current(self.applied):
                log.info("Config seed is back to the content in force")
                self.failed = None
                return False
            time.sleep(_SETTLE_SECONDS)
            if current.reread().digest != current.digest:
                return False
            self.reload(POLL)
            return True

    def reload(self, trigger: str) -> dict[str, Any] | None:
        """Apply the file even if it is unchanged. Never raises: a failure is kept in `failed`."""
        with self._turn:
            files, began = self._files(), time.monotonic()
            is_retry = trigger == POLL and self.failed and self._is_current(self.failed)
            if not is_retry:
                log.info("Config seed re-apply triggered (%s)", trigger)
            try:
                summary: dict[str, Any] = self._apply(files, trigger)["summary"]
                return summary
            except Exception as error:
                is_bug = not isinstance(error, PlayformsError)
                reason = f"unexpected {type(error).__name__}" if is_bug else str(error)
                if not (is_retry and self.failed and self.failed.reason == reason):
                    keeping = "keeping the configuration already in force"
                    message = f"Config seed reload ({trigger}) failed, {keeping}: {reason}"
                    log.error("%s", message, exc_info=is_bug)
                    self._remember(trigger, files.digest, None, reason)
                is_fault = isinstance(error, DatabaseFault)
                self.failed = Attempt(
                    files, now(), time.monotonic() - began, None, reason, is_fault
                )
                return None

    def force(self, actor: Actor) -> dict[str, Any]:
        """As `reload`, for a person who wants the summary or the reason."""
        with self._turn:
            summary = self.reload(f"api:{actor.name}")
            reason = self.failed and self.failed.reason
        database, outcome = self._store.database, "success" if summary else "failure"
        with suppress(DatabaseFault):
            audit.note(database, actor, "config-seed.apply.create", str(self.path), None, outcome)
        if summary is None:
            raise PlayformsError("Failed to apply the config seed", reason)
        return summary

    def apply_file(self, trigger: str) -> dict[str, Any]:
        """Apply the file and describe the changes, or raise the refusal."""
        return self._apply(self._files(), trigger)

    def preview(self, content: bytes = b"") -> dict[str, Any]:
        """What applying `content` would do; with none, the file as it is now."""
        seed = (
            read_sent(content, self._settings.yaml_limits) if content else self._read(self._files())
        )
        with self._store.database.read() as connection:
            return preview(seed, LazyState(self._store, connection), self._repositories.clones)

    def catch_up(self) -> None:
        """Notice that another process, such as `playforms seed apply`, applied this very file."""
        with self._turn, suppress(SeedError):
            in_force = applied_digest(self._store)
            if self.applied and self.applied.files.digest != in_force:
                seed = self._read(files := self._files())
                if seed.digest == in_force:
                    self.applied, self.failed = Attempt(files, now(), 0, seed), None

    def node_facts(self) -> dict[str, Any]:
        """What other replicas show of this one."""
        if not self.applied:
            return {}
        return {"seed": self.applied.files.digest, "seed_failed": self.failed is not None}

    def _read(self, files: SeedFiles) -> Seed:
        return read(files, os.environ, self._settings.keys_dir)

    def _remember(
        self, trigger: str, digest: str, summary: dict[str, Any] | None, reason: str = ""
    ) -> None:
        # The apply stands or falls by itself; a gap in the history must not change that.
        with suppress(DatabaseFault):
            history.record(self._store.database, trigger, digest, summary, reason)

    def _files(self) -> SeedFiles:
        if not self.path:
            raise BadRequest("No config seed is configured (CONFIG_SEED_PATH is empty)")
        return SeedFiles(self.path, self._settings.yaml_limits)

    def _is_current(self, attempt: Attempt) -> bool:
        return attempt.files.reread().digest == attempt.files.digest

    def _apply(self, files: SeedFiles, trigger: str) -> dict[str, Any]:
        began = time.monotonic()
        seed = self._read(files)
        if trigger == POLL and seed.document.value is None:
            # More likely a truncated file than a wish to release everything.
            raise SeedError("Seed file is empty; force an apply to release every record", [])
        log.info("Applying config seed from %s", self.path)
        is_new = applied_digest(self._store) != seed.digest
        planned = apply(self._store, seed)
        self.applied, self.failed = Attempt(files, now(), time.monotonic() - began, seed), None
        with self._store.database.read() as connection:
            state = LazyState(self._store, connection)
            missing = uncloned(seed, state, planned, self._repositories.clones)
        self._repositories.clone(missing)
        described = describe(planned, recloned(planned, missing))
        summary = described["summary"]
        if trigger != BOOT or is_new or planned.changes:
            self._remember(trigger, seed.digest, summary)
        counts = (f"{len(summary[a])} {a}" for a in ("created", "updated", "released", "pruned"))
        log.info("Config seed applied: %s, %d unchanged", ", ".join(counts), planned.unchanged)
        for problem in not_supported(seed):
            log.warning("%s", problem)
        return described
