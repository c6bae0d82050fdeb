"""The config and form files that are not in git, by the names that they have in an archive."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from playforms.forms.files import form_files
from playforms.forms.settings import FormSettings
from playforms.settings import Settings

if TYPE_CHECKING:
    from playforms.transfer.archive import Archive

FORMS = "forms/"
CONFIGS = ("config.yaml", "forms.yaml")


def is_valid_name(name: str) -> bool:
    is_plain = all(part and part[0] != "." and "\0" not in part for part in name.split("/"))
    is_form = name.startswith(FORMS) and name.lower().endswith((".yml", ".yaml"))
    return name in CONFIGS or (is_form and is_plain)


class LocalFiles:
    def __init__(self, settings: Settings) -> None:
        options, data = FormSettings.load(), settings.data_dir
        self._configs, self._forms = options.config_files(data), options.forms_folder(data)

    def present(self) -> dict[str, Path]:
        forms = {f"{FORMS}{p.relative_to(self._forms)}": p for p in form_files(self._forms)}
        return {name: path for name, path in (self._configs | forms).items() if path.is_file()}

    def at_risk(self, archive: "Archive") -> list[str]:
        """The files here that a restore would change or remove."""
        return [
            name
            for name, path in self.present().items()
            if name not in archive.manifest.files or archive.file(name) != path.read_bytes()
        ]

    @contextmanager
    def replaced_by(self, archive: "Archive", notes: list[str]) -> Iterator[None]:
        """Write drafts now, and put them in place if the block succeeds."""
        present, at_risk = self.present(), set(self.at_risk(archive))
        wanted = {n for n in archive.manifest.files if n in at_risk or n not in present}
        drafts: dict[Path, Path | None] = {}
        try:
            for name in sorted(wanted | at_risk):
                path = self._place(name)
                if not _may_write(path):
                    notes.append(f"Left as it is, since it is read-only here: {path}")
                elif name in wanted:
                    path = path.resolve()
                    path.parent.mkdir(parents=True, exist_ok=True)
                    drafts[path] = draft = path.with_name(f".restoring-{len(drafts)}")
                    draft.write_bytes(archive.file(name))
                    if path.exists():
                        shutil.copymode(path, draft)
                else:
                    drafts[path] = None
            yield
            for path, ready in drafts.items():
                ready.replace(path) if ready else path.unlink(missing_ok=True)
        finally:
            for left in filter(None, drafts.values()):
                left.unlink(missing_ok=True)

    def _place(self, name: str) -> Path:
        return self._configs.get(name) or self._forms / PurePosixPath(name).relative_to(FORMS)


def _may_write(path: Path) -> bool:
    nearest = next(folder for folder in path.resolve().parents if folder.exists())
    # A file that is mounted by itself, as containers do, cannot be replaced.
    is_mounted = path.exists() and path.stat().st_dev != nearest.stat().st_dev
    return os.access(nearest, os.W_OK) and not is_mounted
