"""The routes of every kind of admin object, derived from its declaration."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from playforms.api.access import Call, SettingsAdmin
from playforms.api.envelopes import Body, Json, listing
from playforms.api.routers import api_router
from playforms.resources.kinds import KINDS
from playforms.resources.kinds.accounts import Group, User
from playforms.resources.kinds.credential import Credential
from playforms.resources.kinds.ldap import Ldap
from playforms.resources.kinds.repository import Repository
from playforms.resources.kinds.runner import Runner
from playforms.resources.kinds.sso import SsoProvider
from playforms.resources.record import Record, Values
from playforms.resources.state import Stored
from playforms.resources.store import not_found

router = api_router()


@dataclass(frozen=True)
class Answers:
    """The bodies that say a write worked. AnsibleForms' differ from kind to kind."""

    created: Callable[[int | None], Any]
    updated: Any = None
    deleted: Any = None
    created_status: int = 200


def _messages(title: str) -> Answers:
    return Answers(
        lambda row_id: {"message": f"{title} created", "id": row_id},
        {"message": f"{title} updated"},
        {"message": f"{title} deleted"},
    )


_ANSWERS: dict[str, Answers] = {
    "awx": Answers(lambda _: "awx added", True, True, 201),
    SsoProvider.kind.route: Answers(lambda _: "oauth2 provider added", True, True, 201),
    User.kind.route: Answers(lambda row_id: row_id),
    Group.kind.route: Answers(lambda row_id: row_id),
    Repository.kind.route: Answers(lambda row_id: {"id": row_id}),
    "settings": Answers(lambda _: None),
    **{kind.kind.route: _messages(kind.kind.label.capitalize()) for kind in (Credential, Ldap)},
}


@dataclass(frozen=True)
class Routes:
    """The handlers for one kind, or for those of its records that have the `fixed` values."""

    kind: type[Record]
    route: str
    fixed: Values = field(default_factory=dict)

    @property
    def _answers(self) -> Answers:
        return _ANSWERS.get(self.route) or _messages(self.kind.kind.label.capitalize())

    def list_records(self, call: SettingsAdmin) -> Json:
        """All records, or with `?name=` (users: `?username=`) that one."""
        name = call.request.query_params.get(self.kind.kind.key)
        if name is None:
            return listing(self._present(call, call.instance.store.all(self.kind)))
        stored = call.instance.store.find(self.kind, name)
        return Json(next(iter(self._present(call, [stored] if stored else [])), None))

    def create(self, call: SettingsAdmin, body: Body) -> Json:
        stored = call.instance.editor.create(self.kind, body | self.fixed, call.actor)
        return Json(self._answers.created(stored.id), self._answers.created_status)

    def read(self, call: SettingsAdmin) -> Json:
        return Json(self._present(call, [call.instance.store.get(self.kind, self._which(call))])[0])

    def update(self, call: SettingsAdmin, body: Body) -> Json:
        """Change the fields that are sent. A secret sent as its mask is kept."""
        call.instance.editor.update(self.kind, self._which(call), body | self.fixed, call.actor)
        return Json(self._answers.updated)

    def delete(self, call: SettingsAdmin) -> Json:
        call.instance.editor.delete(self.kind, self._which(call), call.actor)
        return Json(self._answers.deleted)

    def _which(self, call: Call) -> str | int:
        given = call.request.path_params
        which: str | int = given.get("id", given.get("name", ""))
        if self.fixed and not self._covers(call.instance.store.get(self.kind, which)):
            raise not_found(self.kind, which)
        return which

    def _covers(self, stored: Stored[Any]) -> bool:
        return all(stored.values[name] == value for name, value in self.fixed.items())

    def _present(self, call: Call, rows: list[Stored[Any]]) -> list[Values]:
        records = [_on_the_wire(stored) for stored in rows if self._covers(stored)]
        if self.kind is User:
            group_ids: dict[str, list[int | None]] = {}
            for group in call.instance.store.all(Group):
                for member in group.values["users"]:
                    group_ids.setdefault(member, []).append(group.id)
            for record in records:
                ids = group_ids.get(record["username"], [])
                record |= {"group_id": next(iter(ids), None), "group_ids": ids}
        return records

    def register(self) -> None:
        path, one = f"/{self.route}", f"/{self.route}"
        handlers: list[tuple[str, str, Callable[..., Json]]] = []
        if self.kind.kind.key:
            one += "/{name}" if self.kind is Repository else "/{id:int}"
            handlers += [("GET", path, self.list_records), ("POST", path, self.create)]
            handlers += [("DELETE", one, self.delete)]
        handlers += [("GET", one, self.read), ("PUT", one, self.update)]
        for method, where, handler in handlers:
            router.add_api_route(where, handler, methods=[method], tags=[self.kind.kind.title])


def _on_the_wire(stored: Stored[Any]) -> Values:
    fields = {"id": stored.id, **stored.masked(), "managed": stored.managed}
    if stored.kind is Repository:
        fields |= {name: stored.state[name] for name in ("status", "output")}
        fields["head"] = stored.state["head"][:7]
    return {name: int(value) if type(value) is bool else value for name, value in fields.items()}


for _kind in KINDS:
    Routes(_kind, _kind.kind.route).register()
Routes(Runner, "awx", {"type": "awx"}).register()
