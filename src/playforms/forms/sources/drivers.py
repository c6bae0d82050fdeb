"""How to connect to each kind of SQL database."""

import importlib
from collections.abc import Iterator
from tempfile import NamedTemporaryFile
from types import ModuleType
from typing import Any, NamedTuple

from playforms.forms.placeholders.values import ExpressionError
from playforms.integrations.http import Tls, ssl_context
from playforms.resources.kinds.credential import Credential

_CONNECT_SECONDS = 10
_MODULES = {
    "mysql": "pymysql",
    "postgres": "psycopg",
    "mssql": "pymssql",
    "oracle": "oracledb",
    "mongodb": "pymongo",
}
_OTHER_NAMES = {"": "mysql", "mariadb": "mysql", "postgresql": "postgres"}


class Login(NamedTuple):
    kind: str
    host: str
    port: int | None
    user: str
    password: str
    database: str
    tls: Tls | None

    def __repr__(self) -> str:
        return f"{self.kind} on {self.host}"

    @classmethod
    def of(cls, credential: Credential, kind: str = "") -> "Login":
        kind = kind or credential.db_type
        if (kind := _OTHER_NAMES.get(kind, kind)) not in _MODULES:
            raise ExpressionError(f"The type of a database must be one of {', '.join(_MODULES)}")
        tls = Tls(credential.ignore_certs, credential.ca_bundle) if credential.secure else None
        account = (credential.user, credential.password, credential.db_name)
        return cls(kind, credential.host, credential.port, *account, tls)


def driver(kind: str) -> ModuleType:
    try:
        return importlib.import_module(_MODULES[kind])
    except ImportError:
        raise ExpressionError(f"Install playforms[{kind}] to query such a database") from None


def connect(login: Login, seconds: float) -> Any:
    """A connection in autocommit mode, whose statements may take `seconds`."""
    module, tls = driver(login.kind), login.tls
    account = {"host": login.host, "user": login.user, "password": login.password}
    if login.kind == "mysql":
        return module.connect(
            **account | {"password": login.password.encode()},
            port=login.port or 3306,
            database=login.database or None,
            autocommit=True,
            client_flag=module.constants.CLIENT.MULTI_STATEMENTS,
            cursorclass=module.cursors.SSCursor,
            connect_timeout=_CONNECT_SECONDS,
            read_timeout=seconds,
            **{"ssl": ssl_context(tls)} if tls else {"ssl_disabled": True},
        )
    if login.kind == "postgres":
        with NamedTemporaryFile("w", buffering=1) as trusted:
            trusted.write(f"{tls.ca_bundle if tls else ''}\n")
            checked = {"sslmode": "require" if tls else "prefer"}
            if tls and not tls.ignore_certs:
                root = trusted.name if tls.ca_bundle else "system"
                checked = {"sslmode": "verify-full", "sslrootcert": root}
            return module.connect(
                **account | checked,
                port=login.port or 5432,
                dbname=login.database or login.user,
                autocommit=True,
                client_encoding="utf8",
                connect_timeout=_CONNECT_SECONDS,
                options=f"-c statement_timeout={int(seconds * 1000)}",
            )
    if login.kind == "mssql":
        return module.connect(
            **account,
            port=str(login.port or 1433),
            database=login.database,
            autocommit=True,
            login_timeout=_CONNECT_SECONDS,
            timeout=max(1, int(seconds)),
            encryption="require" if tls else "request",
        )
    connection = module.connect(
        **account,
        port=login.port or 1521,
        service_name=login.database,
        tcp_connect_timeout=_CONNECT_SECONDS,
        **{"protocol": "tcps", "ssl_context": ssl_context(tls)} if tls else {},
    )
    connection.autocommit, connection.call_timeout = True, int(seconds * 1000)
    return connection


def has_backslash_escapes(kind: str, connection: Any) -> bool:
    if kind == "mysql":
        flag = driver(kind).constants.SERVER_STATUS.SERVER_STATUS_NO_BACKSLASH_ESCAPES
        return not connection.server_status & flag
    setting = "standard_conforming_strings"
    return kind == "postgres" and connection.info.parameter_status(setting) == "off"


def rows(kind: str, connection: Any, statement: str) -> Iterator[dict[str, Any]]:
    """As they arrive, so that a huge result can be cut short."""
    cursor = connection.cursor()
    if kind == "postgres":
        cursor.row_factory = importlib.import_module("psycopg.rows").dict_row
        yield from cursor.stream(statement)
        return
    cursor.execute(statement.rstrip("; \n") if kind == "oracle" else statement)
    while True:
        if cursor.description:
            names = [column[0] for column in cursor.description]
            yield from (dict(zip(names, row, strict=True)) for row in cursor)
        if kind == "oracle" or not cursor.nextset():
            return


def documents(login: Login, seconds: float, query: list[str]) -> Iterator[dict[str, Any]]:
    """`query` is a MongoDB database, a collection and a filter."""
    secure = {"tls": True, "tlsInsecure": login.tls.ignore_certs} if login.tls else {}
    with driver("mongodb").MongoClient(
        login.host,
        login.port or 27017,
        username=login.user or None,
        password=login.password or None,
        authSource=login.database or "admin",
        timeoutMS=int(seconds * 1000),
        serverSelectionTimeoutMS=_CONNECT_SECONDS * 1000,
        **secure,
    ) as client:
        if not query:
            yield client.admin.command("ping")
            return
        wanted = importlib.import_module("bson.json_util").loads(query[2] or "{}")
        yield from client[query[0]][query[1]].find(wanted)
