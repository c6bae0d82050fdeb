"""A backup: one zip file of a manifest, each table as JSON lines, and the local files."""

import io
import lzma
import os
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Self

import orjson
from pydantic import AwareDatetime, BaseModel, ConfigDict

from playforms import __version__
from playforms.db import schema
from playforms.db.database import Database
from playforms.db.tables import facts, get_fact, metadata
from playforms.errors import Invalid, PlayformsError
from playforms.transfer import rows
from playforms.transfer.local_files import is_valid_name

_MANIFEST = "manifest.json"
# What `zipfile` and its decompressors raise, depending on which byte is wrong.
_DAMAGE = (
    zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, KeyError, NotImplementedError,
    OSError, OverflowError, RuntimeError, ValueError,
)  # fmt: skip


class Damaged(Invalid):
    def __init__(self, cause: str) -> None:
        super().__init__("This is not a whole Playforms backup", cause)


class TableEntry(BaseModel):
    model_config = ConfigDict(defer_build=True)

    columns: list[str]
    rows: int
    last_id: int


class Manifest(BaseModel):
    model_config = ConfigDict(defer_build=True)

    format: int
    version: str
    created: AwareDatetime
    description: str
    is_nightly: bool
    # A known text, encrypted: it tells the right key from a wrong one, and is not the key.
    key_proof: str
    tables: dict[str, TableEntry]
    files: dict[str, int]


def write(
    target: IO[bytes],
    database: Database,
    files: Mapping[str, Path],
    created: datetime,
    description: str = "",
    *,
    is_nightly: bool = False,
    progress: rows.Progress = rows.silent,
) -> Manifest:
    tables, sizes = {}, {}
    with (
        rows.snapshot(database) as connection,
        zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as zipped,
    ):
        # The database may be an older release's, which is just when a backup matters.
        gaps = schema.find_gaps(connection)
        if facts in gaps.tables:
            raise nothing_to_back_up()
        schema.refuse_newer(get_fact(connection, "format"))
        absent = set(gaps.columns)
        for table in metadata.sorted_tables:
            if table in gaps.tables or table.info.get("transient"):
                continue
            columns = [column for column in table.columns if column not in absent]
            total, done = rows.count(connection, table), 0
            lines = (orjson.dumps(row) + b"\n" for row in rows.read(connection, columns))
            with zipped.open(f"tables/{table.name}.jsonl", "w", force_zip64=True) as member:
                for batch in rows.batches(lines, len):
                    member.write(b"".join(batch))
                    progress(table.name, done := done + len(batch), total)
            names, last_id = [c.name for c in columns], rows.last_id(connection, table)
            tables[str(table.name)] = TableEntry(columns=names, rows=done, last_id=last_id)
        for name, path in files.items():
            zipped.writestr(f"files/{name}", content := path.read_bytes())
            sizes[name] = len(content)
        manifest = Manifest(
            format=schema.FORMAT,
            version=__version__,
            created=created,
            description=description,
            is_nightly=is_nightly,
            key_proof=get_fact(connection, "key_proof") or "",
            tables=tables,
            files=sizes,
        )
        zipped.writestr(_MANIFEST, manifest.model_dump_json(indent=1))
    return manifest


def nothing_to_back_up() -> PlayformsError:
    return PlayformsError("There is no Playforms database here", "check DATA_DIR and DATABASE_URL")


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """A private file that gets its name only once it is whole and on disk."""
    try:
        with NamedTemporaryFile(dir=path.parent, prefix=".backup-", delete=False) as draft:
            try:
                yield draft
                draft.flush()
                os.fsync(draft.fileno())
                Path(draft.name).replace(path)
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        culprit = error.filename if ".backup-" not in str(error.filename) else None
        cause = f"{culprit or path}: {error.strerror}"
        raise PlayformsError("The backup could not be made", cause) from None


class Archive:
    """Opening one reads its manifest alone; `verify` reads every byte."""

    def __init__(self, source: Path | IO[bytes]) -> None:
        with _damage_named("its list of contents cannot be read"):
            self._zip = zipfile.ZipFile(source)
        try:
            with _damage_named(f"{_MANIFEST} is missing or damaged"):
                self.manifest = Manifest.model_validate_json(self._zip.read(_MANIFEST))
        except Damaged:
            self._zip.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._zip.close()

    def verify(self) -> None:
        """Refuse what is damaged, and what this release could restore only in part."""
        manifest = self.manifest
        if manifest.format > schema.FORMAT or self._unknown_parts():
            lacking = ", ".join(self._unknown_parts()[:5]) or f"format {manifest.format}"
            raise Invalid(
                f"This backup was made by Playforms {manifest.version}, and holds {lacking}",
                "restore it with that release or a later one",
            )
        if facts.name not in manifest.tables:
            raise Damaged(f"the table {facts.name} is missing")
        for name, entry in manifest.tables.items():
            widths = Counter(isinstance(row, list) and len(row) for row in self.rows(name))
            if widths != Counter({len(entry.columns): entry.rows}):
                raise Damaged(f"the table {name} is not as its manifest says")
        for name, size in manifest.files.items():
            if not is_valid_name(name):
                raise Damaged(f"{name!r} is no name of a config or form file")
            if len(self.file(name)) != size:
                raise Damaged(f"the file {name} is not as its manifest says")

    def rows(self, table: str) -> Iterator[rows.Row]:
        name = f"tables/{table}.jsonl"
        with _damage_named(f"{name} is missing or damaged"), self._zip.open(name) as member:
            yield from map(orjson.loads, io.BufferedReader(member, 2**18))  # type: ignore[type-var]

    def file(self, name: str) -> bytes:
        with _damage_named(f"{name} is missing or damaged"):
            return self._zip.read(f"files/{name}")

    def _unknown_parts(self) -> list[str]:
        known = metadata.tables
        return [
            f"{name}.{column}"
            for name, entry in self.manifest.tables.items()
            for column in entry.columns
            if entry.rows and (name not in known or column not in known[name].columns)
        ]


@contextmanager
def _damage_named(cause: str) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise Invalid("The backup cannot be read", f"{error.filename}: {error.strerror}") from None
    except _DAMAGE:
        raise Damaged(cause) from None
