"""Sign-in sessions. A token or cookie only names a row, so ending the row ends them all at once."""

import hmac
import secrets
import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from hashlib import sha256
from typing import Any, Literal

import jwt
import sqlalchemy as sa

from playforms.auth.accounts import Accounts
from playforms.auth.roles import Identity, Role, resolve
from playforms.auth.settings import AuthSettings
from playforms.db.changes import Remembered
from playforms.db.tables import UtcTime, metadata, now
from playforms.errors import Unauthorized
from playforms.resources.kinds.accounts import User
from playforms.resources.state import Stored
from playforms.resources.store import Store

Use = Literal["access", "refresh", "cookie"]

sessions = sa.Table(
    "sessions",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("username", sa.Text, index=True),
    sa.Column("user_type", sa.Text),
    # Differs once the password changes, or another account takes the name.
    sa.Column("account_stamp", sa.Text),
    sa.Column("refresh_id", sa.Text),
    sa.Column("created_at", UtcTime),
    sa.Column("expires_at", UtcTime),
)


class Sessions:
    def __init__(
        self,
        settings: AuthSettings,
        store: Store,
        accounts: Accounts,
        roles: Callable[[], Sequence[Role]],
    ) -> None:
        self._settings, self._accounts, self._roles = settings, accounts, roles
        self._database = store.database
        own_key = settings.access_token_secret.get_secret_value().encode()
        self._key = own_key or store.cipher.derive("tokens")
        self._known: Remembered[dict[tuple[str, Use], tuple[Identity, float]]] = Remembered(
            store.database.changes, dict
        )

    def sign_in(self, username: str, password: str) -> Identity:
        user = self._accounts.check_password(username, password)
        if user is None:
            raise Unauthorized("Authentication failed", "Wrong user name or password")
        identity = self._identity(user, secrets.token_urlsafe(18))
        row = {"id": identity.session_id, "username": username, "user_type": "local"}
        row |= {"account_stamp": _stamp(user)}
        life = timedelta(seconds=self._settings.access_token_refresh_expiration)
        with self._database.write() as connection:
            connection.execute(
                sessions.insert().values(**row, created_at=now(), expires_at=now() + life)
            )
        return identity

    def tokens(self, identity: Identity, days: int = 0, spending: str = "") -> dict[str, str]:
        """A new pair. `spending` is the refresh token that pays for it, which works once."""
        refresh_life = self._settings.access_token_refresh_expiration
        life = self._settings.access_token_expiration
        if days and identity.may("extendedTokenExpiration"):
            life = days * 86400
        refresh_id = secrets.token_urlsafe(12)
        renew = sessions.update().where(sessions.c.id == identity.session_id)
        renew = renew.where(sessions.c.refresh_id == spending) if spending else renew
        expires_at = now() + timedelta(seconds=max(life, refresh_life))
        with self._database.write() as connection:
            if not connection.execute(
                renew.values(refresh_id=refresh_id, expires_at=expires_at)
            ).rowcount:
                raise Unauthorized("Unauthorized", "This refresh token was used already")
        user = identity.as_json()
        return {
            "token": self._sign(identity, "access", life, user=user),
            "refreshtoken": self._sign(
                identity, "refresh", refresh_life, user=user, jti=refresh_id
            ),
        }

    def refresh(self, token: str) -> dict[str, str]:
        return self.tokens(
            self.identify(token, "refresh"), 0, self._claims(token, "refresh")["jti"]
        )

    def cookie(self, identity: Identity) -> str:
        return self._sign(identity, "cookie", self._settings.access_token_refresh_expiration)

    def csrf_token(self, cookie: str) -> str:
        return hmac.new(self._key, f"csrf {cookie}".encode(), sha256).hexdigest()

    def sign_out(self, identity: Identity) -> None:
        with self._database.write(announce=True) as connection:
            connection.execute(sessions.delete().where(sessions.c.id == identity.session_id))

    def peek(self, token: str, use: Use) -> Identity | None:
        """What `identify` found a moment ago, if nothing changed since. Never blocks."""
        known = (self._known.peek() or {}).get((token, use))
        return known[0] if known and known[1] > time.time() else None

    def identify(self, token: str, use: Use) -> Identity:
        claims, known = self._claims(token, use), self._known.get()
        with self._database.read() as connection:
            row = connection.execute(
                sessions.select().where(sessions.c.id == claims["sid"])
            ).first()
        user = row and self._accounts.find(row.username)
        if not row or not user or _stamp(user) != row.account_stamp:
            raise Unauthorized("Unauthorized", "This session has ended")
        identity = self._identity(user, row.id)
        known[token, use] = (identity, claims["exp"])
        return identity

    def purge(self) -> None:
        with self._database.write() as connection:
            connection.execute(sessions.delete().where(sessions.c.expires_at < now()))

    def _identity(self, user: Stored[User], session_id: str) -> Identity:
        identity = resolve(self._accounts.principal(user), self._roles(), session_id)
        if not identity.may("allowLogin"):
            raise Unauthorized("Authentication failed", "Your roles do not allow signing in")
        return identity

    def _sign(self, identity: Identity, use: Use, life: int, **claims: Any) -> str:
        issued = int(time.time())
        claims |= {use: True, "sid": identity.session_id, "iat": issued, "exp": issued + life}
        return jwt.encode(claims | {"iss": self._settings.access_token_issuer}, self._key, "HS256")

    def _claims(self, token: str, use: Use) -> dict[str, Any]:
        try:
            return jwt.decode(token, self._key, ["HS256"], {"require": ["exp", "sid", use]})
        except (jwt.InvalidTokenError, UnicodeError):
            raise Unauthorized("Unauthorized", "The token is missing, wrong or expired") from None


def _stamp(user: Stored[User]) -> str:
    return sha256(f"{user.id} {user.values['password']}".encode()).hexdigest()
