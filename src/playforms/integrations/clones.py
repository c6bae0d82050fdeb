"""This process's working trees on disk."""

import fcntl
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from playforms.integrations.git import Git
from playforms.resources.kinds.repository import Repository
from playforms.settings import Settings

_SOURCE_FILE = ".git/playforms-source"
# A playbook may still be running in a tree that was replaced.
_KEEP_RETIRED_SECONDS = 24 * 3600


def source_of(repository: Repository) -> str:
    """Changes when the tree must be cloned afresh."""
    return sha256(f"{repository.uri}\n{repository.branch}".encode()).hexdigest()


class Clones:
    def __init__(self, settings: Settings) -> None:
        self._root = settings.repo_path or settings.data_dir / "repositories"
        self._work = self._root / ".work"

    def tree(self, name: str) -> Path:
        return self._root / name

    def exists(self, name: str) -> bool:
        return (self.tree(name) / _SOURCE_FILE).exists()

    def is_of(self, repository: Repository) -> bool:
        try:
            return (self.tree(repository.name) / _SOURCE_FILE).read_text() == source_of(repository)
        except OSError:
            return False

    @contextmanager
    def locked(self, name: str) -> Iterator[None]:
        """Against other threads, and other processes on the same folder."""
        self._work.mkdir(parents=True, exist_ok=True)
        with (self._work / f"{name}.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def replace(self, repository: Repository, git: Git) -> None:
        """Clone afresh. The old tree serves until the new one is whole."""
        draft = self._work / f"{repository.name}.draft"
        shutil.rmtree(draft, ignore_errors=True)
        git.clone(repository.branch, draft)
        (draft / _SOURCE_FILE).write_text(source_of(repository))
        self.retire(repository.name)
        draft.rename(self.tree(repository.name))

    def retire(self, name: str) -> None:
        retired = self._work / "retired"
        retired.mkdir(exist_ok=True)
        for old in retired.iterdir():
            if time.time() - old.lstat().st_ctime > _KEEP_RETIRED_SECONDS:
                shutil.rmtree(old, ignore_errors=True)
        if self.tree(name).exists():
            self.tree(name).rename(retired / f"{name}.{time.time_ns()}")
