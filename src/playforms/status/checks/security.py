"""Checks of sign-in, secrets and notifications."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from playforms.auth.providers import Entra
from playforms.db.keys import KeySettings
from playforms.errors import PlayformsError
from playforms.instance import Instance
from playforms.resources.kinds import KINDS
from playforms.resources.kinds.ldap import Ldap
from playforms.resources.kinds.secret_store import SecretStore
from playforms.resources.record import caption, name_of
from playforms.resources.state import UNREADABLE
from playforms.status.row import Check, Row

if TYPE_CHECKING:
    from prometheus_client import Metric

_EXPIRY_WARNING_SECONDS = 7 * 86400


def secret_stores(instance: Instance) -> Row:
    # The others are named under "Not supported".
    stores = (each.values for each in instance.store.all(SecretStore))
    if not (names := [each["name"] for each in stores if each["type"] == "vault"]):
        return Row("ok", "none configured")

    def probe(name: str) -> Row:
        try:
            seconds = instance.credentials.stores.open(name).token_facts()["ttl"]
        except PlayformsError as error:
            return Row("error", str(error))
        if seconds and seconds < _EXPIRY_WARNING_SECONDS:
            return Row("warning", f"Its token expires in {seconds // 3600} h")
        return Row("ok", "")

    with ThreadPoolExecutor() as pool:
        rows = dict(zip(names, pool.map(probe, names), strict=True))
    down = sum(row.status == "error" for row in rows.values())
    detail = {name: row.value for name, row in rows.items() if row.value} or None
    value = f"{len(names) - down}/{len(names)} reachable"
    return Row("error" if down else "warning" if detail else "ok", value, detail)


def secrets(instance: Instance) -> Row:
    unreadable = [
        caption(kind, name_of(kind, stored.values))
        for kind in KINDS
        for stored in instance.store.all(kind)
        if UNREADABLE in stored.values.values()
    ]
    if unreadable:
        return Row("error", f"{len(unreadable)} cannot be decrypted", {"records": unreadable})
    if KeySettings.load().encryption_secret_previous:
        note = "Remove ENCRYPTION_SECRET_PREVIOUS once no process runs with the old key"
        return Row("warning", "the previous key is still set", {"note": note})
    return Row("ok", "all readable")


def ldap(instance: Instance) -> Row:
    if not (directory := instance.auth.passwords.directory()):
        return Row("ok", "not enabled")
    with directory.open() as line:
        doubt = line.doubt
    return Row("warning", f"connected, {doubt}") if doubt else Row("ok", "connected")


def sign_in(instance: Instance) -> Row:
    auth, notes = instance.auth, []
    if auth.settings.reinit_admin:
        notes.append("REINIT_ADMIN resets the admin's password at every boot")
    providers = auth.sso.enabled().values()
    for record in providers:
        if isinstance(provider := auth.sso.provider(record), Entra) and provider.takes_any_tenant:
            notes.append(
                f"'{record.name}' has no tenant_id: users of any tenant can sign in, and roles"
                " can name its groups by object id only"
            )
    ways = ["local", *["LDAP"] * instance.store.get(Ldap).values["enable"]]
    value = ", ".join([*ways, *(record.name for record in providers)])
    return Row("warning", value, {"problems": notes}) if notes else Row("ok", value)


def notifications(instance: Instance) -> Row:
    if failures := instance.notifications.recent_failures():
        return Row("warning", f"{len(failures)} not delivered", {"failures": failures})
    return Row("ok", "no failed delivery")


def metrics(instance: Instance) -> Iterator["Metric"]:
    from prometheus_client.core import CounterMetricFamily

    throttle = instance.auth.throttle
    yield CounterMetricFamily("af_login_failures", "Wrong passwords.", throttle.failure_count)
    yield CounterMetricFamily("af_login_lockouts", "Locks begun.", throttle.lockout_count)


CHECKS = [
    Check(95, "secretStores", "Secret stores", secret_stores),
    Check(115, "secrets", "Stored secrets", secrets),
    Check(120, "ldap", "LDAP", ldap),
    Check(125, "signIn", "Sign-in", sign_in),
    Check(130, "notifications", "Notifications", notifications),
]
