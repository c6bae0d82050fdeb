"""Writes a seed's plan in one transaction, so that the state is wholly old or wholly new."""

import logging
from typing import Any

import sqlalchemy as sa

from playforms.crypto import hash_password
from playforms.db.tables import get_fact, set_fact
from playforms.integrations.environment import SEED_VARIABLES
from playforms.resources import audit
from playforms.resources.store import LOCK, LazyState, Store
from playforms.seed.model import Seed
from playforms.seed.plan import Plan, actions, plan, refuse

log = logging.getLogger(__name__)

APPLIED_DIGEST = "seed_digest"


def preview(store: Store, seed: Seed) -> Plan:
    with store.database.read() as connection:
        return plan(seed, LazyState(store, connection))


def apply(store: Store, seed: Seed) -> Plan:
    hashes: dict[str, str] = {}
    while True:
        with store.database.write(lock=LOCK) as connection:
            planned = plan(seed, LazyState(store, connection))
            refuse(seed, planned.breaches)
            passwords = {each for change in planned.changes for each in change.new_passwords}
            if not (unhashed := passwords - hashes.keys()):
                _write(store, connection, seed, planned, hashes)
                break
        # Hashing is slow, so it happens with the lock let go; then the plan is made afresh.
        hashes |= {password: hash_password(password) for password in unhashed}
    store.database.changes.committed()
    for change in planned.changes:
        if "adopted" in actions(change) and change.before and change.before.id:
            log.warning("Config seed adopted %s, which was made by hand", change.caption)
    return planned


def _write(
    store: Store, connection: sa.Connection, seed: Seed, planned: Plan, hashes: dict[str, str]
) -> None:
    if planned.changes:
        store.write(connection, planned.changes, hashes)
        audit.record(
            connection, audit.SYSTEM, "seed.apply", seed.document.name, planned.summary([])
        )
        store.database.changes.announce(connection)
    facts: dict[str, Any] = {APPLIED_DIGEST: seed.digest, SEED_VARIABLES: sorted(seed.variables)}
    for name, value in facts.items():
        if get_fact(connection, name) != value:
            set_fact(connection, name, value)
