"""Accounts, credentials and connections. What the target holds already wins."""

from collections import defaultdict
from collections.abc import Iterator

import sqlalchemy as sa

from playforms.errors import Invalid, PlayformsError
from playforms.resources import integrity
from playforms.resources.editor import checked
from playforms.resources.kinds.accounts import Group, User
from playforms.resources.kinds.credential import Credential
from playforms.resources.kinds.general import General
from playforms.resources.kinds.ldap import Ldap
from playforms.resources.kinds.repository import Repository
from playforms.resources.kinds.runner import Runner
from playforms.resources.kinds.sso import SsoProvider
from playforms.resources.record import Mark, Record, attributes, caption, defaults, name_of
from playforms.resources.state import Change, State, edit
from playforms.resources.store import LazyState, Store
from playforms.transfer.importing.report import Report
from playforms.transfer.importing.source import Row, Source, decrypted

Found = list[tuple[type[Record], Row]]

# In an order in which each refers only to those before it.
TABLES: dict[str, type[Record]] = {
    "users": User,
    "groups": Group,
    "credentials": Credential,
    "awx": Runner,
    "oauth2_providers": SsoProvider,
    "azuread": SsoProvider,
    "oidc": SsoProvider,
    "ldap": Ldap,
    "settings": General,
    "repositories": Repository,
}
_ADVANCED_LDAP = (
    "groups_search_base",
    "group_class",
    "group_member_attribute",
    "group_member_user_attribute",
)
# The flag that one record may hold, and among which.
_ONE_OF: dict[type[Record], tuple[str, str]] = {
    Runner: ("is_default", "type"),
    SsoProvider: ("enable", "provider"),
}


def read(source: Source, secret: str, report: Report) -> Found:
    """With their secrets in clear. Refuses a wrong key."""
    found = [(TABLES[table], row) for table in TABLES for row in _in_our_terms(source, table)]
    opened, unreadable = 0, []
    for kind, row in found:
        for field in attributes(kind).values():
            if Mark.SECRET in field.marks and row.get(field.name):
                row[field.name] = decrypted(str(row[field.name]), secret)
                opened += row[field.name] is not None
                if row[field.name] is None:
                    unreadable.append(
                        f"{field.name} of {caption(kind, row.get(kind.kind.key, ''))}"
                    )
        if row.get("forms_yaml"):
            report.to_do.append(
                "The config is in their settings.forms_yaml: save it as config.yaml"
            )
    if len(unreadable) >= max(opened, 1):
        cause = "is not the key of this database" if secret else "is not set"
        raise Invalid(f"ANSIBLEFORMS_ENCRYPTION_SECRET {cause}", "give it their ENCRYPTION_SECRET")
    report.left_behind += [f"The {each}: it was written with another key" for each in unreadable]
    return found


def write(connection: sa.Connection, store: Store, found: Found, report: Report) -> None:
    for kind in dict.fromkeys(TABLES.values()):
        state, changes = LazyState(store, connection), dict[str, Change]()
        for row in (row for its_kind, row in found if its_kind is kind):
            try:
                change = _change(state, kind, row, list(changes.values()))
                changes[change.name] = change
            except PlayformsError as error:
                report.left_behind.append(
                    f"The {caption(kind, row.get(kind.kind.key, ''))}: {error}"
                )
        for breach in integrity.breaches(state, list(changes.values())):
            if changes.pop(breach.name, None):
                report.left_behind.append(f"The {caption(kind, breach.name)}: {breach.message}")
        hashes = {each: each for change in changes.values() for each in change.new_passwords}
        store.write(connection, list(changes.values()), hashes)
        report.counts[kind.kind.section] += len(changes)


def _change(state: State, kind: type[Record], row: Row, earlier: list[Change]) -> Change:
    given = checked(kind, {key: each for key, each in row.items() if each is not None})
    name = name_of(kind, defaults(kind) | given)
    if kind is Group:
        given["users"] = [user for user in given["users"] if user in state[User]]
    if kind in _ONE_OF:
        flag, among = _ONE_OF[kind]
        others = [each.values for each in state[kind].values()] + [c.values for c in earlier]
        if any(each and each[flag] and each[among] == given[among] for each in others):
            given[flag] = False
    if (present := state[kind].get(name)) is None or present.id is None:
        return Change(kind, name, present, defaults(kind) | given)
    if kind is Group and "users" not in present.seeded:
        return edit(present, name, {"users": sorted({*present.values["users"], *given["users"]})})
    if kind is General:
        return edit(present, name, {k: v for k, v in given.items() if k not in present.seeded})
    raise Invalid("the one that is here already stays")


def _in_our_terms(source: Source, table: str) -> Iterator[Row]:
    members = _members(source) if table == "groups" else {}
    for row in source.all(table):
        if table == "groups":
            yield row | {"users": sorted(members.get(row["id"], []))}
        elif table == "credentials":
            yield row | {"is_database": bool(row.get("is_database", True))}
        elif table == "awx" and row.get("uri"):
            yield {"name": "awx", "is_default": True} | row | {"type": "awx"}
        elif table in ("azuread", "oidc"):  # 5.x has a table of one row for each
            if row.get("client_id") and not source.all("oauth2_providers"):
                yield row | {
                    "name": table,
                    "provider": table,
                    "client_secret": row.get("secret_id"),
                }
        elif table == "ldap":
            is_simple = not row.get("is_advanced", True)
            yield {
                key: each for key, each in row.items() if not (is_simple and key in _ADVANCED_LDAP)
            }
        elif table != "awx":
            yield row


def _members(source: Source) -> dict[int, list[str]]:
    users, members = source.all("users"), defaultdict[int, list[str]](list)
    names = {user["id"]: user["username"] for user in users}
    pairs = {(user.get("group_id"), user["id"]) for user in users}
    pairs |= {(row.get("group_id"), row.get("user_id")) for row in source.all("user_groups")}
    for group, user in pairs:
        if group and user in names:
            members[group].append(names[user])
    return members
