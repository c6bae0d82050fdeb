"""Whole tables as plain values, the same on SQLite and PostgreSQL.

Everything here follows `metadata`, so a new table or column is covered with no change. Secrets
pass through still encrypted.
"""

import base64
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, TypeVar

import sqlalchemy as sa

from playforms.db.database import Database
from playforms.db.tables import UtcTime

T = TypeVar("T")
Row = list[Any]
# Told what is being worked on, how much of it is done, and how much there is.
Progress = Callable[[str, int, int], None]

_BATCH_ROWS = 1000
_BATCH_BYTES = 4 * 2**20


def silent(_subject: str, _done: int, _total: int) -> None:
    pass


@contextmanager
def snapshot(database: Database) -> Iterator[sa.Connection]:
    """A connection that sees one moment, and holds no writer up."""
    with database.read() as connection:
        if database.is_sqlite:
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def count(connection: sa.Connection, table: sa.Table, *where: Any) -> int:
    query = sa.select(sa.func.count()).select_from(table).where(*where)
    return connection.execute(query).scalar_one()


def read(connection: sa.Connection, columns: Sequence[sa.Column[Any]]) -> Iterator[Row]:
    """JSON stays text, which keeps SQL null apart from JSON null, and long numbers whole."""
    table = columns[0].table
    selected = [sa.cast(c, sa.Text) if isinstance(c.type, sa.JSON) else c for c in columns]
    query = sa.select(*selected).order_by(*table.primary_key)
    binary = [i for i, column in enumerate(columns) if isinstance(column.type, sa.LargeBinary)]
    for found in connection.execute(query.execution_options(yield_per=8 if binary else 200)):
        row = list(found)
        for i in binary:
            row[i] = None if row[i] is None else base64.b64encode(row[i]).decode()
        yield row


def write(
    connection: sa.Connection, columns: Sequence[sa.Column[Any]], rows: Iterable[Row]
) -> None:
    """Insert what `read` gave, after it has been through JSON."""
    untyped = sa.types.NullType()
    as_read = (
        sa.column(c.name, untyped if isinstance(c.type, sa.JSON) else c.type) for c in columns
    )
    insert = sa.table(columns[0].table.name, *as_read).insert()
    names, decoders = [c.name for c in columns], [_decoder(c, connection) for c in columns]
    decoded = (
        {
            name: decode(value) if decode and value is not None else value
            for name, decode, value in zip(names, decoders, row, strict=True)
        }
        for row in rows
    )
    for batch in batches(decoded, weight):
        connection.execute(insert, batch)


def _decoder(column: sa.Column[Any], connection: sa.Connection) -> Callable[[Any], Any] | None:
    if isinstance(column.type, UtcTime | sa.DateTime):
        return datetime.fromisoformat
    if isinstance(column.type, sa.LargeBinary):
        return base64.b64decode
    if isinstance(column.type, sa.String) and connection.dialect.name != "sqlite":
        return without_nul
    return None


def without_nul(text: str) -> str:
    """PostgreSQL cannot store that character."""
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}")


def weight(row: dict[str, Any]) -> int:
    return sum(len(value) for value in row.values() if isinstance(value, str | bytes))


def batches(items: Iterable[T], size_of: Callable[[T], int]) -> Iterator[list[T]]:
    """Lists that are bounded in bytes as well as in number."""
    batch: list[T] = []
    size = 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if len(batch) >= _BATCH_ROWS or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def last_id(connection: sa.Connection, table: sa.Table) -> int:
    """The highest id that the table ever gave out, whether or not its row is still there."""
    if (column := table.autoincrement_column) is None:
        return 0
    highest = connection.scalar(sa.select(sa.func.max(column))) or 0
    if connection.dialect.name != "sqlite":
        counter = sa.select(sa.func.pg_sequence_last_value(_sequence(connection, column)))
        return max(highest, connection.scalar(counter) or 0)
    if table.dialect_options["sqlite"]["autoincrement"]:
        query = "SELECT max(seq) FROM sqlite_sequence WHERE name = ?"
        return max(highest, connection.exec_driver_sql(query, (table.name,)).scalar() or 0)
    return highest


def continue_ids_after(connection: sa.Connection, table: sa.Table, given_out: int = 0) -> None:
    """Call after inserting rows with ids. A counter never goes back, so no id is used twice."""
    column = table.autoincrement_column
    if column is None or not (last := max(given_out, last_id(connection, table))):
        return
    if connection.dialect.name != "sqlite":
        connection.execute(sa.select(sa.func.setval(_sequence(connection, column), last)))
    elif table.dialect_options["sqlite"]["autoincrement"]:
        connection.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (table.name,))
        connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (table.name, last))


def keep_writers_out(connection: sa.Connection, tables: Iterable[sa.Table]) -> None:
    """Until this transaction ends. On SQLite any write transaction does that."""
    if connection.dialect.name != "sqlite":
        names = ", ".join(map(connection.dialect.identifier_preparer.format_table, tables))
        connection.exec_driver_sql(f"LOCK TABLE {names} IN EXCLUSIVE MODE")


def _sequence(connection: sa.Connection, column: sa.Column[int]) -> Any:
    table = connection.dialect.identifier_preparer.format_table(column.table)
    return sa.func.pg_get_serial_sequence(table, column.name)
