"""Sign-in sessions. A token or cookie only names a row, so ending the row ends them all at once."""

import hmac
import json
import secrets
import threading
import time
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache
from hashlib import sha256
from typing import Any, Literal

import sqlalchemy as sa

from playforms.auth.accounts import Account, Accounts
from playforms.auth.api_tokens import ApiTokens, is_api_token
from playforms.auth.disclaimers import Disclaimers
from playforms.auth.roles import Identity, Principal
from playforms.auth.settings import AuthSettings
from playforms.auth.tables import owner, sessions
from playforms.db.changes import Remembered
from playforms.db.tables import now
from playforms.errors import Unauthorized
from playforms.resources import audit
from playforms.resources.store import Store

Use = Literal["access", "refresh", "cookie"]

# So that a token stays under the 4 KB that proxies allow a header.
_MAX_USER_CLAIM = 2500
_SESSION = sessions.select().where(sessions.c.id == sa.bindparam("sid"))


class Sessions:
    def __init__(
        self,
        settings: AuthSettings,
        store: Store,
        accounts: Accounts,
        api_tokens: ApiTokens,
        disclaimers: Disclaimers,
    ) -> None:
        self._settings, self._database, self._accounts = settings, store.database, accounts
        self._api_tokens, self._disclaimers = api_tokens, disclaimers
        own_key = settings.access_token_secret.get_secret_value().encode()
        self._key = own_key or store.cipher.derive("tokens")
        self._known: Remembered[dict[tuple[str, Use], tuple[Identity, float]]] = Remembered(
            store.database.changes, dict
        )
        self._looking = [threading.Lock() for _ in range(64)]
        # Checking a signature costs as much as the queries, and its outcome never changes.
        self._verified = lru_cache(maxsize=1024)(self._verify)

    def open(self, account: Account, ip: str | None, logout_url: str = "") -> Identity:
        """For someone who has just proved who they are."""
        who = account.principal
        if who.type != "local":
            self._accounts.remember(account)
        identity = self._accounts.identify(who, account.stamp, secrets.token_urlsafe(18))
        life = timedelta(seconds=self._settings.access_token_refresh_expiration)
        row = {"id": identity.session_id, "account_stamp": account.stamp, "logout_url": logout_url}
        times = {"created_at": now(), "expires_at": now() + life}
        with self._database.write() as connection:
            connection.execute(sessions.insert(), {**row, **owner(who), **times})
            audit.record(connection, identity.actor(ip), "auth.login", who.username)
        return identity

    def close(self, user: Identity, ip: str | None) -> str:
        """Returns where the provider ends its own session, if there is such a place."""
        ending = sessions.delete().where(sessions.c.id == user.session_id)
        with self._database.write(announce=True) as connection:
            logout_url = connection.scalar(ending.returning(sessions.c.logout_url))
            audit.record(connection, user.actor(ip), "auth.logout", user.username)
        return logout_url or ""

    def tokens(self, identity: Identity, days: int = 0, spending: str = "") -> dict[str, str]:
        """A new pair. `spending` is the refresh token that pays for it, which works once."""
        refresh_life = self._settings.access_token_refresh_expiration
        life = self._settings.access_token_expiration
        if days and identity.may("extendedTokenExpiration"):
            life = days * 86400
        refresh_id = secrets.token_urlsafe(12)
        renew = sessions.update().where(sessions.c.id == identity.session_id)
        spend = renew.where(sessions.c.refresh_id == spending) if spending else renew
        end = now() + timedelta(seconds=max(life, refresh_life))
        with self._database.write() as connection:
            if not connection.execute(spend.values(refresh_id=refresh_id)).rowcount:
                raise Unauthorized("Unauthorized", "This refresh token was used already")
            connection.execute(renew.where(sessions.c.expires_at < end).values(expires_at=end))
        user = _user_claim(identity)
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

    def peek(self, token: str, use: Use) -> Identity | None:
        """What `identify` found a moment ago, if nothing changed since. Never blocks."""
        known = (self._known.peek() or {}).get((token, use))
        return known[0] if known and known[1] > time.time() else None

    def identify(self, token: str, use: Use) -> Identity:
        # When the memory runs out under load, one request of a token asks the database for all.
        with self._looking[hash(token) % len(self._looking)]:
            if identity := self.peek(token, use):
                return identity
            known = self._known.get()
            is_named = use == "access" and is_api_token(token)
            found = self._api_tokens.identify(token) if is_named else self._session(token, use)
            known[token, use] = found
            return found[0]

    def purge(self) -> None:
        with self._database.write() as connection:
            connection.execute(sessions.delete().where(sessions.c.expires_at < now()))

    def _session(self, token: str, use: Use) -> tuple[Identity, float]:
        claims = self._claims(token, use)
        with self._database.read() as connection:
            row = connection.execute(_SESSION, {"sid": claims["sid"]}).first()
        if not row:
            raise Unauthorized("Unauthorized", "This session has ended")
        who = Principal(row.username, row.user_type)
        identity = self._accounts.identify(who, row.account_stamp, row.id)
        return replace(identity, owes_disclaimer=self._disclaimers.is_owed(who)), claims["exp"]

    def _sign(self, identity: Identity, use: Use, life: int, **claims: Any) -> str:
        import jwt

        issued = int(time.time())
        claims |= {use: True, "sid": identity.session_id, "iat": issued, "exp": issued + life}
        return jwt.encode(claims | {"iss": self._settings.access_token_issuer}, self._key, "HS256")

    def _claims(self, token: str, use: Use) -> dict[str, Any]:
        if (claims := self._verified(token, use))["exp"] <= time.time():
            raise _bad_token()
        return claims

    def _verify(self, token: str, use: Use) -> dict[str, Any]:
        import jwt

        # Another replica's clock may be ahead of ours.
        options: Any = {"require": ["exp", "sid", use], "verify_iat": False}
        try:
            return jwt.decode(token, self._key, ["HS256"], options)
        except (jwt.InvalidTokenError, UnicodeError):
            raise _bad_token() from None


def _bad_token() -> Unauthorized:
    return Unauthorized("Unauthorized", "The token is missing, wrong or expired")


def _user_claim(identity: Identity) -> dict[str, Any]:
    """Only for the caller to read. `GET profile` has the lists that do not fit."""
    user = identity.as_json()
    for key in ("groups", "roles"):
        if len(json.dumps(user)) > _MAX_USER_CLAIM:
            del user[key]
    return user
