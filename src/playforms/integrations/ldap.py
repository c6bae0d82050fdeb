"""The little of the LDAP protocol that signing in needs. Importing this module is slow."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import ldap3
from ldap3.core.exceptions import LDAPException
from ldap3.utils.conv import escape_bytes

from playforms.errors import Unavailable
from playforms.integrations.http import Tls, ssl_context

_TIMEOUT_SECONDS = 10
_PAGE = 500
_PAGING = "1.2.840.113556.1.4.319"
# The server is busy, unavailable or wants TLS: these say nothing about the password.
_NO_VERDICT = (8, 13, 51, 52)


@dataclass(frozen=True)
class Entry:
    dn: str
    _attributes: Mapping[str, list[bytes]]

    def raw(self, name: str) -> list[bytes]:
        if name.lower() == "dn":
            return [self.dn.encode()]
        return self._attributes.get(name.lower(), [])

    def texts(self, name: str) -> list[str]:
        return [value.decode(errors="replace").replace("\0", "") for value in self.raw(name)]

    def first(self, name: str) -> str:
        return next(iter(self.texts(name)), "")


class Line:
    def __init__(self, connection: Any, tls: Tls) -> None:
        self._connection = connection
        # Why passwords are not safe on this line, if so.
        self.doubt = "without TLS" if not connection.server.ssl else ""
        if connection.server.ssl and tls.ignore_certs:
            self.doubt = "certificate not checked"

    def bind(self, dn: str, password: str) -> bool:
        # With no password a server binds anonymously, and says that it worked.
        if not password:
            return False
        line = self._connection
        # As bytes, or the library would normalise the password into another.
        line.authentication, line.user, line.password = ldap3.SIMPLE, dn, password.encode()
        if not line.bind(read_server_info=False) and line.result["result"] in _NO_VERDICT:
            raise self._failure("a sign-in")
        return bool(line.bound)

    def search(self, base: str, match: Mapping[str, str], attributes: Iterable[str]) -> list[Entry]:
        """Every entry under `base` that has these values."""
        terms = "".join(f"({key}={escape_bytes(value.encode())})" for key, value in match.items())
        wanted = [name for name in attributes if name and name.lower() != "dn"]
        line, cookie = self._connection, None
        found: list[Entry] = []
        while True:
            line.search(
                base, f"(&{terms})", attributes=wanted, paged_size=_PAGE, paged_cookie=cookie
            )
            # A part of a user's groups is no answer: a missing role may be one that forbids.
            if line.result["result"]:
                raise self._failure(f"a search under '{base}'")
            found += [
                Entry(hit["dn"], {k.lower(): v or [] for k, v in hit["raw_attributes"].items()})
                for hit in line.response
                if hit["type"] == "searchResEntry"
            ]
            paging = line.result.get("controls", {}).get(_PAGING)
            if not (cookie := paging and paging["value"]["cookie"]):
                return found

    def _failure(self, request: str) -> Unavailable:
        return Unavailable(
            f"The directory refused {request}", self._connection.result["description"]
        )


class _CheckedTls(ldap3.Tls):
    """The library's own checks no certificate unless told to, and knows no addresses in one."""

    def __init__(self, tls: Tls) -> None:
        super().__init__()
        self._context = ssl_context(tls)

    def wrap_socket(self, connection: Any, do_handshake: bool = False) -> None:
        host = connection.server.host
        connection.socket = self._context.wrap_socket(connection.socket, server_hostname=host)


@contextmanager
def connect(hosts: str, port: int | None, secure: bool, tls: Tls) -> Iterator[Line]:
    """To the first of these servers that answers."""
    reasons = []
    for host in re.findall(r"[^\s,;]+", hosts):
        try:
            connection = _open(host, port, secure, tls)
        except (LDAPException, OSError, UnicodeError) as error:
            reasons.append(f"{host}: {error}")
            continue
        try:
            yield Line(connection, tls)
            return
        except LDAPException as error:
            raise Unavailable(f"The directory {host} failed", str(error)) from None
        finally:
            with suppress(LDAPException, OSError):
                connection.unbind()
    raise Unavailable("The directory cannot be reached", "; ".join(reasons) or "no server is set")


def _open(host: str, port: int | None, secure: bool, tls: Tls) -> Any:
    scheme, _, address = host.rpartition("://")
    server = ldap3.Server(
        address.rstrip("/"),
        port,
        use_ssl=secure or scheme.lower() == "ldaps",
        tls=_CheckedTls(tls),
        get_info=ldap3.NONE,
        connect_timeout=_TIMEOUT_SECONDS,
    )
    # Following a referral would hand the password to whichever server it names.
    connection: Any = ldap3.Connection(
        server,
        auto_referrals=False,
        check_names=False,
        read_only=True,
        receive_timeout=_TIMEOUT_SECONDS,
    )
    connection.open(read_server_info=False)
    return connection
