"""The files behind a seed, and the hash that tells whether any of them changed."""

import errno
import stat
from hashlib import sha256
from pathlib import Path

from playforms import yaml12


class SeedFiles:
    """Reads each file once, so that the hash is of the very bytes that were used."""

    def __init__(self, seed_path: Path, limits: yaml12.Limits) -> None:
        self.seed_path, self.limits = seed_path, limits
        self._seen: dict[Path, bytes | OSError] = {}

    def read(self, path: Path) -> bytes:
        if isinstance(content := self._visit(path), OSError):
            raise content
        return content

    def beside(self, name: str) -> Path:
        """Links are left unresolved: a ConfigMap changes by swapping one."""
        return self.seed_path.parent / name

    @property
    def digest(self) -> str:
        self._visit(self.seed_path)
        parts = (c if isinstance(c, bytes) else str(c).encode() for c in self._seen.values())
        digest = sha256(next(parts))
        for part in parts:
            digest.update(sha256(part).digest())
        return digest.hexdigest()

    def reread(self) -> "SeedFiles":
        """The same files as they are now. Nothing is parsed."""
        fresh = SeedFiles(self.seed_path, self.limits)
        for path in self._seen or [self.seed_path]:
            fresh._visit(path)
        return fresh

    def _visit(self, path: Path) -> bytes | OSError:
        if path not in self._seen:
            try:
                mode = path.stat().st_mode
                if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
                    # Opening a pipe would wait for ever.
                    raise OSError(errno.EINVAL, "Not a regular file", str(path))
                self._seen[path] = yaml12.read_bytes(path, self.limits)
            except OSError as error:
                self._seen[path] = error
        return self._seen[path]
