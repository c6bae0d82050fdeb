"""What makes a kind's page shorter and clearer. A kind needs none of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from playforms.resources.record import Record


@dataclass(frozen=True)
class Hints:
    # Fields that the list shows, between the name and the description.
    columns: str = ""
    # The field that says what type a record is.
    switch: str = ""
    # Fields, and the only types that use them.
    only_for: Mapping[str, str] = field(default_factory=dict)
    # Fields that follow from others.
    derived: str = ""
    # What a new record starts with, where that is not the default.
    start: Mapping[str, str] = field(default_factory=dict)

    def types_using(self, name: str) -> str:
        return next((types for names, types in self.only_for.items() if name in names.split()), "")


_HTTP = "api cyberark rte awx aap ascender semaphore rundeck jenkins vault"
_HINTS = {
    "credentials": Hints(
        "credential_type user host",
        "credential_type",
        {
            "db_type db_name": "database",
            "host port": "userpass ssh git database smtp ldap",
            "secure": "database smtp ldap",
            "url": _HTTP,
            "ignore_certs ca_bundle": f"database smtp ldap git oidc {_HTTP}",
            "client_cert": _HTTP,
            "client_key key_passphrase": f"ssh git {_HTTP}",
            "tenant_id": "entraid",
            "issuer": "oidc",
            "redirect_uri": "oidc entraid",
        },
        derived="is_database",
        start={"credential_type": "userpass"},
    ),
    "secret_stores": Hints("type url", start={"type": "vault"}),
    "databases": Hints("credential"),
    "runners": Hints(
        "type uri is_default enabled",
        "type",
        {
            "uri credential token use_credentials username password ignore_certs ca_bundle": (
                "awx semaphore rundeck jenkins"
            ),
            "flavour": "awx",
            "rte_max_jobs": "rte",
        },
        start={"type": "awx"},
    ),
    "repositories": Hints("uri branch"),
    "users": Hints("type email blocked", "type", {"email password": "local"}),
    "groups": Hints("users"),
    "sso": Hints("provider enable", start={"provider": "oidc"}),
    "disclaimer": Hints("title enabled"),
    "notifications": Hints(
        "type enabled",
        "type",
        {
            "is_active server port secure from_address": "mail",
            "credential": "mail webhook",
            "webhook_url": "slack teams",
            "chat_id api_url token_credential": "telegram",
            "url method headers payload": "webhook",
        },
    ),
    "syslog": Hints(
        "host protocol receives enabled",
        "protocol",
        {"host port": "udp4 udp6 tcp4 tcp6 tls4 tls6", "path": "unix unix-connect"},
    ),
    "announcements": Hints("level start_at end_at enabled"),
    "labels": Hints("color position enabled"),
}


def hints_for(kind: type[Record]) -> Hints:
    return _HINTS.get(kind.kind.section, Hints())
