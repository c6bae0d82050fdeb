"""Local and outside accounts, as they stand now."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256

import sqlalchemy as sa

from playforms.auth import first_admin
from playforms.auth.roles import Identity, Principal, Role, resolve
from playforms.auth.settings import AuthSettings
from playforms.auth.tables import acceptances, api_tokens, outside_users, owned_by, owner, sessions
from playforms.crypto import hash_password, is_bcrypt, verify_password
from playforms.db.changes import Remembered
from playforms.db.tables import now
from playforms.errors import Unauthorized
from playforms.resources.kinds.accounts import ADMINS, Group, User
from playforms.resources.kinds.ldap import Ldap
from playforms.resources.kinds.sso import SsoProvider
from playforms.resources.state import Change, Stored
from playforms.resources.store import LOCK, TABLES, Store
from playforms.settings import Settings


@dataclass(frozen=True, slots=True)
class Account:
    """Sessions and tokens hold for as long as the `stamp` stays the same."""

    principal: Principal
    stamp: str


class Accounts:
    def __init__(
        self,
        settings: Settings,
        auth_settings: AuthSettings,
        store: Store,
        roles: Callable[[], Sequence[Role]],
    ) -> None:
        self._settings, self._auth_settings = settings, auth_settings
        self._store, self._roles = store, roles
        self._groups = Remembered(store.database.changes, self._groups_by_member)
        store.watchers.append(_end_access)

    def ensure_admin(self) -> None:
        first_admin.ensure(self._settings, self._auth_settings, self._store)

    def identify(self, who: Principal, stamp: str | None = None, session_id: str = "") -> Identity:
        """That user with today's groups and roles, if they may still sign in."""
        account = self._local(who.username) if who.type == "local" else self._outside(who)
        if not account or stamp not in (None, account.stamp):
            raise Unauthorized("Unauthorized", "This account is blocked, changed or gone")
        identity = resolve(account.principal, self._roles(), session_id)
        if not identity.may("allowLogin"):
            raise Unauthorized("Authentication failed", "Your roles do not allow signing in")
        return identity

    def is_local(self, username: str) -> bool:
        user = self._store.find(User, username)
        return user is not None and user.values["type"] == "local"

    def check_password(self, username: str, password: str) -> Account | None:
        user = self._usable(username)
        stored_hash = user.values["password"] if user else ""
        if not verify_password(stored_hash, password) or not user:
            return None
        if not is_bcrypt(stored_hash):
            return self._account(user)
        users, modern = TABLES[User], hash_password(password)
        unchanged = (users.c.id == user.id) & (users.c.password == stored_hash)
        with self._store.database.write(lock=LOCK) as connection:
            connection.execute(users.update().where(unchanged).values(password=modern))
        # Another sign-in, or a new password, may have come first.
        return self.check_password(username, password)

    def remember(self, account: Account) -> None:
        """Keep what the directory or a provider says. It holds for all the user's sessions."""
        who = account.principal
        row = {"subject": account.stamp, "facts": asdict(who), "checked_at": now()}
        with self._store.database.write(lock="outside users", announce=True) as connection:
            update = outside_users.update().where(owned_by(outside_users, who))
            if not connection.execute(update.values(row)).rowcount:
                connection.execute(outside_users.insert(), row | owner(who))

    def forget(self, who: Principal) -> None:
        """API tokens only rest until the next sign-in, since a wrong search base looks the same."""
        with self._store.database.write(announce=True) as connection:
            for table in (outside_users, sessions):
                connection.execute(table.delete().where(owned_by(table, who)))

    def _usable(self, username: str) -> Stored[User] | None:
        user = self._store.find(User, username)
        usable = user and user.values["type"] == "local" and not user.values["blocked"]
        return user if usable else None

    def _local(self, username: str) -> Account | None:
        user = self._usable(username)
        return self._account(user) if user else None

    def _account(self, user: Stored[User]) -> Account:
        name = user.values["username"]
        groups = [*self._groups.get().get(name, ())]
        # A seed that lists the members of `admins` leaves the built-in admin out.
        if name == self._auth_settings.admin_username and ADMINS not in groups:
            groups.append(ADMINS)
        qualified = tuple(f"local/{group}" for group in groups)
        principal = Principal(name, "local", qualified, user.values["email"], user.id)
        stamp = sha256(f"{user.id} {user.values['password']}".encode()).hexdigest()
        return Account(principal, stamp)

    def _groups_by_member(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for group in self._store.all(Group):
            for member in set(group.values["users"]):
                found.setdefault(member, []).append(group.values["name"])
        return found

    def _outside(self, who: Principal) -> Account | None:
        with self._store.database.read() as connection:
            row = connection.execute(
                outside_users.select().where(owned_by(outside_users, who))
            ).first()
            blocked = self._store.load(connection, User, TABLES[User].c.blocked).values()
        if not row or not self._is_enabled(who.type) or any(_names(u, who) for u in blocked):
            return None
        return Account(Principal.load(row.facts), row.subject)

    def _is_enabled(self, source: str) -> bool:
        if source == "ldap":
            return bool(self._store.get(Ldap).values["enable"])
        providers = (each.values for each in self._store.all(SsoProvider))
        return any(each["enable"] and each["provider"] == source for each in providers)


def _names(user: Stored[User], who: Principal) -> bool:
    """Whether the record is about that user. Outside names match in any case."""
    source = "azuread" if user.values["type"] == "entraid" else user.values["type"]
    fold = str if source == "local" else str.casefold
    return source == who.type and fold(user.values["username"]) == fold(who.username)


def _end_access(connection: sa.Connection, changes: list[Change]) -> None:
    """Removes the rows as well, so that unblocking a user brings no old token back."""
    for change in changes:
        if change.kind is not User:
            continue
        if change.values is None:
            tables = [sessions, api_tokens, acceptances]
        elif (change.before and change.new_passwords) or change.values["blocked"]:
            tables = [sessions, api_tokens]
        else:
            continue
        user = change.before or Stored(User, None, change.values or {})
        known = [Principal(change.name, "local")]
        if user.values["type"] != "local":
            everyone = sa.select(outside_users.c.username, outside_users.c.user_type)
            known = [Principal(*row) for row in connection.execute(everyone)]
        for who in (each for each in known if _names(user, each)):
            for table in tables:
                connection.execute(table.delete().where(owned_by(table, who)))
