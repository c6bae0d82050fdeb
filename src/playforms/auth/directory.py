"""LDAP and Active Directory: who a name is, which groups it has, and whether a password is its."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from playforms.auth.accounts import Account
from playforms.auth.roles import Principal, filtered_groups
from playforms.errors import Unavailable
from playforms.integrations.credentials import Credentials
from playforms.integrations.http import Tls, tls_of
from playforms.resources.kinds.ldap import Ldap

if TYPE_CHECKING:
    from playforms.integrations.ldap import Entry, Line

# What stays the same when an entry is renamed or moved, in OpenLDAP and in Active Directory.
_IDS = ("entryUUID", "objectGUID")
_AD_FLAGS, _AD_DISABLED = "userAccountControl", 2
_LEADING_CN = re.compile(rb"\s*cn\s*=\s*((?:\\.|[^,+\\])*)", re.IGNORECASE | re.DOTALL)
_ESCAPE = re.compile(rb"\\(?:([0-9a-fA-F]{2})|(.))", re.DOTALL)


@dataclass(frozen=True)
class Person:
    dn: str
    account: Account


class Directory:
    def __init__(self, config: Ldap, credentials: Credentials) -> None:
        self._config, self._credentials = config, credentials

    def authenticate(self, username: str, password: str) -> Person | None:
        with self.open() as line:
            person = self.find(line, username)
            return person if person and line.bind(person.dn, password) else None

    @contextmanager
    def open(self) -> Iterator["Line"]:
        """A connection, signed in as the account that searches."""
        from playforms.integrations.ldap import connect

        config = self._config
        trusted = f"{config.ca_bundle}\n{config.cert}".strip()
        hosts, port, secure = config.server, config.port, config.enable_tls
        user, password = config.bind_user_dn, config.bind_user_pw
        tls = Tls(config.ignore_certs, trusted)
        if config.credential:
            login = self._credentials.named(config.credential)
            user, password, own = login.user, login.password, tls_of(login, config)
            tls = replace(own, ca_bundle=login.ca_bundle or trusted)
            if login.host:
                hosts, port, secure = login.host, login.port or port, login.secure or secure
        with connect(hosts, port, secure, tls) as line:
            if user and not line.bind(user, password):
                raise Unavailable("The directory refused the account that searches it")
            yield line

    def find(self, line: "Line", username: str) -> Person | None:
        config = self._config
        named = (config.username_attribute, config.mail_attribute, config.groups_attribute)
        wanted = (*named, config.group_member_user_attribute, _AD_FLAGS, *_IDS)
        hits = line.search(config.search_base, {config.username_attribute: username}, wanted)
        if len(hits) != 1 or not (name := hits[0].first(config.username_attribute)):
            return None
        entry = hits[0]
        if (flags := entry.first(_AD_FLAGS)).isdecimal() and int(flags) & _AD_DISABLED:
            return None
        names = filter(None, map(common_name, self._group_dns(line, entry)))
        groups = filtered_groups("ldap", names, config.groupfilter)
        principal = Principal(name, "ldap", groups, entry.first(config.mail_attribute))
        stamp = b"".join(value for key in _IDS for value in entry.raw(key)).hex()
        return Person(entry.dn, Account(principal, stamp))

    def _group_dns(self, line: "Line", entry: "Entry") -> list[str]:
        config = self._config
        found = entry.texts(config.groups_attribute)
        member = entry.first(config.group_member_user_attribute or "dn")
        if config.groups_search_base and config.group_class and member:
            match = {
                "objectClass": config.group_class,
                config.group_member_attribute or "member": member,
            }
            found += [group.dn for group in line.search(config.groups_search_base, match, ())]
        return found


def common_name(dn: str) -> str:
    """The value of a leading `CN=`, without its escapes."""
    if not (found := _LEADING_CN.match(dn.encode())):
        return ""
    plain = _ESCAPE.sub(lambda m: bytes.fromhex(m[1].decode()) if m[1] else m[2], found[1])
    return plain.decode(errors="replace")
