"""Adds and removes the SSH hosts that the server trusts."""

import base64
import hmac
import re
import subprocess
from collections.abc import Callable
from contextlib import suppress

from playforms.errors import Invalid, NotFound, Unavailable
from playforms.resources import audit
from playforms.resources.kinds.ssh import Ssh
from playforms.resources.state import edit
from playforms.resources.store import LOCK, Store
from playforms.settings import child_environment

_HOST = re.compile(r"(?:\[(?P<bracketed>\w[\w.:-]*)\]|(?P<plain>\w[\w.-]*))(?::(?P<port>\d{1,5}))?")
_SCAN_SECONDS = 10


def add(store: Store, host: str, actor: audit.Actor) -> int:
    """Trust the keys that `HOST` or `HOST:PORT` shows now. Returns how many are new."""
    name, port = _split(host)
    command = ["ssh-keyscan", "-T", str(_SCAN_SECONDS), "-p", str(port), name]
    try:
        scan = subprocess.run(
            command, capture_output=True, env=child_environment(), timeout=6 * _SCAN_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unavailable("ssh-keyscan failed", str(error)) from None
    keys = [line for line in scan.stdout.decode(errors="replace").splitlines() if line[:1] != "#"]
    if not keys:
        raise Invalid(f"No SSH server answered at {name}, port {port}")
    return _change(store, lambda known: [*known, *keys], actor, "create", host)


def remove(store: Store, host: str, actor: audit.Actor) -> int:
    """By the name of a host, or by a whole line. Returns how many lines went."""
    entry = host
    with suppress(Invalid):
        name, port = _split(host)
        entry = name if port == 22 else f"[{name}]:{port}"

    def others(known: list[str]) -> list[str]:
        kept = [line for line in known if line != host and not _is_about(line, entry.lower())]
        if kept == known:
            raise NotFound(f"No known host named '{host[:300]}'")
        return kept

    return _change(store, others, actor, "delete", host)


def _change(
    store: Store, how: Callable[[list[str]], list[str]], actor: audit.Actor, verb: str, host: str
) -> int:
    with store.database.write(lock=LOCK, announce=True) as connection:
        stored = store.load(connection, Ssh)[""]
        before = stored.values["known_hosts"]
        after = list(dict.fromkeys(how(before)))
        store.write(connection, [edit(stored, "", {"known_hosts": after})], {})
        audit.record(connection, actor, f"knownhosts.{verb}", host)
    return len(set(before) ^ set(after))


def _split(host: str) -> tuple[str, int]:
    found = _HOST.fullmatch(host.strip()) if len(host) < 300 and host.isascii() else None
    if not found or not 0 < (port := int(found["port"] or 22)) < 65536:
        raise Invalid("A host is a name or an address, with an optional :PORT")
    return found["bracketed"] or found["plain"], port


def _is_about(line: str, entry: str) -> bool:
    hosts = next((word for word in line.split() if not word.startswith("@")), "")
    if not hosts.startswith("|1|"):
        return entry in hosts.lower().split(",")
    with suppress(ValueError):
        salt, digest = map(base64.b64decode, hosts[3:].split("|"))
        return hmac.digest(salt, entry.encode(), "sha1") == digest
    return False
