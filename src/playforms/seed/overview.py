"""How the seed, its file and the stored records stand to each other. Worked out when asked."""

from typing import Any

from playforms.errors import PlayformsError
from playforms.resources.record import Lock, name_of
from playforms.resources.store import TABLES, LazyState, Store
from playforms.seed import history
from playforms.seed.model import Seed
from playforms.seed.plan import actions, plan
from playforms.seed.seeder import Seeder


def drift(store: Store, applied: Seed) -> dict[str, str]:
    """Each managed record that differs from the applied seed, and how."""
    with store.database.read() as connection:
        changes = plan(applied, LazyState(store, connection)).changes
    return {
        change.caption: "missing"
        if not change.before
        else ", ".join(change.changed_fields) or "managed"
        for change in changes
        if actions(change) and change.kind.kind.lock is not Lock.NOTHING
    }


def managed_records(store: Store) -> list[dict[str, Any]]:
    with store.database.read() as connection:
        return [
            {"section": kind.kind.section, "name": name_of(kind, stored.values), "id": stored.id}
            for kind, table in TABLES.items()
            for stored in store.load(connection, kind, table.c.managed).values()
            if stored.managed
        ]


def overview(seeder: Seeder, store: Store) -> dict[str, Any]:
    """For the Seed page. The file as it is now gives a `pending` plan, or a `refusal`."""
    pending, refusal = None, None
    try:
        pending = seeder.preview() if seeder.path else None
    except PlayformsError as error:
        refusal = str(error)
    return {
        "path": seeder.path and str(seeder.path),
        "pending": pending,
        "refusal": refusal,
        "managed": managed_records(store),
        "history": history.newest(store.database),
    }
