from playforms.api.access import SettingsAdmin
from playforms.api.envelopes import Body, Json, listing
from playforms.api.routers import api_router
from playforms.errors import BadRequest
from playforms.integrations import known_hosts, ssh
from playforms.resources.kinds.ssh import Ssh
from playforms.resources.validation import text

router = api_router(tags=[Ssh.kind.title])


@router.get("/sshkey")
def public_key(call: SettingsAdmin) -> Json:
    key = ssh.public_key(call.instance.store)
    return Json({"art": ssh.fingerprint(key), "publicKey": key})


@router.put("/sshkey")
def replace_key(call: SettingsAdmin, body: Body) -> Json:
    """`key` is a private key without a passphrase."""
    if not (key := text(body, "key")):
        raise BadRequest("Missing required field: key")
    call.instance.editor.update(Ssh, "", {"private_key": key}, call.actor)
    return Json(None)


@router.get("/knownhosts")
def hosts(call: SettingsAdmin) -> Json:
    return listing(call.instance.store.get(Ssh).values["known_hosts"])


@router.post("/knownhosts", status_code=201)
def add_host(call: SettingsAdmin, body: Body) -> Json:
    """Trust the keys that `host` (`NAME` or `NAME:PORT`) shows now."""
    if not (host := text(body, "host")):
        raise BadRequest("Missing required field: host")
    count = known_hosts.add(call.instance.store, host, call.actor)
    message = f"Added {count} key(s) of {host}"
    return Json({"host": host, "added": count > 0, "message": message, "keysCount": count}, 201)


@router.delete("/knownhosts")
def remove_host(call: SettingsAdmin, name: str = "", host: str = "") -> Json:
    if not (host := name or host):
        raise BadRequest("Missing required field: name")
    count = known_hosts.remove(call.instance.store, host, call.actor)
    message = f"Removed {count} key(s) of {host}"
    return Json({"host": host, "removed": True, "message": message, "removedCount": count})
