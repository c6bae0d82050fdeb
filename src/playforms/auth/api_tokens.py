"""Named tokens for scripts. Only a digest is stored, so they outlast a change of key."""

import math
import secrets
from datetime import timedelta
from hashlib import sha256
from typing import Any

import sqlalchemy as sa

from playforms.auth.accounts import Accounts
from playforms.auth.roles import Identity, Principal
from playforms.auth.settings import AuthSettings
from playforms.auth.tables import api_tokens, owned_by, owner, sessions
from playforms.db.database import Database
from playforms.db.tables import iso, now
from playforms.errors import Forbidden, Invalid, NotFound, Unauthorized
from playforms.resources import audit

OPTION = "allowApiTokens"
_PREFIX = "pft_"
_MAX_NAME, _MAX_TOKENS = 100, 100
_USE_NOTED_EVERY = timedelta(minutes=1)


def is_api_token(token_or_id: str) -> bool:
    return token_or_id.startswith(_PREFIX)


class ApiTokens:
    def __init__(self, settings: AuthSettings, database: Database, accounts: Accounts) -> None:
        self._settings, self._database, self._accounts = settings, database, accounts

    def of(self, user: Identity) -> list[dict[str, Any]]:
        own = api_tokens.select().where(owned_by(api_tokens, user.principal), _is_current())
        with self._database.read() as connection:
            return [_as_json(row) for row in connection.execute(own.order_by("created_at"))]

    def create(self, user: Identity, ip: str | None, name: str, days: int | None) -> dict[str, Any]:
        """The token is in the answer and nowhere else. With no `days` it never expires."""
        user.require(OPTION)
        name, longest = name.strip(), self._settings.api_token_max_days
        if not (0 < len(name) <= _MAX_NAME and name.isprintable()):
            raise Invalid(f"A token needs a name of 1 to {_MAX_NAME} characters")
        if days is None:
            user.require("extendedTokenExpiration")
        elif not 0 < days <= longest:
            raise Invalid(f"A token lasts from 1 to {longest} days (API_TOKEN_MAX_DAYS)")
        if len(self.of(user)) >= _MAX_TOKENS:
            raise Invalid(f"A user has at most {_MAX_TOKENS} tokens; revoke one first")
        token = _PREFIX + secrets.token_urlsafe(32)
        row = {"id": _PREFIX + secrets.token_hex(8), "name": name, "digest": _digest(token)}
        times = {"created_at": now(), "expires_at": now() + timedelta(days) if days else None}
        session = sa.select(sessions.c.account_stamp).where(sessions.c.id == user.session_id)
        with self._database.write() as connection:
            if (stamp := connection.scalar(session)) is None:
                raise Forbidden("No access", "An API token cannot create another; sign in first")
            values = {**row, **times, **owner(user.principal), "account_stamp": stamp}
            made = connection.execute(api_tokens.insert().returning(api_tokens), values).one()
            audit.record(connection, user.actor(ip), "token.create", name, {"days": days})
        return _as_json(made) | {"token": token}

    def revoke(self, user: Identity, ip: str | None, sid: str) -> None:
        found = next((each for each in self.of(user) if each["sid"] == sid), None)
        if not found:
            raise NotFound("You have no such token")
        with self._database.write(announce=True) as connection:
            connection.execute(api_tokens.delete().where(api_tokens.c.id == sid))
            audit.record(connection, user.actor(ip), "token.delete", found["name"])

    def identify(self, token: str) -> tuple[Identity, float]:
        """Its owner, and the time of its end."""
        this = api_tokens.c.digest == _digest(token)
        with self._database.read() as connection:
            row = connection.execute(api_tokens.select().where(this, _is_current())).first()
        if not row:
            raise Unauthorized("Unauthorized", "The token is wrong, expired or revoked")
        who = Principal(row.username, row.user_type)
        identity = self._accounts.identify(who, row.account_stamp, row.id)
        if not identity.may(OPTION):
            raise Unauthorized("Unauthorized", "Your roles no longer allow API tokens")
        if not row.last_used_at or now() - row.last_used_at > _USE_NOTED_EVERY:
            with self._database.write() as connection:
                connection.execute(api_tokens.update().where(this).values(last_used_at=now()))
        return identity, row.expires_at.timestamp() if row.expires_at else math.inf

    def purge(self) -> None:
        with self._database.write() as connection:
            connection.execute(api_tokens.delete().where(api_tokens.c.expires_at < now()))


def _is_current() -> sa.ColumnElement[bool]:
    return api_tokens.c.expires_at.is_(None) | (api_tokens.c.expires_at > now())


def _digest(token: str) -> str:
    return sha256(token.encode()).hexdigest()


def _as_json(row: sa.Row[Any]) -> dict[str, Any]:
    times = {key: iso(getattr(row, key)) for key in ("created_at", "expires_at", "last_used_at")}
    return {"sid": row.id, "name": row.name, **times}
