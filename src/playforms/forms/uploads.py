"""Files for `file` fields. They are kept in the database, so that any worker can run the job."""

import secrets
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import IO, Any

import sqlalchemy as sa

from playforms.auth.roles import Identity
from playforms.db.database import Database
from playforms.db.tables import UtcTime, id_column, metadata, now
from playforms.errors import NotFound, TooLarge

_CHUNK_BYTES = 2**20
_UNUSED_FOR = timedelta(days=1)

uploads = sa.Table(
    "uploads",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text),
    sa.Column("originalname", sa.Text),
    sa.Column("mimetype", sa.Text),
    # Null until the last chunk is in.
    sa.Column("size", sa.BigInteger),
    # The jobs and schedules that need it. It expires only without any.
    sa.Column("uses", sa.Integer, default=0),
    sa.Column("expires", UtcTime, index=True),
)
chunks = sa.Table(
    "upload_chunks",
    metadata,
    id_column(),
    sa.Column("upload_id", sa.Text, index=True),
    sa.Column("data", sa.LargeBinary),
)


class Uploads:
    def __init__(self, database: Database, folder: Path, max_mb: int) -> None:
        self._database, self.folder, self._max_bytes = database, folder, max_mb * 2**20

    def store(
        self, user: Identity, file: IO[bytes], name: str, mimetype: str = ""
    ) -> dict[str, Any]:
        """The upload's record. It, or its `filename` alone, answers a `file` field."""
        user.require("allowFileUploads")
        upload_id, size = secrets.token_hex(16), 0
        row = {
            "owner": user.owner,
            "originalname": name.replace("\\", "/").rpartition("/")[2].replace("\0", ""),
            "mimetype": mimetype.replace("\0", "") or "application/octet-stream",
        }
        with self._database.write() as connection:
            connection.execute(
                uploads.insert().values(id=upload_id, expires=now() + _UNUSED_FOR, **row)
            )
        # A transaction for each chunk, so that a large file holds up no other writer.
        while data := file.read(_CHUNK_BYTES):
            if (size := size + len(data)) > self._max_bytes:
                with self._database.write() as connection:
                    self.delete(connection, [upload_id])
                raise TooLarge("The file is larger than UPLOAD_MAX_MB allows")
            with self._database.write() as connection:
                connection.execute(chunks.insert().values(upload_id=upload_id, data=data))
        with self._database.write() as connection:
            connection.execute(uploads.update().where(uploads.c.id == upload_id).values(size=size))
        return self._record(upload_id, row["originalname"], row["mimetype"], size)

    def find(self, user: Identity, upload_id: str) -> dict[str, Any] | None:
        """The record of one of this user's own uploads."""
        query = sa.select(uploads.c.originalname, uploads.c.mimetype, uploads.c.size).where(
            uploads.c.id == upload_id, uploads.c.owner == user.owner, uploads.c.size >= 0
        )
        with self._database.read() as connection:
            row = connection.execute(query).first() if upload_id.isalnum() else None
        return self._record(upload_id, *row) if row else None

    def keep(self, connection: sa.Connection, upload_ids: Iterable[str]) -> None:
        """Until `release`. An upload that nothing keeps goes after a day."""
        self._count(connection, upload_ids, 1)

    def release(self, connection: sa.Connection, upload_ids: Iterable[str]) -> None:
        self._count(connection, upload_ids, -1)

    def _count(self, connection: sa.Connection, upload_ids: Iterable[str], uses: int) -> None:
        if ids := list(upload_ids):
            change = uploads.update().values(
                uses=uploads.c.uses + uses, expires=now() + _UNUSED_FOR
            )
            connection.execute(change.where(uploads.c.id.in_(ids)))

    def delete(self, connection: sa.Connection, upload_ids: Iterable[str]) -> None:
        for upload_id in upload_ids:
            connection.execute(chunks.delete().where(chunks.c.upload_id == upload_id))
            connection.execute(uploads.delete().where(uploads.c.id == upload_id))

    def write(self, upload_ids: Iterable[str], folder: Path, extravars: Any) -> Any:
        """Write these uploads into `folder`, and return `extravars` pointing at them there."""
        if not (ids := set(upload_ids)):
            return extravars
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for upload_id in ids:
            self._write(upload_id, folder / upload_id)
        moved = {str(self.folder / each): str(folder / each) for each in ids}

        def point(node: Any) -> Any:
            if isinstance(node, list):
                return [point(each) for each in node]
            if not isinstance(node, dict):
                return moved.get(node, node) if isinstance(node, str) else node
            is_record = "destination" in node and str(node.get("path")) in moved
            place = {"destination": str(folder)} if is_record else {}
            return {key: point(each) for key, each in node.items()} | place

        return point(extravars)

    def remove_expired(self) -> None:
        with self._database.read() as connection:
            unused = sa.select(uploads.c.id).where(uploads.c.expires < now(), uploads.c.uses <= 0)
            expired = list(connection.scalars(unused))
        for upload_id in expired:
            with self._database.write() as connection:
                self.delete(connection, [upload_id])

    def _write(self, upload_id: str, path: Path) -> None:
        parts = sa.select(chunks.c.id).where(chunks.c.upload_id == upload_id).order_by(chunks.c.id)
        with self._database.read() as connection:
            if not connection.scalar(sa.select(uploads.c.id).where(uploads.c.id == upload_id)):
                raise NotFound("An uploaded file is no longer kept; upload it again")
            path.touch(mode=0o600)
            with path.open("wb") as file:
                for part in list(connection.scalars(parts)):
                    query = sa.select(chunks.c.data).where(chunks.c.id == part)
                    file.write(connection.execute(query).scalar_one())

    def _record(self, upload_id: str, name: str, mimetype: str, size: int) -> dict[str, Any]:
        return {
            "fieldname": "file",
            "originalname": name,
            "encoding": "7bit",
            "mimetype": mimetype,
            "destination": str(self.folder),
            "filename": upload_id,
            "path": str(self.folder / upload_id),
            "size": size,
        }
