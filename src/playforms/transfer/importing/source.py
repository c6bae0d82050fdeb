"""The database of an AnsibleForms server. It is only read, as of one moment."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import pymysql
import sqlalchemy as sa
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from playforms.errors import Invalid, Unavailable
from playforms.forms.sources import drivers
from playforms.integrations.http import Tls

Row = dict[str, Any]

# What any 5.x, 6.x or 7.x database has.
_KNOWN_BY = {
    "users": {"id", "username", "password"},
    "groups": {"id", "name"},
    "credentials": {"name", "user", "password"},
    "jobs": {"id", "form", "status", "start", "user", "extravars"},
    "job_output": {"id", "job_id", "output", "order"},
}
_KEY_PADDING = "vOVH6sdmpNWjRRIqCc7rdxs01lwHzfr3"
_SEALED = re.compile(r"((?:[0-9a-f]{2})*)\.([0-9a-f]{32})")
_SECONDS = 3600


class Source:
    def __init__(self, connection: Any) -> None:
        self._connection = connection
        self.columns = defaultdict[str, set[str]](set)
        listed = "information_schema.columns WHERE table_schema = database()"
        for row in self.query(f"SELECT table_name AS t, column_name AS c FROM {listed}"):
            self.columns[row["t"]].add(row["c"])
        for table, needed in _KNOWN_BY.items():
            if missing := needed - self.columns.get(table, set()):
                lacks = f"{table}.{min(missing)}"
                raise Invalid(
                    "This is not a database of AnsibleForms 5, 6 or 7", f"it lacks {lacks}"
                )

    def query(self, statement: str) -> Iterator[Row]:
        """As the rows arrive. Read them all before the next query."""
        for row in drivers.rows("mysql", self._connection, statement):
            yield {
                k: v.replace(tzinfo=UTC) if isinstance(v, datetime) else v for k, v in row.items()
            }

    def all(self, table: str) -> list[Row]:
        return list(self.query(f"SELECT * FROM `{table}`")) if table in self.columns else []

    def count(self, table: str) -> int:
        name = table.replace("`", "``")
        (row,) = self.query(f"SELECT count(*) AS n FROM `{name}`")
        return int(row["n"])


def parse_address(address: str) -> sa.URL:
    try:
        url = sa.make_url(address)
    except (sa.exc.ArgumentError, ValueError):
        url = None
    if not url or url.drivername not in ("mysql", "mariadb") or not (url.host and url.username):
        raise Invalid("Name the source as mysql://USER@HOST:PORT/AnsibleForms")
    return url


@contextmanager
def opened(url: sa.URL, password: str) -> Iterator[Source]:
    tls = Tls() if url.query.get("ssl") in ("1", "true") else None
    account = (url.username or "", password, url.database or "AnsibleForms")
    try:
        login = drivers.Login("mysql", url.host or "", url.port, *account, tls)
        with drivers.connect(login, _SECONDS) as connection:
            for statement in (
                f"SET SESSION net_write_timeout = {_SECONDS}",
                "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ",
                "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
            ):
                connection.query(statement)
            yield Source(connection)
    except pymysql.MySQLError as error:
        raise Unavailable(
            f"The database on {url.host} cannot be read", str(error.args[-1])
        ) from None


def decrypted(sealed: str, secret: str) -> str | None:
    """None where it gives no text. Their cipher has no check, so a wrong key gives noise."""
    key = f"{secret or 'undefined'}{_KEY_PADDING}".encode()[:32]
    if not (parts := _SEALED.fullmatch(sealed)):
        return None
    cipher = Cipher(algorithms.AES(key), modes.CTR(bytes.fromhex(parts[2])))
    text = cipher.decryptor().update(bytes.fromhex(parts[1])).decode(errors="surrogateescape")
    return text if re.sub(r"\s", "", text).isprintable() else None
