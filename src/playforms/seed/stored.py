"""The stored state for commands that must write nothing, not even a schema or a key."""

from collections.abc import Iterator
from contextlib import contextmanager

from playforms.db import keys, schema
from playforms.db.database import Database, has_database
from playforms.db.tables import get_fact
from playforms.errors import PlayformsError
from playforms.resources.kinds.accounts import ADMINS, Group, User
from playforms.resources.record import defaults
from playforms.resources.state import State, Stored
from playforms.resources.store import LazyState, Store
from playforms.seed.plan import EMPTY
from playforms.settings import Settings


@contextmanager
def stored_state(settings: Settings, built_in_admin: str) -> Iterator[State]:
    """For an empty database, what its first boot would make."""
    if not has_database(settings):
        yield _first_state(built_in_admin)
        return
    database = Database(settings)
    with database.read() as connection:
        gaps = schema.find_gaps(connection)
        if gaps.is_empty_database:
            yield _first_state(built_in_admin)
            return
        if gaps.tables or gaps.columns:
            raise PlayformsError(
                "The database is older than this release", "run `playforms db init`"
            )
        schema.refuse_newer(get_fact(connection, "format"))
        yield LazyState(Store(database, keys.unlock(database, settings)), connection)


def _first_state(admin: str) -> State:
    return {
        **EMPTY,
        User: {admin: Stored(User, 1, defaults(User) | {"username": admin})},
        Group: {ADMINS: Stored(Group, 1, defaults(Group) | {"name": ADMINS, "users": [admin]})},
    }
