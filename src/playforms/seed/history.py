"""The latest applies, for the Seed page."""

from typing import Any

import sqlalchemy as sa

from playforms.db.database import Database
from playforms.db.tables import UtcTime, id_column, iso, metadata, now

_KEPT = 200

applies = sa.Table(
    "seed_applies",
    metadata,
    id_column(),
    sa.Column("at", UtcTime),
    *(sa.Column(name, sa.Text) for name in ("trigger", "actor", "digest", "result", "reason")),
    sa.Column("summary", sa.JSON),
)


def record(
    database: Database, trigger: str, digest: str, summary: dict[str, Any] | None, reason: str = ""
) -> None:
    """`trigger` may name who pulled it, as in `api:ana`. With no summary, the apply failed."""
    trigger, _, actor = trigger.partition(":")
    row = {"at": now(), "trigger": trigger, "actor": actor, "digest": digest, "reason": reason}
    row |= {"result": "applied" if summary else "failed", "summary": summary}
    with database.write() as connection:
        row_id = connection.execute(applies.insert().returning(applies.c.id), row).scalar_one()
        connection.execute(applies.delete().where(applies.c.id <= row_id - _KEPT))


def newest(database: Database, count: int = 50) -> list[dict[str, Any]]:
    with database.read() as connection:
        rows = connection.execute(applies.select().order_by(applies.c.id.desc()).limit(count))
        return [{**row, "at": iso(row["at"])} for row in rows.mappings()]
