"""The forms and config in force. A file is parsed when it changes, not per request."""

import base64
import os
from pathlib import Path

from playforms import yaml12
from playforms.db.changes import Remembered
from playforms.db.database import Database, DatabaseFault
from playforms.db.tables import get_fact, set_fact
from playforms.errors import Position, Problem
from playforms.forms.definition import Config
from playforms.forms.files import Parsed, form_file_names, parse
from playforms.forms.settings import FormSettings
from playforms.forms.site import Site, assemble
from playforms.integrations.repositories import Repositories
from playforms.settings import Settings

STARTER_CONFIG = b"""\
categories: [{name: Default, icon: bars}]
roles: [{name: admin, groups: [local/admins]}, {name: public, groups: []}]
"""
_LAST_GOOD = "last_good_config"
_CONFIG_PARTS = ("roles", "categories", "constants")


class Catalog:
    def __init__(
        self,
        settings: Settings,
        form_settings: FormSettings,
        database: Database,
        repositories: Repositories,
    ) -> None:
        self._settings, self._form_settings = settings, form_settings
        self._database, self._repositories = database, repositories
        self._parsed: dict[str, tuple[object, Parsed]] = {}
        self._last_good: dict[str, Parsed] = {}
        self._built: tuple[list[int], list[Parsed], Site] | None = None
        self.site = Remembered(database.changes, self._scan)

    def _scan(self) -> Site:
        try:
            configs = {part: self._config(part) for part in _CONFIG_PARTS}
            folders = self._form_folders()
        except DatabaseFault:
            if self._built is None:
                raise
            return self._built[2]
        files = [each for good, current in configs.values() for each in (good, current)]
        for folder, repository in folders:
            # As text: with a thousand files, making a Path of each is most of a scan.
            for name in form_file_names(folder):
                files.append(self._read(f"{folder}/{name}", name))
                files[-1].repository = repository
        identities = [id(each) for each in files]
        if self._built is None or self._built[0] != identities:
            parts = {part: getattr(good.config, part) for part, (good, _) in configs.items()}
            unique = list({id(each): each for each in files}.values())
            self._built = (identities, files, assemble(Config.model_construct(**parts), unique))
            self._parsed = {p: kept for p, kept in self._parsed.items() if Path(p).exists()}
        return self._built[2]

    def vars_folder(self) -> Path:
        if names := self._repositories.used_for("use_for_vars_files"):
            return self._repositories.folder(names[0], "vars")
        return self._form_settings.vars_files_path or self._settings.data_dir / "vars"

    def _form_folders(self) -> list[tuple[Path, dict[str, str]]]:
        """Each with the repository that it is in."""
        repositories = self._repositories
        own = self._form_settings.forms_folder(self._settings.data_dir)
        return [
            (repositories.folder(n, "forms"), {"name": n, "path": str(repositories.clones.tree(n))})
            for n in repositories.used_for("use_for_forms")
        ] or [(own, {})]

    def _config_path(self, part: str) -> Path | None:
        used_for, tree = self._repositories.used_for, self._repositories.clones.tree
        holders = used_for(f"use_for_{part}")[:1] or used_for("use_for_config")[:1]
        own = self._form_settings.config_files(self._settings.data_dir)
        candidates = [tree(r) / name for r in holders or used_for("use_for_forms") for name in own]
        if not holders:
            candidates += own.values()
        # A repository that should hold the config and does not is a fault, not "no config".
        return next(filter(Path.is_file, candidates), candidates[0] if holders else None)

    def _config(self, part: str) -> tuple[Parsed, Parsed]:
        """The config in force for this part, and what its file gives now."""
        path = self._config_path(part)
        current = self._read(str(path), path.name, is_config=True) if path else STARTER
        fact = f"{_LAST_GOOD}_{part}"
        if current.config and self._last_good.get(part) is not current:
            self._last_good[part] = current
            text = base64.b64encode(current.data).decode()
            with self._database.write(lock=_LAST_GOOD) as connection:
                if get_fact(connection, fact) != text:
                    set_fact(connection, fact, text)
        if part not in self._last_good:
            with self._database.read() as connection:
                data = base64.b64decode(get_fact(connection, fact) or "")
            kept = parse(data, "config.yaml", self._settings.yaml_limits, is_config=True)
            self._last_good[part] = kept if kept.config else STARTER
        return self._last_good[part], current

    def _read(self, path: str, name: str, *, is_config: bool = False) -> Parsed:
        if not is_config and name in ("config.yaml", "forms.yaml") and path in self._parsed:
            is_config = self._parsed[path][1].is_config
        limits = self._settings.yaml_limits
        try:
            stat = os.stat(path)  # noqa: PTH116
            stamp: object = (
                stat.st_ino,
                stat.st_mtime_ns,
                stat.st_ctime_ns,
                stat.st_size,
                is_config,
            )
            if self._parsed.get(path, (None,))[0] != stamp:
                data = yaml12.read_bytes(Path(path), limits)
                self._parsed[path] = (stamp, parse(data, name, limits, is_config=is_config))
        except OSError as error:
            if self._parsed.get(path, (None,))[0] != error.errno:
                problem = Problem(Position(name), f"cannot be read: {error.strerror}")
                self._parsed[path] = (error.errno, Parsed(errors=[problem]))
        return self._parsed[path][1]


STARTER = parse(STARTER_CONFIG, "config.yaml", yaml12.Limits(), is_config=True)
