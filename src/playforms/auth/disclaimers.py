"""Who has accepted the terms in force."""

from hashlib import sha256

import sqlalchemy as sa

from playforms.auth.roles import Identity, Principal
from playforms.auth.tables import acceptances, owned_by, owner
from playforms.db.changes import Remembered
from playforms.db.tables import now
from playforms.errors import Conflict, Forbidden
from playforms.resources import audit
from playforms.resources.kinds.notices import Disclaimer
from playforms.resources.store import Store


class DisclaimerRequired(Forbidden):
    code = "disclaimer_required"

    def __init__(self) -> None:
        how = "Read it at disclaimer/current, and send its version to disclaimer/accept"
        super().__init__("Accept the disclaimer first", how)


class Disclaimers:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._all = Remembered(store.database.changes, lambda: store.all(Disclaimer))

    def current(self) -> Disclaimer | None:
        return next((d.record for d in self._all.get() if d.values["enabled"]), None)

    def is_owed(self, who: Principal) -> bool:
        if not (terms := self.current()):
            return False
        accepted = sa.select(acceptances.c.text_digest).where(
            owned_by(acceptances, who), acceptances.c.version == terms.version
        )
        with self._store.database.read() as connection:
            digests = connection.scalars(accepted).all()
        return _digest(terms) not in digests if terms.ask_again else not digests

    def accept(self, user: Identity, version: int, ip: str | None) -> None:
        """`version` is the one that the user was shown."""
        if not (terms := self.current()) or terms.version != version:
            raise Conflict("That version of the disclaimer is not in force", "Read it again")
        if not self.is_owed(user.principal):
            return
        row = {"version": version, "text_digest": _digest(terms), "accepted_at": now()}
        with self._store.database.write(announce=True) as connection:
            connection.execute(acceptances.insert(), row | owner(user.principal))
            audit.record(connection, user.actor(ip), "disclaimer.accept", str(version))


def _digest(terms: Disclaimer) -> str:
    return sha256(terms.text.encode()).hexdigest()
