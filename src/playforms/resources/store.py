"""One table per kind, derived from its declaration. Secrets are encrypted on the way in."""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import groupby
from typing import Any

import sqlalchemy as sa

from playforms.crypto import Cipher, Undecryptable
from playforms.db.database import Database
from playforms.db.tables import encrypted_column, id_column, metadata
from playforms.errors import NotFound
from playforms.resources.kinds import BY_SECTION, KINDS
from playforms.resources.record import Mark, R, Record, Values, attributes, defaults, name_of
from playforms.resources.state import UNREADABLE, Change, Stored, fingerprint_column, hashed_fields

# Whoever writes records holds this database lock.
LOCK = "records"

_COLUMN_TYPES: dict[type, Any] = {
    str: sa.Text,
    bool: sa.Boolean,
    int: sa.Integer,
    dict: sa.JSON,
    list: sa.JSON,
}


def _table(kind: type[Record]) -> sa.Table:
    fields = [attributes(kind)[name] for name in defaults(kind)]
    return sa.Table(
        kind.kind.table,
        metadata,
        id_column(),
        *(
            encrypted_column(field.name)
            if Mark.SECRET in field.marks
            else sa.Column(
                field.name, _COLUMN_TYPES[field.type], unique=field.name == kind.kind.key
            )
            for field in fields
        ),
        sa.Column("managed", sa.Boolean),
        sa.Column("seeded_fields", sa.Text),
        *(sa.Column(name, sa.Text) for name in kind.kind.state),
        *(encrypted_column(fingerprint_column(name)) for name in hashed_fields(kind)),
        sqlite_autoincrement=True,
    )


TABLES = {kind: _table(kind) for kind in KINDS}
_ENCRYPTED = {
    kind: frozenset(column.name for column in table.columns if column.info.get("encrypted"))
    for kind, table in TABLES.items()
}


@cache
def _query(kind: type[Record], by: str = "") -> sa.Select[Any]:
    """All rows, or those whose column `by` is `wanted`. Building one costs more than running it."""
    table = TABLES[kind]
    query = table.select().order_by(table.c.id)
    if not by:
        return query
    column: Any = table.c[by]
    is_numbered = by != "id" and not isinstance(column.type, sa.Text)
    return query.where(
        (sa.cast(column, sa.Text) if is_numbered else column) == sa.bindparam("wanted")
    )


class Store:
    """Reads always go to the database, so that they show what is really stored."""

    def __init__(self, database: Database, cipher: Cipher) -> None:
        self.database, self.cipher = database, cipher
        # Each is told of every write, inside its transaction.
        self.watchers: list[Callable[[sa.Connection, list[Change]], None]] = []

    def all(self, kind: type[R]) -> list[Stored[R]]:
        with self.database.read() as connection:
            return list(self.load(connection, kind).values())

    def find(self, kind: type[R], name: str | int) -> Stored[R] | None:
        """By name, or by id when given a number."""
        if not (0 < name < 2**63 if isinstance(name, int) else "\0" not in name):
            return None
        query = _query(kind, "id" if isinstance(name, int) else kind.kind.key)
        with self.database.read() as connection:
            found = self._by_name(kind, connection.execute(query, {"wanted": name}))
        return next(iter(found.values()), None)

    def get(self, kind: type[R], name: str | int = "") -> Stored[R]:
        """As `find`, but it must exist. A kind with a single row needs no name."""
        if (stored := self.find(kind, name)) is None:
            raise not_found(kind, name)
        return stored

    def names(self, kind: type[Record]) -> list[str]:
        """Oldest first. Nothing is decrypted."""
        query = _query(kind).with_only_columns(TABLES[kind].c[kind.kind.key])
        with self.database.read() as connection:
            return list(map(str, connection.scalars(query).all()))

    def record_in(self, section: str, name: str) -> Record | None:
        """A `Finder` over what is stored."""
        stored = self.find(BY_SECTION[section], name)
        return stored.record if stored else None

    def load(self, connection: sa.Connection, kind: type[R], *where: Any) -> dict[str, Stored[R]]:
        query = _query(kind).where(*where) if where else _query(kind)
        return self._by_name(kind, connection.execute(query))

    def write(
        self, connection: sa.Connection, changes: list[Change], hashes: Mapping[str, str]
    ) -> None:
        """`hashes` holds the hash of each new password, made before the transaction began."""
        statements = [self._encode(change, hashes) for change in changes]
        for (table, verb, _), run in groupby(statements, lambda s: (s[0], s[1], s[2].keys())):
            this_row = table.c.id == sa.bindparam("row_id")
            statement = (
                table.insert() if verb == "insert" else getattr(table, verb)().where(this_row)
            )
            connection.execute(statement, [parameters for _, _, parameters in run])
        for watcher in self.watchers:
            watcher(connection, changes)

    def set_state(self, kind: type[Record], row_id: int | None, **state: str) -> None:
        table = TABLES[kind]
        with self.database.write(announce=True) as connection:
            connection.execute(table.update().where(table.c.id == row_id).values(state))

    def _by_name(self, kind: type[R], rows: sa.Result[Any]) -> dict[str, Stored[R]]:
        columns = list(rows.keys())
        found = [self._decode(kind, dict(zip(columns, row, strict=True))) for row in rows.all()]
        if not kind.kind.key:
            return {"": found[0] if found else Stored(kind, None, defaults(kind))}
        return {name_of(kind, stored.values): stored for stored in found}

    def _decode(self, kind: type[R], row: Values) -> Stored[R]:
        for name in _ENCRYPTED[kind]:
            try:
                row[name] = self.cipher.decrypt(row[name])
            except Undecryptable:
                row[name] = UNREADABLE
        row_id, managed, seeded = row.pop("id"), row.pop("managed"), row.pop("seeded_fields")
        # A column that was added later holds null in the older rows.
        values = {
            name: default if (value := row.pop(name)) is None else value
            for name, default in defaults(kind).items()
        }
        state = {name: value or "" for name, value in row.items()}
        return Stored(kind, row_id, values, bool(managed), frozenset((seeded or "").split()), state)

    def _encode(self, change: Change, hashes: Mapping[str, str]) -> tuple[sa.Table, str, Values]:
        table, row_id = TABLES[change.kind], change.before and change.before.id
        if change.values is None:
            return table, "delete", {"row_id": row_id}
        written = change.changed_fields if row_id else change.values
        row = {name: change.values[name] for name in written} | dict(change.state)
        for name in row.keys() & hashed_fields(change.kind):
            row[name] = row[name] and hashes[row[name]]
        for name in row.keys() & _ENCRYPTED[change.kind]:
            row[name] = self.cipher.encrypt(row[name])
        row |= {"managed": change.managed, "seeded_fields": " ".join(sorted(change.seeded))}
        return (table, "update", row | {"row_id": row_id}) if row_id else (table, "insert", row)


class LazyState(dict[type[Record], dict[str, Stored[Any]]]):
    """The stored state as one connection sees it; a kind is read when first asked for."""

    def __init__(self, store: Store, connection: sa.Connection) -> None:
        super().__init__()
        self._store, self._connection = store, connection

    def __missing__(self, kind: type[Record]) -> dict[str, Stored[Any]]:
        self[kind] = self._store.load(self._connection, kind)
        return self[kind]


def not_found(kind: type[Record], name: str | int) -> NotFound:
    which = f"with id {name}" if isinstance(name, int) else f"named '{name}'"
    return NotFound(f"No {kind.kind.label} {which}")
