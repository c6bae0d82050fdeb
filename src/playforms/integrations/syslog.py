"""Sends lines to a syslog server, as RFC 3164 or RFC 5424."""

import os
import re
import socket
import ssl
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import datetime

from playforms.db.tables import iso
from playforms.errors import Unavailable
from playforms.integrations.http import ssl_context
from playforms.resources.kinds.syslog import SyslogServer

SEVERITIES = ("emerg", "alert", "crit", "error", "warning", "notice", "info", "debug")
_LOCAL0 = 16
_TIMEOUT_SECONDS = 5
_MAX_BYTES = 8000


@dataclass(frozen=True, slots=True)
class Line:
    time: datetime
    severity: str
    # `log` or `audit`.
    stream: str
    text: str


def send(server: SyslogServer, lines: Sequence[Line]) -> None:
    messages = [_format(server, line) for line in lines]
    try:
        with ExitStack() as stack:
            channel = _connect(server, stack)
            for message in messages:
                channel.sendall(_frame(server, message))
    except (OSError, UnicodeError) as error:
        raise Unavailable(f"The syslog server '{server.name}' failed", str(error)) from None


def _connect(server: SyslogServer, stack: ExitStack) -> socket.socket:
    protocol, host = server.protocol, server.host or "localhost"
    is_tls = protocol.startswith("tls")
    address: str | tuple[str, int] = (host, server.port or (6514 if is_tls else 514))
    family = socket.AF_INET6 if protocol.endswith("6") else socket.AF_INET
    if protocol.startswith("unix"):
        family, address = socket.AF_UNIX, server.path or "/dev/log"
    style = socket.SOCK_STREAM if protocol.startswith(("tcp", "tls")) else socket.SOCK_DGRAM
    channel = stack.enter_context(socket.socket(family, style))
    channel.settimeout(_TIMEOUT_SECONDS)
    if isinstance(address, tuple):
        # `connect` would raise TypeError for a name that cannot be encoded.
        address = socket.getaddrinfo(*address, family, style)[0][4][:2]  # type: ignore[assignment]
    channel.connect(address)
    if not is_tls:
        return channel
    secured = stack.enter_context(ssl_context().wrap_socket(channel, server_hostname=host))
    stack.callback(_close_tls, secured)
    return secured


def _close_tls(channel: ssl.SSLSocket) -> None:
    # Closing with the server's session tickets unread would reset the line, and lose its end.
    with suppress(OSError):
        channel.unwrap()


def _format(server: SyslogServer, line: Line) -> bytes:
    priority = _LOCAL0 * 8 + SEVERITIES.index(line.severity)
    host = _word(server.source or socket.gethostname())
    app = _word(server.app_name or "playforms")
    if server.type == "5424":
        head = f"<{priority}>1 {iso(line.time)} {host} {app} {os.getpid()} {line.stream} -"
    else:
        time = line.time.astimezone()
        head = f"<{priority}>{time:%b} {time.day:2} {time:%H:%M:%S} {host} {app}[{os.getpid()}]:"
    text = re.sub(r"[\x00-\x1f]+", " ", line.text)
    return f"{head} {text}".encode(errors="replace")[:_MAX_BYTES]


def _frame(server: SyslogServer, message: bytes) -> bytes:
    if server.protocol.startswith("tls") and server.type == "5424":
        return b"%d %s" % (len(message), message)  # RFC 5425
    return message + b"\n" if server.protocol.startswith(("tcp", "tls")) else message


def _word(text: str) -> str:
    return re.sub(r"[^!-~]", "_", text)
