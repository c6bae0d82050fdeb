"""Keeps this process's clones in step with the repository rows.

A pull records its commit in the row, and every process follows the row. So replicas agree without
sharing a folder.
"""

import logging
import threading
import time
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from enum import Enum
from pathlib import Path
from tempfile import NamedTemporaryFile

from playforms import cron
from playforms.db.changes import Remembered
from playforms.errors import PlayformsError
from playforms.integrations import programs
from playforms.integrations.clones import Clones, source_of
from playforms.integrations.credentials import Credentials
from playforms.integrations.git import Git, GitError, uses_ssh
from playforms.integrations.ssh import ssh_command
from playforms.periodic import Periodic
from playforms.resources.kinds.credential import Credential
from playforms.resources.kinds.repository import Repository
from playforms.resources.state import Stored
from playforms.resources.store import Store
from playforms.settings import Settings

log = logging.getLogger(__name__)

_RETRY_SECONDS = 60


class Sync(Enum):
    FOLLOW = "go to the commit that the row records"
    PULL = "go to the newest commit, and record it"
    RESET = "as PULL, from a fresh clone"


class Repositories:
    def __init__(self, settings: Settings, store: Store, credentials: Credentials) -> None:
        self._settings, self._store, self._credentials = settings, store, credentials
        self.clones = Clones(settings)
        self.rows = Remembered(store.database.changes, lambda: store.all(Repository))
        # Why this process's last try failed, by name.
        self.failures: dict[str, str] = {}
        self._tried: dict[str, tuple[object, float]] = {}
        self._alarms: dict[str, cron.Alarm] = {}
        self._busy: dict[str, threading.Thread] = {}
        self._first_tries: list[threading.Thread] = []
        self._slots = threading.BoundedSemaphore(4)
        self._lock = threading.RLock()

    def start(self) -> None:
        for row in self.rows.get():
            self._begin(row, Sync.PULL if row.values["rebase_on_start"] else Sync.FOLLOW)
        self._first_tries = list(self._busy.values())

    def tasks(self) -> list[Periodic]:
        return [Periodic("repositories", 1, self.converge)]

    def stop(self) -> None:
        programs.stop_all()

    @property
    def has_tried_each(self) -> bool:
        return not any(thread.is_alive() for thread in self._first_tries)

    def wait(self) -> None:
        for thread in list(self._busy.values()):
            thread.join()

    def used_for(self, flag: str) -> list[str]:
        return [row.values["name"] for row in self.rows.get() if row.values[flag]]

    def folder(self, name: str, subfolder: str) -> Path:
        """That subfolder of the tree if it has one, else the tree."""
        tree = self.clones.tree(name)
        return tree / subfolder if (tree / subfolder).is_dir() else tree

    def clone(self, names: Collection[str]) -> None:
        """Start to clone these, in the background."""
        for row in self.rows.get() if names else ():
            if (name := row.values["name"]) in names:
                # While booting, a new replica joins the others at their commit.
                follows = name not in self._tried and not row.values["rebase_on_start"]
                self._begin(row, Sync.FOLLOW if follows else Sync.PULL)

    def converge(self) -> None:
        """Act on each row that changed or is due, and drop the trees of deleted ones."""
        with self._lock:
            rows = {row.values["name"]: row for row in self.rows.get()}
            for name in self._tried.keys() - rows.keys():
                if not self._is_busy(name):
                    del self._tried[name]
                    self.failures.pop(name, None)
                    with self.clones.locked(name):
                        self.clones.retire(name)
            for name, row in rows.items():
                tried, at = self._tried.get(name, (None, 0))
                is_retry_due = name in self.failures and time.monotonic() - at > _RETRY_SECONDS
                if self._cron_has_rung(name, row.values["cron"]):
                    self._begin(row, Sync.PULL)
                elif tried != _wish(row) or is_retry_due:
                    self._begin(row, Sync.FOLLOW)

    def sync(self, name: str, how: Sync) -> None:
        """Returns when done. A failure of git is kept in the row and in `failures`, not raised."""
        with self.clones.locked(name):
            row = self._store.get(Repository, name)
            try:
                state = self._sync(row, how)
                self.failures.pop(name, None)
            except (PlayformsError, OSError) as error:
                if self.failures.get(name) != str(error):
                    log.error("Repository '%s': %s", name, error)
                self.failures[name] = str(error)
                state = {"status": "failed", "output": str(error)}
            if state:
                # What this process records is no news to it.
                self._tried[name] = (_wish(row, state.get("head")), time.monotonic())
                self._store.set_state(Repository, row.id, **state)

    def commit_for_run(self, name: str) -> str:
        """Bring the tree to the recorded commit, and return that."""
        row = self._store.get(Repository, name)
        if not self._is_at_recorded_commit(row):
            self.sync(name, Sync.FOLLOW)
            row = self._store.get(Repository, name)
            if not self._is_at_recorded_commit(row):
                raise GitError(
                    f"Repository '{name}' is not up to date here", self.failures.get(name)
                )
        return row.state["head"]

    def _is_at_recorded_commit(self, row: Stored[Repository]) -> bool:
        repository = row.record
        if not self.clones.is_of(repository) or row.state["head_source"] != source_of(repository):
            return False
        git = Git(repository.uri, self._settings.git_timeout_seconds)
        return git.head(self.clones.tree(repository.name)) == row.state["head"]

    def _sync(self, row: Stored[Repository], how: Sync) -> dict[str, str]:
        repository = row.record
        tree, source = self.clones.tree(repository.name), source_of(repository)
        if how is Sync.FOLLOW and self._is_at_recorded_commit(row):
            # Only a pull that works clears the failure of an earlier one.
            if repository.name not in self.failures:
                return {}
            how = Sync.PULL
        with self._git(repository) as git:
            if how is Sync.RESET or not self.clones.is_of(repository):
                self._store.set_state(Repository, row.id, status="running")
                self.clones.replace(repository, git)
                head = git.head(tree)
            else:
                head = git.fetch(tree, repository.branch)
            if how is Sync.FOLLOW and row.state["head_source"] == source:
                with suppress(GitError):  # a forced push may have removed it
                    head = git.run(tree, "rev-parse", "--verify", f"{row.state['head']}^{{commit}}")
            git.move_to(tree, head)
        return {"status": "success", "output": f"At {head}", "head": head, "head_source": source}

    @contextmanager
    def _git(self, repository: Repository) -> Iterator[Git]:
        login = Credential(name="own", user=repository.user, password=repository.password)
        if repository.credential:
            login = self._credentials.named(repository.credential)
        git = Git(repository.uri, self._settings.git_timeout_seconds, login.user, login.password)
        with ExitStack() as stack:
            if uses_ssh(repository.uri):
                command = ssh_command(self._store, login.client_key, login.key_passphrase)
                git.ssh = stack.enter_context(command)
            if login.ignore_certs:
                git.config["http.sslVerify"] = "false"
            if login.ca_bundle:
                bundle = stack.enter_context(NamedTemporaryFile("w", buffering=1))
                bundle.write(f"{login.ca_bundle}\n")
                git.config["http.sslCAInfo"] = bundle.name
            yield git

    def _cron_has_rung(self, name: str, expression: str) -> bool:
        if not expression:
            return False
        if name not in self._alarms or self._alarms[name].expression != expression:
            self._alarms[name] = cron.Alarm(expression, self._settings.log_tz)
        return self._alarms[name].has_rung()

    def _is_busy(self, name: str) -> bool:
        return name in self._busy and self._busy[name].is_alive()

    def _begin(self, row: Stored[Repository], how: Sync) -> None:
        name = row.values["name"]

        def work() -> None:
            with self._slots, suppress(PlayformsError):  # deleted meanwhile, or no database
                self.sync(name, how)

        with self._lock:
            if not self._is_busy(name):
                self._tried[name] = (_wish(row), time.monotonic())
                self._busy[name] = threading.Thread(target=work, name=f"git {name}", daemon=True)
                self._busy[name].start()


def _wish(row: Stored[Repository], head: str | None = None) -> object:
    """What a row asks of a clone; when it changes, the clone is looked at again."""
    login = (row.values[name] for name in ("uri", "branch", "user", "password", "credential"))
    return (*login, head or row.state["head"])
