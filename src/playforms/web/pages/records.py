"""The pages of every kind of admin object, derived from its declaration."""

import re
from typing import Any, Literal

from fastapi import Response

from playforms.api.access import Call, SettingsAdmin
from playforms.api.routers import page_router
from playforms.errors import Invalid, NotFound
from playforms.integrations import known_hosts, ssh
from playforms.integrations.repositories import Sync
from playforms.resources.editor import lock_reason
from playforms.resources.kinds import BY_SECTION
from playforms.resources.kinds.accounts import Group, User
from playforms.resources.kinds.repository import Repository
from playforms.resources.kinds.ssh import Ssh
from playforms.resources.record import Record, defaults
from playforms.resources.state import Stored
from playforms.status import connections
from playforms.web.admin import menu
from playforms.web.admin.controls import controls, edit_from, label
from playforms.web.admin.hints import hints_for
from playforms.web.posts import Posted, attempt, word
from playforms.web.render import page, redirect, translator

router = page_router("/settings")

_ROWS_PER_PAGE = 100
_POINTER = re.compile(r"(?:^|(?<= ; ))/(\w+)\S*")


@router.get("/{name}")
def listing(call: SettingsAdmin, name: str, q: str = "", start: int = 0) -> Response:
    entry = next((each for each in menu.ENTRIES if each.path == f"/settings/{name}"), None)
    if entry is None:
        raise NotFound("Not Found")
    store, kind = call.instance.store, entry.kinds[0]
    if not kind.kind.key:
        editors = [_editor(call, store.get(each)) for each in entry.kinds]
        return page(call, "records/single.html", entry=entry, editors=editors)
    columns = [kind.kind.key, *hints_for(kind).columns.split()]
    columns += ["description"] if "description" in defaults(kind) else []
    rows = [
        row
        for row in store.all(kind)
        if q.strip().casefold() in " ".join(str(row.values[c]) for c in columns).casefold()
    ]
    rows.sort(key=lambda row: str(row.values[kind.kind.key]).casefold())
    paging = {"start": max(start, 0), "size": _ROWS_PER_PAGE, "total": len(rows)}
    shown = rows[paging["start"] :][:_ROWS_PER_PAGE]
    values: dict[str, Any] = {"columns": columns, "rows": shown, "paging": paging, "query": q}
    return page(call, "records/list.html", entry=entry, kind=kind, **values)


@router.get("/{section}/new")
@router.get("/{section}/{id:int}")
def record(call: SettingsAdmin, section: str) -> Response:
    stored = _addressed(call, section)
    entry = menu.ENTRY_OF[stored.kind]
    if not stored.kind.kind.key:
        return redirect(call, entry.path)
    return page(call, "records/record.html", entry=entry, editor=_editor(call, stored))


@router.post("/{section}")
@router.post("/{section}/{id:int}")
def save(call: SettingsAdmin, section: str, form: Posted) -> Response:
    stored, editor, _ = _addressed(call, section), call.instance.editor, translator(call)
    kind = stored.kind

    def write() -> Response:
        body = edit_from(stored, form)
        if kind is User:
            body["group_ids"] = list(map(str, form.getlist("group_ids")))
        try:
            if kind.kind.key and not stored.id:
                editor.create(kind, body, call.actor)
            else:
                editor.update(kind, stored.id or "", body, call.actor)
        except Invalid as error:
            reasons = _POINTER.sub(lambda m: _(label(m[1])), str(error.details or error.message))
            raise Invalid(reasons) from None
        return redirect(call, f"{menu.address(kind)}?done=saved")

    return attempt(call, write)


@router.delete("/{section}/{id:int}")
def delete(call: SettingsAdmin, section: str, id: int) -> Response:
    kind = _addressed(call, section).kind

    def remove() -> Response:
        call.instance.editor.delete(kind, id, call.actor)
        return redirect(call, f"{menu.address(kind)}?done=deleted")

    return attempt(call, remove)


@router.post("/{section}/test")
@router.post("/{section}/{id:int}/test")
def test_connection(call: SettingsAdmin, section: str, form: Posted) -> Response:
    stored = _addressed(call, section)
    if stored.kind not in connections.TESTS:
        raise NotFound("Not Found")
    given = {name: word(form, name) for name in connections.INPUTS.get(stored.kind, ())}

    def run() -> Response:
        which = (stored.kind.kind.key and stored.id) or ""
        result = connections.run(call.instance, stored.kind, which, call.actor, given)
        text = translator(call)(result.message)
        return page(call, "outcome.html", text=text, level="success", detail=result.detail)

    return attempt(call, run)


@router.post("/repositories/{id:int}/git/{action}")
def sync(call: SettingsAdmin, id: int, action: Literal["pull", "reset"]) -> Response:
    name = call.instance.store.get(Repository, id).values["name"]
    call.instance.repositories.sync(name, Sync.RESET if action == "reset" else Sync.PULL)
    return page(call, "records/clone.html", stored=call.instance.store.get(Repository, id))


@router.post("/ssh/hosts")
def trust_host(call: SettingsAdmin, form: Posted) -> Response:
    def add() -> Response:
        known_hosts.add(call.instance.store, word(form, "host").strip(), call.actor)
        return redirect(call, f"{menu.address(Ssh)}?done=saved")

    return attempt(call, add)


def _addressed(call: Call, section: str) -> Stored[Any]:
    """The record that the path names, or a blank one."""
    kind: type[Record] | None = BY_SECTION.get(section)
    if kind is None:
        raise NotFound("Not Found")
    row_id = call.request.path_params.get("id")
    if row_id is None and kind.kind.key:
        return Stored(kind, None, defaults(kind) | dict(hints_for(kind).start))
    return call.instance.store.get(kind, (kind.kind.key and row_id) or "")


def _editor(call: Call, stored: Stored[Any]) -> dict[str, Any]:
    store, kind = call.instance.store, stored.kind
    is_saved = stored.id or not kind.kind.key
    row = f"/{stored.id}" if kind.kind.key and stored.id else ""
    public_key = ssh.public_key(store) if kind is Ssh else ""
    return {
        "kind": kind,
        "stored": stored,
        "action": f"/settings/{kind.kind.section}{row}",
        # Asking for the public key may have made the private one.
        "controls": controls(store, store.get(Ssh) if public_key else stored),
        "switch": hints_for(kind).switch,
        "is_read_only": bool(lock_reason(stored)),
        "can_test": is_saved and kind in connections.TESTS,
        "test_inputs": connections.INPUTS.get(kind, ()),
        "groups": store.all(Group) if kind is User else [],
        "public_key": public_key,
    }
