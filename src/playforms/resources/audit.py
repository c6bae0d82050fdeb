"""Who did what. Entries hold names, never values."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from playforms.db.database import Database
from playforms.db.tables import UtcTime, id_column, iso, metadata, now

entries = sa.Table(
    "audit",
    metadata,
    id_column(),
    sa.Column("created_at", UtcTime, index=True),
    *(
        sa.Column(name, sa.Text)
        for name in ("actor", "actor_type", "ip", "action", "target_type", "target", "outcome")
    ),
    sa.Column("detail", sa.JSON),
)


@dataclass(frozen=True, slots=True)
class Actor:
    name: str | None = None
    type: str = "system"
    ip: str | None = None


SYSTEM = Actor()


def record(
    connection: sa.Connection,
    actor: Actor,
    action: str,
    target: str,
    detail: Any = None,
    outcome: str = "success",
) -> None:
    """Add an entry in the transaction of the change. `action` reads `TARGET_TYPE.VERB`."""
    who = {"actor": actor.name, "actor_type": actor.type, "ip": actor.ip}
    what = {"action": action, "target_type": action.partition(".")[0], "target": target}
    row = {"created_at": now(), **who, **what, "outcome": outcome, "detail": detail}
    connection.execute(entries.insert(), row)


def page(database: Database, limit: int, offset: int) -> dict[str, Any]:
    newest = entries.select().order_by(entries.c.id.desc()).limit(limit).offset(offset)
    with database.read() as connection:
        total = connection.scalar(sa.select(sa.func.count()).select_from(entries))
        rows = connection.execute(newest).mappings()
        records = [{**row, "created_at": iso(row["created_at"])} for row in rows]
    return {"total": total, "limit": limit, "offset": offset, "records": records}
