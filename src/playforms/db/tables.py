"""What every table is made of. Each area declares its own tables on `metadata`."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

metadata = sa.MetaData()

# SQLite only numbers rows by itself in a column whose type is spelt INTEGER.
BigId = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


class UtcTime(sa.TypeDecorator[datetime]):
    """Aware times in and out, stored as UTC without a zone."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


def now() -> datetime:
    return datetime.now(UTC)


def iso(time: datetime | None) -> str | None:
    """A time as the API writes it: 2030-03-01T09:30:00.000Z."""
    if time is None:
        return None
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def id_column() -> sa.Column[int]:
    return sa.Column("id", BigId, primary_key=True)


def encrypted_column(name: str) -> sa.Column[str]:
    """Text written by `Cipher.encrypt`. The mark lets a change of key find every such column."""
    return sa.Column(name, sa.Text, info={"encrypted": True})


# Single facts about the database itself, by name.
facts = sa.Table(
    "playforms_facts",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.JSON),
)


def get_fact(connection: sa.Connection, name: str) -> Any:
    return connection.scalar(sa.select(facts.c.value).where(facts.c.name == name))


def set_fact(connection: sa.Connection, name: str, value: Any) -> None:
    """Call under a lock that covers this fact."""
    update = facts.update().where(facts.c.name == name).values(value=value)
    if not connection.execute(update).rowcount:
        connection.execute(facts.insert().values(name=name, value=value))
