"""An open form's answers and results, kept encrypted so that any replica can carry on."""

import json
import secrets
import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from playforms.db.tables import UtcTime, encrypted_column, metadata, now
from playforms.errors import Conflict
from playforms.forms.choices import Choices
from playforms.forms.placeholders.values import Value, as_json
from playforms.resources.store import Store

_MOST_PER_USER = 500
_REMEMBERED_BYTES = 8 * 2**20
# What Python needs to keep a result, however short its text.
_BYTES_OF_OBJECTS = 1000
_BATCH = 500

drafts = sa.Table(
    "form_drafts",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text, index=True),
    encrypted_column("state"),
    sa.Column("expires", UtcTime),
    info={"transient": True},
)
# Apart, since they can be large and seldom change. A row is never updated.
results = sa.Table(
    "form_results",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("draft_id", sa.Text, index=True),
    encrypted_column("result"),
    info={"transient": True},
)


_THIS = drafts.c.id == sa.bindparam("draft")
_STATE = sa.select(drafts.c.state).where(
    _THIS, drafts.c.owner == sa.bindparam("owner"), drafts.c.expires > sa.bindparam("now")
)
_UPDATE = drafts.update().where(_THIS)
_DROP_RESULTS = results.delete().where(results.c.id.in_(sa.bindparam("ids")))


class DraftExpired(Conflict):
    code = "draft_expired"

    def __init__(self) -> None:
        super().__init__("This form was open too long, or has changed", "Open it again")


@dataclass(slots=True, eq=False)
class Result:
    """What a source gave, or why it gave nothing."""

    value: Value
    failure: str = ""
    id: str = field(default_factory=lambda: secrets.token_hex(12))
    choices: Choices | None = None


@dataclass(slots=True)
class Draft:
    time_zone: str = "UTC"
    locale: str = "en-US"
    prefill: dict[str, Any] = field(default_factory=dict)
    # By path: the answer, and a digest of the values that it was given against.
    answers: dict[str, tuple[Any, str | None]] = field(default_factory=dict)
    # By a digest of the source and its inputs.
    results: dict[str, Result] = field(default_factory=dict)
    # Empty until it is saved.
    id: str = ""


class Drafts:
    def __init__(self, store: Store, lifetime: timedelta) -> None:
        self._database, self._cipher, self._lifetime = store.database, store.cipher, lifetime
        self._remembered = OrderedDict[str, tuple[Result, int]]()
        self._size = 0
        self._lock = threading.Lock()

    def load(self, draft_id: str, owner: str, fingerprint: str) -> Draft:
        mine = {"draft": draft_id, "owner": owner, "now": now()}
        with self._database.read() as connection:
            sealed = draft_id.isalnum() and connection.scalar(_STATE, mine)
            state = json.loads(self._cipher.decrypt(sealed)) if sealed else {}
            if state.pop("fingerprint", None) != fingerprint:
                raise DraftExpired
            found = {each: self._recall(each) for each in state["results"].values()}
            if None in found.values():
                rows = sa.select(results.c.id, results.c.result).filter_by(draft_id=draft_id)
                for result_id, text in connection.execute(rows):
                    if result_id in found and not found[result_id]:
                        dumped, failure = json.loads(self._cipher.decrypt(text))
                        found[result_id] = Result(Value.load(dumped), failure, result_id)
                        self._remember(found[result_id], len(text))
        if None in found.values():
            raise DraftExpired
        state["results"] = {key: found[each] for key, each in state["results"].items()}
        return Draft(**state, id=draft_id)

    def save(self, draft: Draft, earlier: Draft, owner: str, fingerprint: str) -> str:
        draft_id = earlier.id or secrets.token_hex(16)
        state = {
            "fingerprint": fingerprint,
            **{
                name: getattr(draft, name) for name in ("time_zone", "locale", "prefill", "answers")
            },
            "results": {key: result.id for key, result in draft.results.items()},
        }
        row = {"state": self._cipher.encrypt(as_json(state)), "expires": now() + self._lifetime}
        before, after = set(earlier.results.values()), set(draft.results.values())
        added = []
        for result in after - before:
            text = self._cipher.encrypt(as_json([result.value.dump(), result.failure]))
            added.append({"id": result.id, "draft_id": draft_id, "result": text})
            self._remember(result, len(text))
        gone = [result.id for result in before - after]
        with self._database.write() as connection:
            if earlier.id:
                connection.execute(_UPDATE, row | {"draft": draft_id})
            else:
                connection.execute(drafts.insert(), row | {"id": draft_id, "owner": owner})
            if added:
                connection.execute(results.insert(), added)
            for at in range(0, len(gone), _BATCH):
                connection.execute(_DROP_RESULTS, {"ids": gone[at : at + _BATCH]})
        self._forget(gone)
        return draft_id

    def remove_expired(self) -> None:
        age = sa.func.row_number().over(
            partition_by=drafts.c.owner, order_by=drafts.c.expires.desc()
        )
        ranked = sa.select(drafts.c.id, drafts.c.expires, age.label("age")).subquery()
        is_old = (ranked.c.expires < now()) | (ranked.c.age > _MOST_PER_USER)
        with self._database.read() as connection:
            old = list(connection.scalars(sa.select(ranked.c.id).where(is_old)))
        for at in range(0, len(old), _BATCH):
            with self._database.write() as connection:
                batch = old[at : at + _BATCH]
                connection.execute(results.delete().where(results.c.draft_id.in_(batch)))
                connection.execute(drafts.delete().where(drafts.c.id.in_(batch)))

    def _recall(self, result_id: str) -> Result | None:
        with self._lock:
            if result_id not in self._remembered:
                return None
            self._remembered.move_to_end(result_id)
            return self._remembered[result_id][0]

    def _forget(self, result_ids: list[str]) -> None:
        with self._lock:
            for each in result_ids:
                self._size -= self._remembered.pop(each, (None, 0))[1]

    def _remember(self, result: Any, size: int) -> None:
        size += _BYTES_OF_OBJECTS
        with self._lock:
            if result.id not in self._remembered:
                self._remembered[result.id] = (result, size)
                self._size += size
            while self._size > _REMEMBERED_BYTES:
                self._size -= self._remembered.popitem(last=False)[1][1]
