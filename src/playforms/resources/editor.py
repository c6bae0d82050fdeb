"""Edits by hand, through the API or a page. What the seed manages is refused here."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from playforms.crypto import hash_password
from playforms.errors import BadRequest, Conflict, Forbidden, Invalid
from playforms.resources import audit, integrity
from playforms.resources.audit import Actor
from playforms.resources.kinds.accounts import ADMINS, Group, User
from playforms.resources.kinds.ldap import Ldap
from playforms.resources.kinds.runner import Runner
from playforms.resources.record import (
    MASK,
    Attribute,
    Lock,
    Mark,
    R,
    Record,
    Values,
    attributes,
    defaults,
    name_of,
)
from playforms.resources.state import Change, State, Stored, as_record, edit, hashed_fields
from playforms.resources.store import LOCK, LazyState, Store, not_found
from playforms.resources.validation import is_storable, validate

Body = Mapping[str, Any]
_READ_ONLY = "managed by the config seed and"


class Editor:
    def __init__(self, store: Store) -> None:
        self._store = store

    def create(self, kind: type[R], body: Body, actor: Actor) -> Stored[R]:
        given = _given(kind, body)
        for field in attributes(kind).values():
            if field.required and given.get(field.name, "") == "":
                raise BadRequest(f"Missing required field: {field.name}")
        values = defaults(kind) | _checked(kind, given, {})
        name = name_of(kind, values)

        def changes(state: State) -> list[Change]:
            _refuse_taken(state, kind, name)
            return [Change(kind, name, None, values), *_memberships(state, kind, name, body)]

        self._commit(changes, actor, "create", _hashes(kind, given))
        return self._store.get(kind, name)

    def update(self, kind: type[R], which: str | int, body: Body, actor: Actor) -> Stored[R]:
        """Change the fields that `body` gives. A secret that reads as the mask is kept."""
        given = _given(kind, body)
        row_id = self._store.get(kind, which).id

        def changes(state: State) -> list[Change]:
            name, stored = _locate(state, kind, which)
            _refuse_managed(stored)
            change = edit(stored, name, _checked(kind, given, stored.values))
            _refuse_locked_fields(stored, change)
            if (new_name := name_of(kind, change.values or {})) != name:
                _refuse_rename(state, kind, name, new_name)
            return [change, *_memberships(state, kind, name, body)]

        self._commit(changes, actor, "update", _hashes(kind, given))
        return self._store.get(kind, row_id or "")

    def delete(self, kind: type[Record], which: str | int, actor: Actor) -> None:
        def changes(state: State) -> list[Change]:
            name, stored = _locate(state, kind, which)
            _refuse_managed(stored)
            if kind is Group and name == ADMINS:
                raise Forbidden(f"The group '{ADMINS}' cannot be deleted")
            leaving = _memberships(state, kind, name, {"group_ids": []})
            return [Change(kind, name, stored, None), *leaving]

        self._commit(changes, actor, "delete", {})

    def _commit(
        self, plan: Callable[[State], list[Change]], actor: Actor, verb: str, hashes: dict[str, str]
    ) -> None:
        with self._store.database.write(lock=LOCK, announce=True) as connection:
            state = LazyState(self._store, connection)
            changes = plan(state)
            main = changes[0]
            changes += _take_flags(state, changes, main)
            if found := integrity.breaches(state, changes):
                reasons = "; ".join(map(str, found))
                if main.values is None:
                    raise Conflict(f"{main.caption} is still in use", reasons)
                raise Invalid(f"Invalid {main.kind.kind.label}", reasons)
            self._store.write(connection, changes, hashes)
            action = f"{main.kind.kind.route}.{verb}"
            audit.record(connection, actor, action, main.name, {"fields": main.changed_fields})


def checked(kind: type[Record], body: Body) -> Values:
    """The fields that `body` gives a new record."""
    return _checked(kind, _given(kind, body), {})


def drafted(stored: Stored[R], body: Body) -> R:
    """The record as `update` would leave it. Nothing is written."""
    kind = stored.kind
    record = as_record(
        kind, vars(stored.record) | _checked(kind, _given(kind, body), stored.values)
    )
    if problems := [message for _, message in record.problems(lambda section, name: None)]:
        raise Invalid(f"Invalid {kind.kind.label}", "; ".join(problems))
    return record


def lock_reason(stored: Stored[Any]) -> str:
    """Why a whole record is read only, or nothing."""
    if not stored.managed or stored.kind.kind.lock is not Lock.RECORD:
        return ""
    if stored.kind is Ldap:
        return f"The LDAP configuration is {_READ_ONLY} is read only"
    model = "repositories" if stored.kind.kind.route == "repository" else stored.kind.kind.route
    return f"This record is managed by the config seed ({model}) and is read only"


def locked_fields(stored: Stored[Any]) -> frozenset[str]:
    if lock_reason(stored):
        return frozenset(stored.values)
    return stored.seeded if stored.managed else frozenset()


def _refuse_managed(stored: Stored[Any]) -> None:
    if reason := lock_reason(stored):
        raise (
            Forbidden("Failed to update LDAP", reason) if stored.kind is Ldap else Forbidden(reason)
        )


def _refuse_locked_fields(stored: Stored[Any], change: Change) -> None:
    locked = locked_fields(stored)
    if not (names := ", ".join(name for name in change.changed_fields if name in locked)):
        return
    if stored.kind.kind.section == "settings":
        reason = f"Settings are {_READ_ONLY} are read only ({names})"
        raise Forbidden("Failed to update settings", reason)
    raise Forbidden(f"Managed by the config seed and read only here: {names}")


def _refuse_taken(state: State, kind: type[Record], name: str) -> None:
    if name in state[kind]:
        raise Conflict(f"A {kind.kind.label} named '{name}' exists already")


def _refuse_rename(state: State, kind: type[Record], name: str, new_name: str) -> None:
    if kind is User or (kind is Group and name == ADMINS):
        raise Forbidden(f"The {kind.kind.label} '{name}' cannot be renamed")
    _refuse_taken(state, kind, new_name)
    if found := integrity.breaches(state, [Change(kind, name, state[kind][name], None)]):
        raise Conflict(f"'{name}' is still in use under that name", "; ".join(map(str, found)))


def _take_flags(state: State, changes: list[Change], claim: Change) -> list[Change]:
    taken = []
    for (kind, name), flags in integrity.displaced(
        state, changes, [(claim.kind, claim.name)]
    ).items():
        holder = state[kind][name]
        if lock_reason(holder):
            what = f"{', '.join(flags)} of that {kind.kind.label}"
            what = f"default {holder.values['type']} runner" if kind is Runner else what
            raise Forbidden(
                f"The {what} is managed by the config seed ('{name}') and cannot be changed here"
            )
        taken.append(edit(holder, name, flags))
    return taken


def _memberships(state: State, kind: type[Record], username: str, body: Body) -> list[Change]:
    """The changes to groups that a user's `group_ids`, or single `group_id`, asks for."""
    wanted = body.get("group_ids", [body["group_id"]] if body.get("group_id") else None)
    if kind is not User or wanted is None:
        return []
    ids = {str(each) for each in (wanted if isinstance(wanted, list) else [wanted])}
    if unknown := ids - {str(group.id) for group in state[Group].values()}:
        raise Invalid(f"No group with id {min(unknown)}")
    changes = []
    for name, group in state[Group].items():
        others = [member for member in group.values["users"] if member != username]
        if (joins := str(group.id) in ids) != (username in group.values["users"]):
            changes.append(edit(group, name, {"users": [*others, username] if joins else others}))
    return changes


def _locate(state: State, kind: type[Record], which: str | int) -> tuple[str, Stored[Any]]:
    for name, stored in state[kind].items():
        if which in (name, stored.id):
            return name, stored
    raise not_found(kind, which)


def _given(kind: type[Record], body: Body) -> Values:
    """The known fields of a body, read as leniently as scripts and HTML forms write them."""
    fields = attributes(kind)
    return {
        name: _lenient(fields[name], value)
        for name, value in body.items()
        if name in fields
        and not (fields[name].is_secret and value == MASK)
        and not (Mark.HASHED in fields[name].marks and not value)
    }


def _lenient(field: Attribute, value: Any) -> Any:
    if field.type is bool:
        return value not in (None, False, "", "0", "false")
    if value is None:
        return "" if field.default is None else field.default
    if field.type is int and isinstance(value, str):
        with suppress(ValueError):
            return int(value)
    return value


def _checked(kind: type[Record], given: Values, before: Mapping[str, Any]) -> Values:
    required = {name: before[name] for name in before if attributes(kind)[name].required}
    given = {name: value for name, value in given.items() if (name, value) not in before.items()}
    values, violations = validate(kind, required | given)
    if violations:
        raise Invalid(f"Invalid {kind.kind.label}", " ; ".join(map(str, violations)))
    return kind.normalize({name: values[name] for name in given}, before)


def _hashes(kind: type[Record], given: Values) -> dict[str, str]:
    passwords = (given.get(name) for name in hashed_fields(kind))
    usable = (each for each in passwords if isinstance(each, str) and is_storable(each))
    return {password: hash_password(password) for password in usable}
