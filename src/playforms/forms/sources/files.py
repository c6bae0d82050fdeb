"""The file functions, and which files they may read."""

import json
import os
import re
import stat
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from playforms import yaml12
from playforms.db.database import database_url
from playforms.db.tables import iso
from playforms.forms.placeholders.values import ExpressionError, Origin, unsafe
from playforms.forms.sources.calls import Argument, Call
from playforms.settings import Settings

# Where AnsibleForms' image keeps what we keep in DATA_DIR.
_THEIR_DATA_DIR = Path("/app/dist/persistent")
_SERVERS_OWN = ("backups", "certificates", "keys", "logs", "runs", "uploads")
_PATH_VARIABLES = ("BACKUP_PATH", "CONFIG_SEED_PATH", "HTTPS_KEY", "LOG_PATH")
_LEAVES_FOLDER = re.compile(r"^/|(?:^|/)\.\.(?:/|$)|^\.$")
_MOST_ENTRIES = 100_000


def in_data_dir(path: str, base: Path, data_dir: Path) -> Path:
    given = Path(path)
    if given.is_relative_to(_THEIR_DATA_DIR):
        return data_dir / given.relative_to(_THEIR_DATA_DIR)
    return base / given


def read_yaml(path: Path, limits: yaml12.Limits) -> Any:
    """Parsed again only when it has changed. Treat the result as read-only."""
    found = path.stat()
    return _parsed(path, limits, (found.st_ino, found.st_ctime_ns, found.st_size))


@lru_cache(maxsize=64)
def _parsed(path: Path, limits: yaml12.Limits, _stamp: object) -> Any:
    return yaml12.read(path, limits, path.name).value


class Files:
    def __init__(self, settings: Settings, folders: list[str]) -> None:
        self._data_dir, self._limits = settings.data_dir, settings.yaml_limits
        self._open = [settings.data_dir, *filter(None, [settings.repo_path]), *map(Path, folders)]
        variables = (n for n in os.environ if n in _PATH_VARIABLES or n.endswith("_FILE"))
        database = database_url(settings).database
        self._closed = [
            *(settings.data_dir / name for name in _SERVERS_OWN),
            *(Path(f"{database}{ending}") for ending in ("", "-wal", "-shm", "-journal")),
            *(Path(os.environ[name]) for name in variables if os.environ[name]),
        ]

    def read(self, call: Call) -> Any:
        path = self._allowed(call["path"])
        try:
            if not path.is_file():
                raise ExpressionError(f"{call.name}: there is no file {path.name}")
            if call.name == "fnReadYamlFile":
                return read_yaml(path, self._limits)
            if len(data := yaml12.read_bytes(path, self._limits)) > self._limits.max_bytes:
                raise ExpressionError(f"{path.name} is larger than YAML_MAX_MB allows")
            return json.loads(data)
        except OSError as error:
            raise ExpressionError(f"{path.name} cannot be read", error.strerror) from None
        except yaml12.YamlError as error:
            raise ExpressionError(str(error.problem)) from None
        except (RecursionError, ValueError) as error:
            raise ExpressionError(f"{path.name} is not valid JSON", str(error)) from None

    def listing(self, call: Call) -> list[Any]:
        options = call["options"].data if isinstance(call["options"].data, dict) else {}
        folder, entries = self._allowed(call["path"]), list[Any]()
        try:
            for path in self._walk(folder, is_recursive=bool(options.get("recursive"))):
                if len(entries) == _MOST_ENTRIES:
                    raise ExpressionError(f"fnLs found more than {_MOST_ENTRIES} entries")
                relative = f"{path.relative_to(folder)}{'/' * path.is_dir()}"
                entries.append(_metadata(path, relative) if options.get("metadata") else relative)
        except OSError as error:
            raise ExpressionError(f"{folder.name} cannot be listed", error.strerror) from None
        return entries

    def _walk(self, folder: Path, *, is_recursive: bool) -> Iterator[Path]:
        closed = self._closed_now()
        pending = sorted(folder.iterdir(), reverse=True)
        while pending:
            if (path := pending.pop()) not in closed and path.name != ".git":
                yield path
                if is_recursive and path.is_dir() and not path.is_symlink():
                    pending += sorted(path.iterdir(), reverse=True)

    def _closed_now(self) -> set[Path]:
        # Links are followed each time, since a mounted secret moves when it changes.
        return {path.resolve() for path in self._closed}

    def _allowed(self, argument: Argument) -> Path:
        for piece in argument.pieces:
            if piece.origin is Origin.TYPED and _LEAVES_FOLDER.search(piece.text):
                raise unsafe(piece, "in the path of a file", "it would lead to another folder")
        if "\0" in argument.text:
            raise ExpressionError("The path of a file has a NUL character")
        path = in_data_dir(argument.text, self._data_dir, self._data_dir).resolve()
        if ".git" in path.parts or self._closed_now() & {path, *path.parents}:
            raise ExpressionError("Forms may not read the server's own files")
        if not any(path.is_relative_to(folder.resolve()) for folder in self._open):
            raise ExpressionError(
                "Forms may read only under DATA_DIR, the repositories and FORM_FILE_FOLDERS"
            )
        return path


def _metadata(path: Path, relative: str) -> dict[str, Any]:
    found = path.lstat()
    times = {"created": found.st_ctime, "modified": found.st_mtime, "accessed": found.st_atime}
    return {
        "path": relative,
        "name": path.name,
        "type": "directory" if path.is_dir() else "file",
        "size": found.st_size,
        **{name: iso(datetime.fromtimestamp(time, UTC)) for name, time in times.items()},
        "mode": found.st_mode,
        "isDirectory": path.is_dir(),
        "isFile": path.is_file(),
        "isSymbolicLink": stat.S_ISLNK(found.st_mode),
    }
