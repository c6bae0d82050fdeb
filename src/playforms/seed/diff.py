"""A plan as people and tools read it: field by field, and with no secret in it."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from playforms.resources.kinds.repository import Repository
from playforms.resources.record import Image, attributes, caption, marked
from playforms.resources.state import Change
from playforms.seed.plan import Plan, actions

_VERBS = {
    "created": "create",
    "updated": "update",
    "adopted": "adopt",
    "released": "release",
    "pruned": "prune",
}


def describe(planned: Plan, recloned: list[str]) -> dict[str, Any]:
    changes = [_entry(change) for change in planned.changes if actions(change)]
    for name in recloned:
        place = {"section": Repository.kind.section, "name": name}
        changes.append(
            {"action": "reclone", "record": caption(Repository, name), **place, "fields": []}
        )
    return {"changes": changes, "summary": planned.summary(recloned)}


def _entry(change: Change) -> dict[str, Any]:
    return {
        "action": _VERBS[actions(change)[0]],
        "record": change.caption,
        "section": change.kind.kind.section,
        "name": change.name,
        "fields": list(_fields(change)),
    }


def _fields(change: Change) -> Iterator[dict[str, Any]]:
    for name in change.changed_fields:
        if attributes(change.kind)[name].is_secret:
            yield {"field": name, "secret": "changed"}
        elif name != change.kind.kind.key:
            values = [change.before and change.before.values[name], (change.values or {})[name]]
            if name in marked(change.kind, Image):
                values = [uri and f"image {sha256(uri.encode()).hexdigest()[:8]}" for uri in values]
            yield {"field": name, "before": values[0], "after": values[1]}
