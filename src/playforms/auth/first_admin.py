"""The account that a new server starts with, and the way back in when it is lost."""

import logging
import sys

from playforms.auth.settings import AuthSettings
from playforms.crypto import hash_password
from playforms.db.keys import generated_secret
from playforms.errors import PlayformsError
from playforms.resources import audit
from playforms.resources.kinds.accounts import ADMINS, Group, User
from playforms.resources.record import defaults
from playforms.resources.state import Change, State, edit
from playforms.resources.store import LOCK, LazyState, Store
from playforms.settings import Settings

log = logging.getLogger(__name__)


def ensure(settings: Settings, own: AuthSettings, store: Store) -> None:
    """Create the account and its group where they are missing; with `REINIT_ADMIN`, reset it."""
    name, admins = own.admin_username, store.find(Group, ADMINS)
    has_account = store.find(User, name) is not None
    has_successor = bool(admins and admins.values["users"]) and not own.admin_password
    if admins and (has_account or has_successor) and not own.reinit_admin:
        return
    password = "" if has_account and not own.reinit_admin else _password(settings, own, store)
    hashes = {password: hash_password(password)} if password else {}
    with store.database.write(lock=LOCK, announce=True) as connection:
        changes = _changes(LazyState(store, connection), name, password, own.reinit_admin)
        store.write(connection, changes, hashes)
        if has_account and own.reinit_admin:
            audit.record(connection, audit.SYSTEM, "user.reset", name, {"by": "REINIT_ADMIN"})
    if own.reinit_admin:
        log.warning("REINIT_ADMIN is on: the account '%s' was reset. Turn it off again", name)


def _changes(state: State, name: str, password: str, is_reset: bool) -> list[Change]:
    changes, values = [], {"password": password, "type": "local", "blocked": False}
    if (user := state[User].get(name)) is None:
        changes.append(Change(User, name, None, defaults(User) | values | {"username": name}))
    elif is_reset:
        changes.append(edit(user, name, values))
    if (admins := state[Group].get(ADMINS)) is None:
        group = defaults(Group) | {"name": ADMINS, "users": [name]}
        changes.append(Change(Group, ADMINS, None, group))
    elif name not in admins.values["users"]:
        changes.append(edit(admins, ADMINS, {"users": [*admins.values["users"], name]}))
    return changes


def _password(settings: Settings, own: AuthSettings, store: Store) -> str:
    name = own.admin_username
    if own.admin_password:
        return own.admin_password.get_secret_value()
    if not store.database.is_sqlite:
        raise PlayformsError(f"ADMIN_PASSWORD is required to create the account '{name}'")
    file = settings.keys_dir / "admin_password"
    password = generated_secret(file)
    log.warning("Creating the account '%s'; its first password is in %s", name, file)
    if sys.stderr.isatty():
        print(f"\n  Sign in as {name} with the password {password}\n", file=sys.stderr)
    return password
