"""Writes a seed's plan in one transaction, so that the state is wholly old or wholly new."""

import logging
from typing import Any

import sqlalchemy as sa

from playforms.crypto import hash_password
from playforms.db.tables import get_fact, set_fact
from playforms.integrations.clones import Clones
from playforms.integrations.environment import SEED_VARIABLES
from playforms.resources import audit
from playforms.resources.integrity import Outcome
from playforms.resources.kinds.repository import Repository
from playforms.resources.state import State, as_record
from playforms.resources.store import LOCK, LazyState, Store
from playforms.seed.diff import describe
from playforms.seed.model import Section, Seed
from playforms.seed.plan import Plan, actions, plan, refuse

log = logging.getLogger(__name__)

_DIGEST = "seed_digest"


def preview(seed: Seed, state: State, clones: Clones) -> dict[str, Any]:
    """What `apply` would do, or its refusal."""
    planned = plan(seed, state)
    refuse(seed, planned.breaches)
    return describe(planned, recloned(planned, uncloned(seed, state, planned, clones)))


def uncloned(seed: Seed, state: State, planned: Plan, clones: Clones) -> list[str]:
    """The declared repositories with no tree here, or the tree of another uri or branch."""
    after = Outcome(state, (change for change in planned.changes if change.kind is Repository))
    return [
        name
        for name in seed.sections.get(Repository, Section()).items
        if not clones.is_of(as_record(Repository, after.values(Repository, name) or {}))
    ]


def recloned(planned: Plan, names: list[str]) -> list[str]:
    created = {c.name for c in planned.changes if c.kind is Repository and not c.before}
    return [name for name in names if name not in created]


def applied_digest(store: Store) -> str | None:
    """The hash of the seed that any process applied last."""
    with store.database.read() as connection:
        digest: str | None = get_fact(connection, _DIGEST)
    return digest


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
    adopted = (c for c in planned.changes if "adopted" in actions(c) and c.before and c.before.id)
    if names := ", ".join(change.caption for change in adopted):
        log.warning("Config seed adopted what was made by hand: %s", names)
    return planned


def _write(
    store: Store, connection: sa.Connection, seed: Seed, planned: Plan, hashes: dict[str, str]
) -> None:
    if planned.changes:
        store.write(connection, planned.changes, hashes)
        store.database.changes.announce(connection)
    if any(map(actions, planned.changes)):
        summary = planned.summary([])
        audit.record(connection, audit.SYSTEM, "seed.apply", seed.document.name, summary)
    facts: dict[str, Any] = {_DIGEST: seed.digest, SEED_VARIABLES: sorted(seed.variables)}
    for name, value in facts.items():
        if get_fact(connection, name) != value:
            set_fact(connection, name, value)
