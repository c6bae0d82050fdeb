"""Who did what. Entries hold names, never values."""

import csv
import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import Any

import sqlalchemy as sa

from playforms.db.database import Database
from playforms.db.tables import UtcTime, id_column, iso, metadata, now
from playforms.errors import Invalid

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

# The filters that take one value, by their names in a query.
_FACETS = {
    "actor": entries.c.actor,
    "actorType": entries.c.actor_type,
    "action": entries.c.action,
    "targetType": entries.c.target_type,
    "outcome": entries.c.outcome,
}
_CSV_BATCH = 1000
_MAX_CHARACTERS = 500


@dataclass(frozen=True)
class Filter:
    conditions: tuple[sa.ColumnElement[bool], ...] = ()

    @classmethod
    def parse(cls, query: Mapping[str, str]) -> "Filter":
        """`target` matches a part; `from` and `to` are ISO times or whole days, UTC by default."""
        given = {name: _storable(value) for name, value in query.items() if value}
        conditions = [column == given[name] for name, column in _FACETS.items() if name in given]
        if "target" in given:
            conditions.append(entries.c.target.icontains(given["target"], autoescape=True))
        if "from" in given:
            conditions.append(entries.c.created_at >= _moment("from", given["from"], time.min))
        if "to" in given:
            conditions.append(entries.c.created_at <= _moment("to", given["to"], time.max))
        return cls(tuple(conditions))


EVERYTHING = Filter()


def record(
    connection: sa.Connection,
    actor: Actor,
    action: str,
    target: str,
    detail: Any = None,
    outcome: str = "success",
) -> None:
    """Add an entry in the transaction of the change. `action` reads `TARGET_TYPE.VERB`."""
    who = {"actor": actor.name and _storable(actor.name), "actor_type": actor.type, "ip": actor.ip}
    what = {"action": action, "target_type": action.partition(".")[0], "target": _storable(target)}
    row = {"created_at": now(), **who, **what, "outcome": outcome, "detail": detail}
    connection.execute(entries.insert(), row)


def note(
    database: Database,
    actor: Actor,
    action: str,
    target: str,
    detail: Any = None,
    outcome: str = "success",
) -> None:
    """As `record`, for what changes nothing else in the database."""
    with database.write() as connection:
        record(connection, actor, action, target, detail, outcome)


def as_json(row: sa.Row[Any]) -> dict[str, Any]:
    return {**row._asdict(), "created_at": iso(row.created_at)}


def page(database: Database, limit: int, offset: int, only: Filter = EVERYTHING) -> dict[str, Any]:
    count = sa.select(sa.func.count()).select_from(entries).where(*only.conditions)
    with database.read() as connection:
        total = connection.scalar(count)
        rows = connection.execute(_newest(only).limit(limit).offset(offset))
        records = [as_json(row) for row in rows]
    return {"total": total, "limit": limit, "offset": offset, "records": records}


def facets(database: Database) -> dict[str, list[str]]:
    """The values that each filter can take."""
    with database.read() as connection:
        return {
            f"{name}s": sorted(filter(None, connection.scalars(sa.select(column).distinct())))
            for name, column in _FACETS.items()
        }


def as_csv(database: Database, only: Filter) -> Iterator[str]:
    """Every matching entry, in pieces. The BOM makes a spreadsheet read it as UTF-8."""
    yield "\ufeff" + _csv([[column.name for column in entries.c]])
    batch = first = _newest(only).limit(_CSV_BATCH)
    while True:
        with database.read() as connection:
            rows = connection.execute(batch).all()
        if not rows:
            return
        yield _csv([[_cell(value) for value in as_json(row).values()] for row in rows])
        batch = first.where(entries.c.id < rows[-1].id)


def purge(database: Database, days: int) -> None:
    with database.write() as connection:
        connection.execute(entries.delete().where(entries.c.created_at < now() - timedelta(days)))


def _newest(only: Filter) -> sa.Select[Any]:
    return entries.select().where(*only.conditions).order_by(entries.c.id.desc())


def _csv(rows: list[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    return text.getvalue()


def _cell(value: Any) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # A spreadsheet would run these as formulas.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _storable(text: str) -> str:
    return text[:_MAX_CHARACTERS].encode(errors="replace").decode().replace("\0", "\ufffd")


def _moment(name: str, text: str, of_day: time) -> datetime:
    try:
        is_day = len(text) <= len("2030-01-06")
        moment = datetime.fromisoformat(text)
        moment = datetime.combine(moment, of_day) if is_day else moment
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC)
    except (ValueError, OverflowError):
        raise Invalid(f"'{name}' must be a day or an ISO time, such as 2030-01-06") from None
