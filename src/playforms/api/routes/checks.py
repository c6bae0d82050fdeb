"""Test connection, for each kind of record that has one."""

from playforms.api.access import SettingsAdmin
from playforms.api.envelopes import Body, Id, Json, listing
from playforms.api.routers import api_router
from playforms.resources.kinds.credential import Credential
from playforms.resources.kinds.general import General
from playforms.resources.kinds.ldap import Ldap
from playforms.resources.kinds.runner import Runner
from playforms.resources.kinds.secret_store import SecretStore
from playforms.resources.record import Record
from playforms.status import connections

router = api_router()


@router.get("/credential/testdb/{id}", tags=[Credential.kind.title])
def test_database(call: SettingsAdmin, id: Id) -> Json:
    return Json({"message": connections.run(call.instance, Credential, id, call.actor, {}).message})


@router.post("/awx/{id}/check", tags=[Runner.kind.title])
def check_awx(call: SettingsAdmin, id: Id) -> Json:
    return Json({"result": connections.run(call.instance, Runner, id, call.actor, {}).message})


@router.post("/ldap/check", tags=[Ldap.kind.title])
def check_ldap(call: SettingsAdmin, body: Body) -> Json:
    """Tries the fields sent over the stored ones. With `testuser`, answers that user's entry."""
    result = connections.run(call.instance, Ldap, "", call.actor, body)
    return Json(result.detail or {"message": result.message})


@router.post("/settings/mailcheck", tags=[General.kind.title])
def check_mail(call: SettingsAdmin, body: Body) -> Json:
    """Sends a mail to `to`, with the fields sent over the stored ones."""
    return Json({"message": connections.run(call.instance, General, "", call.actor, body).message})


@router.get("/secretstore/{id}/mounts", tags=[SecretStore.kind.title])
def mounts(call: SettingsAdmin, id: Id) -> Json:
    """The KV engines that the store's token can see."""
    return listing(call.instance.credentials.stores.open(id).mounts())


def _register(kind: type[Record]) -> None:
    @router.post(f"/{kind.kind.route}/{{id}}/check", tags=[kind.kind.title])
    def check(call: SettingsAdmin, id: Id, body: Body) -> Json:
        """Try the connection. A mail channel needs `to`."""
        result = connections.run(call.instance, kind, id, call.actor, body)
        return Json({"message": result.message, "result": result.message, "detail": result.detail})


for _kind in connections.TESTS:
    if _kind.kind.key:
        _register(_kind)
