"""Local accounts."""

import logging
import sys

from playforms.auth.roles import Principal
from playforms.auth.settings import AuthSettings
from playforms.crypto import hash_password, verify_password
from playforms.db.keys import generated_secret
from playforms.errors import PlayformsError
from playforms.resources.kinds.accounts import ADMINS, Group, User
from playforms.resources.record import defaults
from playforms.resources.state import Change, Stored, edit
from playforms.resources.store import LOCK, LazyState, Store
from playforms.settings import Settings

log = logging.getLogger(__name__)


class Accounts:
    def __init__(self, settings: Settings, auth_settings: AuthSettings, store: Store) -> None:
        self._settings, self._auth_settings, self._store = settings, auth_settings, store

    def find(self, username: str) -> Stored[User] | None:
        """A local account that may sign in."""
        user = self._store.find(User, username)
        usable = user and user.values["type"] == "local" and not user.values["blocked"]
        return user if usable else None

    def check_password(self, username: str, password: str) -> Stored[User] | None:
        user = self.find(username)
        return user if verify_password(user.values["password"] if user else "", password) else None

    def principal(self, user: Stored[User]) -> Principal:
        name = user.values["username"]
        groups = [g.values["name"] for g in self._store.all(Group) if name in g.values["users"]]
        # A seed that lists the members of `admins` leaves the built-in admin out.
        if name == self._auth_settings.admin_username and ADMINS not in groups:
            groups.append(ADMINS)
        qualified = tuple(f"local/{group}" for group in groups)
        return Principal(name, "local", qualified, user.values["email"], user.id)

    def ensure_admin(self) -> None:
        """Create the first account and its group, where they are missing."""
        name = self._auth_settings.admin_username
        has_account = self._store.find(User, name) is not None
        if has_account and self._store.find(Group, ADMINS):
            return
        password = "" if has_account else self._first_password(name)
        hashes = {password: hash_password(password)} if password else {}
        with self._store.database.write(lock=LOCK, announce=True) as connection:
            state, changes = LazyState(self._store, connection), []
            if name not in state[User]:
                values = defaults(User) | {"username": name, "password": password}
                changes.append(Change(User, name, None, values))
            if (admins := state[Group].get(ADMINS)) is None:
                values = defaults(Group) | {"name": ADMINS, "users": [name]}
                changes.append(Change(Group, ADMINS, None, values))
            elif name not in admins.values["users"]:
                changes.append(edit(admins, ADMINS, {"users": [*admins.values["users"], name]}))
            self._store.write(connection, changes, hashes)

    def _first_password(self, name: str) -> str:
        if self._auth_settings.admin_password:
            return self._auth_settings.admin_password.get_secret_value()
        if not self._store.database.is_sqlite:
            raise PlayformsError(f"ADMIN_PASSWORD is required to create the account '{name}'")
        file = self._settings.keys_dir / "admin_password"
        password = generated_secret(file)
        log.warning("Creating the account '%s'; its first password is in %s", name, file)
        if sys.stderr.isatty():
            print(f"\n  Sign in as {name} with the password {password}\n", file=sys.stderr)
        return password
