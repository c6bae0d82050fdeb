"""Test connection: tries what a record declares, and says what came of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from playforms.auth.directory import Directory
from playforms.db.tables import now
from playforms.errors import Invalid, PlayformsError
from playforms.instance import Instance
from playforms.integrations import syslog
from playforms.integrations.notifications.message import Message
from playforms.integrations.notifications.service import relay_of, split_addresses
from playforms.resources import audit
from playforms.resources.editor import drafted
from playforms.resources.kinds.channel import Channel
from playforms.resources.kinds.credential import Credential
from playforms.resources.kinds.database import NamedDatabase
from playforms.resources.kinds.general import General
from playforms.resources.kinds.ldap import Ldap
from playforms.resources.kinds.runner import Runner
from playforms.resources.kinds.secret_store import SecretStore
from playforms.resources.kinds.sso import SsoProvider
from playforms.resources.kinds.syslog import SyslogServer
from playforms.resources.record import MASK, Record, name_of
from playforms.resources.validation import text

Given = Mapping[str, Any]

_GREETING = Message(
    "Test from Playforms", "Notifications from Playforms arrive here.", event="test"
)


@dataclass(frozen=True)
class Result:
    message: str
    detail: Any = None


def run(
    instance: Instance, kind: type[Record], which: str | int, actor: audit.Actor, given: Given
) -> Result:
    """`given` holds the `INPUTS`; for a kind with one row, also fields to try before saving."""
    stored = instance.store.get(kind, which)
    if kind in _DESTINATION:
        secret, fields = _DESTINATION[kind]
        record = drafted(stored, given)
        is_moved = any(getattr(record, name) != stored.values[name] for name in fields)
        # Or whoever may test could have a password that they may not read sent to them.
        if is_moved and stored.values[secret] and given.get(secret, MASK) == MASK:
            raise Invalid(f"To try another server, type the password ({secret}) again")
    else:
        record = stored.record
    try:
        result = TESTS[kind](instance, record, given)
    except PlayformsError as error:
        # A test that fails is no fault of this server's.
        raise (Invalid(error.message, error.details) if error.status == 500 else error) from None
    audit.note(instance.database, actor, f"{kind.kind.route}.check", name_of(kind, stored.values))
    return result


def _credential(instance: Instance, record: Credential, given: Given) -> Result:
    login = instance.credentials.named(record.name)
    if login.is_database:
        instance.forms.sources.test_database(login)
        return Result("Database connection ok")
    if login.secret_store:
        return Result(f"Its secret was read from '{login.secret_store}'")
    raise Invalid("Only a database login, or one from a secret store, can be tested by itself")


def _database(instance: Instance, record: NamedDatabase, given: Given) -> Result:
    return _credential(instance, instance.store.get(Credential, record.credential).record, given)


def _runner(instance: Instance, record: Runner, given: Given) -> Result:
    return Result(instance.jobs.check_runner(record))


def _secret_store(instance: Instance, record: SecretStore, given: Given) -> Result:
    facts = instance.credentials.stores.open(record.name).token_facts()
    return Result("Secret store connection ok", facts)


def _provider(instance: Instance, record: SsoProvider, given: Given) -> Result:
    issuer = instance.auth.sso.provider(record).client.provider["issuer"]
    return Result("The provider answers; only a sign-in can prove the secret", {"issuer": issuer})


def _syslog(instance: Instance, record: SyslogServer, given: Given) -> Result:
    syslog.send(record, [syslog.Line(now(), "notice", "log", _GREETING.title)])
    return Result("A test line was sent")


def _channel(instance: Instance, record: Channel, given: Given) -> Result:
    recipients = split_addresses([text(given, "to")])
    _require_all(instance.notifications.send(record, recipients, _GREETING))
    return Result("A test message was sent")


def _mail(instance: Instance, record: General, given: Given) -> Result:
    from playforms.integrations.notifications import mail

    recipients = split_addresses([text(given, "to")])
    _require_all(mail.send(relay_of(record), recipients, replace(_GREETING, link=record.url)))
    return Result(f"A test mail was sent to {', '.join(recipients)}")


def _require_all(refused: list[str]) -> None:
    if refused:
        raise Invalid(f"The mail server refused {', '.join(refused)}")


def _ldap(instance: Instance, record: Ldap, given: Given) -> Result:
    directory = Directory(record, instance.credentials)
    username, password = text(given, "testuser"), text(given, "testpassword")
    with directory.open() as line:
        if not username:
            return Result("LDAP connection ok")
        if not (person := directory.find(line, username)):
            raise Invalid(f"The search for '{username}' did not find exactly one entry")
        if password and not line.bind(person.dn, password):
            raise Invalid(f"The directory refused the password of '{username}'")
    who = person.account.principal
    entry = {"dn": person.dn, "username": who.username, "email": who.email, "groups": who.groups}
    return Result(f"Found {person.dn}", entry)


TESTS: dict[type[Record], Callable[[Instance, Any, Given], Result]] = {
    Credential: _credential,
    NamedDatabase: _database,
    Runner: _runner,
    SecretStore: _secret_store,
    SsoProvider: _provider,
    SyslogServer: _syslog,
    Channel: _channel,
    General: _mail,
    Ldap: _ldap,
}
INPUTS: dict[type[Record], tuple[str, ...]] = {
    Ldap: ("testuser", "testpassword"),
    General: ("to",),
    Channel: ("to",),
}
# The secret of a single row, and the fields that decide who gets to see it.
_DESTINATION: dict[type[Record], tuple[str, tuple[str, ...]]] = {
    Ldap: ("bind_user_pw", ("server", "port", "enable_tls", "ignore_certs", "ca_bundle", "cert")),
    General: ("mail_password", ("mail_server", "mail_port", "mail_secure")),
}
