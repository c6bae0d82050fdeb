"""Creates the tables, and brings older or damaged ones up to `metadata`.

A release only adds tables, columns that may be null, and indexes. So one step that adds whatever
is missing is both the migration and the repair, and the release before keeps working after it.
"""

import logging
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.schema import CreateColumn

from playforms.db.database import Database
from playforms.db.tables import facts, get_fact, metadata, set_fact
from playforms.errors import PlayformsError

log = logging.getLogger(__name__)

# Raise it only in a release whose data the one before cannot read.
FORMAT = 1
LOCK = "schema"


@dataclass(frozen=True)
class Gaps:
    tables: list[sa.Table]
    columns: list[sa.Column[object]]
    indexes: list[sa.Index]

    @property
    def is_empty_database(self) -> bool:
        return len(self.tables) == len(metadata.tables)

    @property
    def names(self) -> list[str]:
        return [
            *(f"table {table.name}" for table in self.tables),
            *(f"column {column.table.name}.{column.name}" for column in self.columns),
            *(f"index {index.name}" for index in self.indexes),
        ]


def find_gaps(connection: sa.Connection) -> Gaps:
    """What the database lacks. Tables that are not ours, such as DBOS's, are never looked at."""
    if connection.dialect.name == "sqlite":
        list_columns = (
            "SELECT m.name, c.name FROM sqlite_master m, pragma_table_info(m.name) c"
            " WHERE m.type = 'table'"
        )
        list_indexes = "SELECT name FROM sqlite_master WHERE type = 'index'"
    else:
        # The catalog, since information_schema hides tables that this role may not read.
        list_columns = (
            "SELECT c.relname, a.attname FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid"
            " JOIN pg_namespace n ON n.oid = c.relnamespace"
            " WHERE n.nspname = current_schema() AND c.relkind = 'r' AND NOT a.attisdropped"
        )
        list_indexes = "SELECT indexname FROM pg_indexes WHERE schemaname = current_schema()"
    columns = {tuple(row) for row in connection.exec_driver_sql(list_columns)}
    indexes = set(connection.exec_driver_sql(list_indexes).scalars())
    tables = {table for table, _ in columns}
    present = [table for table in metadata.sorted_tables if table.name in tables]
    return Gaps(
        [table for table in metadata.sorted_tables if table.name not in tables],
        [c for table in present for c in table.columns if (table.name, c.name) not in columns],
        [index for table in present for index in table.indexes if index.name not in indexes],
    )


def ensure(database: Database, *, may_create: bool) -> list[str]:
    """Add what is missing, all or nothing, and name what was patched. Nothing is ever dropped."""
    with database.write(lock=LOCK) as connection:
        gaps = fill_gaps(connection, may_create=may_create)
    if gaps.is_empty_database:
        log.info("Created the database schema")
        return []
    for name in gaps.names:
        log.warning("Schema patched: added %s", name)
    return gaps.names


def fill_gaps(connection: sa.Connection, *, may_create: bool) -> Gaps:
    """As `ensure`, in the caller's transaction, which holds `LOCK`."""
    gaps = find_gaps(connection)
    if gaps.is_empty_database and not may_create:
        raise PlayformsError(
            "The database has no Playforms tables and ALLOW_SCHEMA_CREATION is off",
            "run `playforms db init`, or set ALLOW_SCHEMA_CREATION=1",
        )
    stored_format = None if facts in gaps.tables else get_fact(connection, "format")
    refuse_newer(stored_format)
    metadata.create_all(connection, gaps.tables, checkfirst=False)
    for column in gaps.columns:
        _add_column(connection, column)
    for index in gaps.indexes:
        index.create(connection)
    if stored_format != FORMAT:
        set_fact(connection, "format", FORMAT)
    return gaps


def refuse_newer(stored_format: int | None) -> None:
    if (stored_format or 0) > FORMAT:
        raise PlayformsError(
            f"The database has format {stored_format}, and this release reads up to {FORMAT}",
            "upgrade Playforms, or restore a backup",
        )


def _add_column(connection: sa.Connection, column: sa.Column[object]) -> None:
    # Rows exist already, so the new column must accept null whatever its declaration says.
    nullable = sa.Column(column.name, column.type)
    sa.Table(column.table.name, sa.MetaData(), nullable)
    table = connection.dialect.identifier_preparer.format_table(column.table)
    definition = CreateColumn(nullable).compile(connection)
    connection.exec_driver_sql(f"ALTER TABLE {table} ADD COLUMN {definition}")
