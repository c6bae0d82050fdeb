"""Slows down guessing. Failures are counted in the database, so that replicas share them."""

import hmac
import math
import threading
import time
import unicodedata
from collections import Counter
from datetime import timedelta
from ipaddress import ip_network
from typing import Any

import sqlalchemy as sa

from playforms.auth.settings import AuthSettings
from playforms.auth.tables import failures
from playforms.db.tables import now
from playforms.errors import PlayformsError
from playforms.resources import audit
from playforms.resources.kinds.accounts import User
from playforms.resources.state import Change
from playforms.resources.store import Store


class TooMany(PlayformsError):
    status = 429

    def __init__(self, seconds: float) -> None:
        minutes = math.ceil(seconds / 60)
        super().__init__("Too many attempts", f"Too many attempts. Try again in {minutes} min")
        self.headers = {"Retry-After": str(math.ceil(seconds))}


class RateLimit:
    """So many a minute for each key, in this process. 0 is no limit."""

    def __init__(self, per_minute: int) -> None:
        self._limit, self._lock = per_minute, threading.Lock()
        self._counts: Counter[str] = Counter()
        self._until = 0.0

    def spend(self, key: str) -> None:
        with self._lock:
            if (moment := time.monotonic()) >= self._until:
                self._counts, self._until = Counter(), moment + 60
            self._counts[key] += 1
            if 0 < self._limit < self._counts[key]:
                raise TooMany(self._until - moment)


class Throttle:
    def __init__(self, settings: AuthSettings, store: Store) -> None:
        self._settings, self._database = settings, store.database
        self._key = store.cipher.derive("throttle")
        self._requests = RateLimit(settings.auth_rate_limit)
        self.failure_count = self.lockout_count = 0
        store.watchers.append(self._unlock_on_new_password)

    def admit(self, ip: str | None) -> None:
        self._requests.spend(network(ip))

    def check(self, username: str, ip: str | None) -> None:
        self.admit(ip)
        with self._database.read() as connection:
            self._refuse_locked(connection, self._limits(username, ip))

    def settle(self, username: str, ip: str | None, *, is_right: bool) -> None:
        """Call before a verdict is given: guesses sent side by side all passed `check`."""
        limits, until = self._limits(username, ip), now() + self._lockout
        with self._database.write(lock="throttle") as connection:
            counted = self._refuse_locked(connection, limits)
            if is_right:
                self._clear(connection, self._name(username))
                return
            self.failure_count += 1
            for subject, limit in limits.items():
                row = counted.get(subject, {"subject": subject, "failures": 0, "until": until})
                row["failures"] += 1
                if row["failures"] == limit:
                    row["until"] = until
                    self.lockout_count += 1
                    target = username if subject.startswith("name") else network(ip)
                    actor = audit.Actor(username, "anonymous", ip)
                    audit.record(connection, actor, "auth.lockout", target, outcome="denied")
                self._clear(connection, subject)
                connection.execute(failures.insert(), row)

    def purge(self) -> None:
        with self._database.write(lock="throttle") as connection:
            connection.execute(failures.delete().where(failures.c.until < now()))

    @property
    def _lockout(self) -> timedelta:
        return timedelta(minutes=self._settings.login_lockout_minutes)

    def _limits(self, username: str, ip: str | None) -> dict[str, int]:
        return {
            self._name(username): self._settings.login_max_failures,
            f"address {network(ip)}": self._settings.login_max_failures_per_ip,
        }

    def _name(self, username: str) -> str:
        # A directory ignores case, spacing and invisible characters, so none may buy more guesses.
        folded = unicodedata.normalize("NFKD", username).casefold()
        plain = "".join(c for c in folded if unicodedata.category(c)[0] not in "CMZ")
        return f"name {hmac.digest(self._key, plain.encode(), 'sha256').hex()}"

    def _refuse_locked(
        self, connection: sa.Connection, limits: dict[str, int]
    ) -> dict[str, dict[str, Any]]:
        moment = now()
        current = failures.select().where(failures.c.subject.in_(limits), failures.c.until > moment)
        rows = connection.execute(current).all()
        if ends := [row.until for row in rows if 0 < limits[row.subject] <= row.failures]:
            raise TooMany((max(ends) - moment).total_seconds())
        return {row.subject: row._asdict() for row in rows}

    def _clear(self, connection: sa.Connection, subject: str) -> None:
        connection.execute(failures.delete().where(failures.c.subject == subject))

    def _unlock_on_new_password(self, connection: sa.Connection, changes: list[Change]) -> None:
        for change in changes:
            if change.kind is User and change.before and change.new_passwords:
                self._clear(connection, self._name(change.name))


def network(ip: str | None) -> str:
    """One IPv6 subscriber has a whole /64 to choose addresses from."""
    if not ip or ":" not in ip or "." in ip:
        return ip or ""
    return str(ip_network(f"{ip.partition('%')[0]}/64", strict=False))
