"""Finds where a message goes and sends it once. Retrying is the caller's job."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from playforms.db.tables import UtcTime, id_column, iso, metadata, now
from playforms.errors import Invalid, PlayformsError, Unavailable
from playforms.integrations import http
from playforms.integrations.credentials import Credentials
from playforms.integrations.http import tls_of
from playforms.integrations.notifications import bodies
from playforms.integrations.notifications.message import Message
from playforms.resources.kinds.channel import Channel
from playforms.resources.kinds.general import General
from playforms.resources.store import Store
from playforms.resources.unsupported import require_supported

if TYPE_CHECKING:
    from playforms.integrations.notifications.mail import Relay

log = logging.getLogger(__name__)

_TIMEOUT_SECONDS = 10
_TELEGRAM = "https://api.telegram.org"
_FAILURE_SHOWN_FOR = timedelta(days=7)

# The last failure of each target, until a message reaches it.
failures = sa.Table(
    "notification_failures",
    metadata,
    id_column(),
    sa.Column("failed_at", UtcTime),
    *(sa.Column(name, sa.Text) for name in ("target", "reason")),
    sa.Column("job_id", sa.BigInteger),
    info={"transient": True},
)


@dataclass(frozen=True)
class Target:
    """A channel by name. Without one: the active mail channel, else the mail settings."""

    channel: str = ""
    recipients: tuple[str, ...] = ()

    def __str__(self) -> str:
        to = f" to {', '.join(self.recipients)}" if self.recipients else ""
        return f"{self.channel or 'mail'}{to}"


class Notifications:
    def __init__(self, store: Store, credentials: Credentials) -> None:
        self._store, self._credentials = store, credentials

    def targets(self, recipients: Iterable[str], channels: Iterable[str]) -> list[Target]:
        """Recipients get their mail through the mail channels named, or else the usual way."""
        addresses = split_addresses(recipients)
        found, is_mail_named = [], False
        for name in dict.fromkeys(channels):
            stored = self._store.find(Channel, name)
            is_mail = stored is not None and stored.values["type"] == "mail"
            is_mail_named |= is_mail
            if not stored or stored.values["enabled"]:
                found.append(Target(name, addresses if is_mail else ()))
        return [Target("", addresses), *found] if addresses and not is_mail_named else found

    def deliver(self, target: Target, message: Message) -> None:
        """Raises `Unavailable` where a later try may work, and another error where none will."""
        general = self._store.get(General).record
        if general.url and message.job_id is not None:
            message = replace(message, link=f"{general.url.rstrip('/')}/jobs/{message.job_id}")
        if refused := self.send(self._channel(target), target.recipients, message):
            # The others have it, so trying again would send it to them twice.
            self.record_failure(target, message, f"Refused: {', '.join(refused)}")
            return
        with self._store.database.write() as connection:
            connection.execute(failures.delete().where(failures.c.target == str(target)))

    def send(
        self, channel: Channel | None, recipients: tuple[str, ...], message: Message
    ) -> list[str]:
        """With no channel, by the mail settings. Returns the recipients that were refused."""
        from playforms.integrations.notifications import mail

        if channel is None:
            return mail.send(relay_of(self._store.get(General).record), recipients, message)
        require_supported(channel, self._store.record_in)
        if channel.type == "mail":
            return mail.send(self._relay(channel), recipients, message)
        self._post(channel, message)
        return []

    def record_failure(self, target: Target, message: Message, reason: str) -> None:
        log.error("A notification of job %s did not reach %s: %s", message.job_id, target, reason)
        outdated = (failures.c.target == str(target)) | (failures.c.failed_at < _shown_since())
        row = {"target": str(target), "reason": reason, "job_id": message.job_id}
        with self._store.database.write() as connection:
            connection.execute(failures.delete().where(outdated))
            connection.execute(failures.insert().values(failed_at=now(), **row))

    def recent_failures(self) -> list[dict[str, Any]]:
        recent = failures.select().where(failures.c.failed_at >= _shown_since())
        with self._store.database.read() as connection:
            return [
                {"target": r.target, "reason": r.reason, "job": r.job_id, "at": iso(r.failed_at)}
                for r in connection.execute(recent.order_by(failures.c.id.desc()))
            ]

    def _channel(self, target: Target) -> Channel | None:
        if target.channel:
            channel = self._store.get(Channel, target.channel).record
        else:
            mails = [each for each in self._store.all(Channel) if each.values["type"] == "mail"]
            if not (active := next((each for each in mails if each.values["is_active"]), None)):
                return None
            channel = active.record
        if not channel.enabled:
            raise Invalid(f"The notification channel '{channel.name}' is disabled")
        return channel

    def _relay(self, channel: Channel) -> "Relay":
        from playforms.integrations.notifications.mail import Relay

        if channel.credential:
            login = self._credentials.named(channel.credential)
            where, tls = (login.host, login.port, login.secure), tls_of(login)
            relay = Relay(*where, channel.from_address, login.user, login.password, tls)
        else:
            relay = Relay(channel.server, channel.port, channel.secure, channel.from_address)
        return replace(relay, tls=_checked_as(channel, relay.tls))

    def _post(self, channel: Channel, message: Message) -> None:
        login = self._credentials.named(channel.credential) if channel.credential else None
        token = channel.token_credential
        token = token and self._credentials.named(token).password.strip()
        method, url, options = "POST", channel.webhook_url.strip(), dict[str, Any]()
        if channel.type == "slack":
            body = bodies.slack(message)
        elif channel.type == "teams":
            body = bodies.teams(message)
        elif channel.type == "telegram":
            url = token and f"{(channel.api_url or _TELEGRAM).rstrip('/')}/bot{token}/sendMessage"
            body = bodies.telegram(message, channel.chat_id)
        else:
            method, url = channel.method, channel.url or url
            body = bodies.webhook(message, channel.payload)
            options["headers"] = bodies.headers(channel.headers)
            if login and login.user:
                options["auth"] = (login.user, login.password)
            elif bearer := token or (login and login.password):
                options["headers"]["Authorization"] = f"Bearer {bearer}"
        subject = f"The {channel.type} channel '{channel.name}'"
        if not url:
            raise Invalid(f"{subject} has no address or token")
        tls = _checked_as(channel, tls_of(login) if login else http.DEFAULT_TLS)
        answer = http.request(method, url, tls=tls, timeout=_TIMEOUT_SECONDS, json=body, **options)
        if not answer.is_success:
            # Not the answer's text: it may echo the address, which is the secret.
            may_pass = answer.status_code in (408, 429) or answer.is_server_error
            failure = Unavailable if may_pass else PlayformsError
            raise failure(f"{subject} answered {answer.status_code}")


def split_addresses(recipients: Iterable[str]) -> tuple[str, ...]:
    """One entry may list several addresses; a quoted name may hold a comma."""
    found = (part for each in recipients for part in re.findall(r'(?:"[^"]*"|[^,;"])+', each))
    return tuple(dict.fromkeys(filter(None, map(str.strip, found))))


def relay_of(general: General) -> "Relay":
    from playforms.integrations.notifications.mail import Relay

    where = (general.mail_server, general.mail_port, general.mail_secure)
    return Relay(*where, general.mail_from, general.mail_username, general.mail_password)


def _checked_as(channel: Channel, tls: http.Tls) -> http.Tls:
    return tls if channel.verify_tls else replace(tls, ignore_certs=True)


def _shown_since() -> datetime:
    return now() - _FAILURE_SHOWN_FOR
