"""Sign-in with a password: local accounts first, then the directory."""

import logging
from datetime import timedelta

import sqlalchemy as sa

from playforms.auth.accounts import Account, Accounts
from playforms.auth.directory import Directory
from playforms.auth.roles import Identity, Principal
from playforms.auth.sessions import Sessions
from playforms.auth.tables import api_tokens, outside_users, sessions
from playforms.auth.throttle import Throttle
from playforms.db.tables import now
from playforms.errors import PlayformsError, Unauthorized, Unavailable
from playforms.integrations.credentials import Credentials
from playforms.resources import audit
from playforms.resources.kinds.ldap import Ldap
from playforms.resources.store import Store

log = logging.getLogger(__name__)

_FAILED = "Authentication failed"
_MAX_CHARACTERS = 1024


class SignInRefused(Unauthorized):
    """It is in the audit trail already."""


class Passwords:
    def __init__(
        self,
        store: Store,
        credentials: Credentials,
        accounts: Accounts,
        sessions: Sessions,
        throttle: Throttle,
    ) -> None:
        self._store, self._credentials = store, credentials
        self._accounts, self._sessions, self._throttle = accounts, sessions, throttle

    def sign_in(self, username: str, password: str, ip: str | None) -> Identity:
        username = username[:_MAX_CHARACTERS]
        self._throttle.check(username, ip)
        account, outage = None, None
        try:
            account = self._verify(username, password)
        except PlayformsError as error:
            log.error("A password could not be checked: %s", error)
            outage = error
        self._throttle.settle(username, ip, is_right=account is not None)
        reason = str(outage or "Wrong user name or password")
        try:
            if account:
                return self._sessions.open(account, ip)
        except Unauthorized as error:
            reason = error.details
        actor = audit.Actor(username, account.principal.type if account else "anonymous", ip)
        audit.note(
            self._store.database, actor, "auth.login", username, {"reason": reason}, "failure"
        )
        if outage:
            raise Unavailable(_FAILED, "The password is wrong, or the directory is not available")
        raise SignInRefused(_FAILED, reason)

    def directory(self) -> Directory | None:
        config = self._store.get(Ldap)
        return Directory(config.record, self._credentials) if config.values["enable"] else None

    def recheck(self, age: timedelta) -> None:
        """Read the groups of signed-in directory users again, and let go of those who left."""
        columns = outside_users.c
        active = sa.union(*(sa.select(table.c.username) for table in (sessions, api_tokens)))
        due = sa.select(columns.username).where(
            columns.user_type == "ldap",
            columns.checked_at < now() - age,
            columns.username.in_(active),
        )
        with self._store.database.read() as connection:
            names = connection.scalars(due).all()
        if not names or not (directory := self.directory()):
            return
        with directory.open() as line:
            for name in names:
                person = directory.find(line, name)
                if person and person.account.principal.username == name:
                    self._accounts.remember(person.account)
                else:
                    self._accounts.forget(Principal(name, "ldap"))

    def _verify(self, username: str, password: str) -> Account | None:
        # Every refusal costs one hash and one search, so its time and its status tell nothing.
        if account := self._accounts.check_password(username, password):
            return account
        if not (directory := self.directory()):
            return None
        is_local = self._accounts.is_local(username)
        person = directory.authenticate(username, "" if is_local else password)
        return person.account if person else None
