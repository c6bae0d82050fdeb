"""Rows for every table, made from the declarations, so that no table can be forgotten."""

import importlib
from datetime import UTC, datetime

import sqlalchemy as sa

from playforms.db.tables import UtcTime, facts, metadata
from playforms.transfer import rows

importlib.import_module("playforms.instance")  # declares every table


def lasting_tables():
    return [table for table in metadata.sorted_tables if table.info.get("transient") is not True]


def sample(column, number, cipher):
    if column.foreign_keys or column is column.table.autoincrement_column:
        return number
    text = f'{column.name} {number}: it\'s "é€🔑" \\ \r\n;'
    if column.info.get("encrypted"):
        return cipher.encrypt(text)
    samples = [
        (UtcTime, datetime(2999, 3, 1, 9, 30, number, 123456, UTC)),
        (sa.JSON, {"text": text, "list": [1.5, None, 10**30]}),
        (sa.Boolean, False),
        (sa.BigInteger, 2**40 + number),
        (sa.Integer, number),
        (sa.Float, number / 3),
        (sa.LargeBinary, bytes(range(256))),
        (sa.String, text),
    ]
    return next(value for kind, value in samples if isinstance(column.type, kind))


def fill_every_table(instance):
    """One row with every column set, and one with as many nulls as it may have."""
    with instance.database.write() as connection:
        for table in lasting_tables():
            if table is facts:
                continue
            cipher = instance.store.cipher
            full = {column.name: sample(column, 7, cipher) for column in table.columns}
            bare = {
                c.name: sa.null() if c.nullable else sample(c, 9, cipher) for c in table.columns
            }
            for row in (full, bare):
                connection.execute(table.insert().values(row))
            rows.continue_ids_after(connection, table)


def contents(database):
    """The rows of each table that a backup should hold. A JSON null differs from no value."""

    def read(table):
        nulls = [
            c.is_(None).label(f"no {c.name}") for c in table.columns if isinstance(c.type, sa.JSON)
        ]
        query = sa.select(table, *nulls)
        return sorted(map(dict, connection.execute(query).mappings()), key=repr)

    with database.read() as connection:
        return {table.name: read(table) for table in lasting_tables()}
