"""The menu of the admin pages. A kind that is given no place here is listed under "Other"."""

from dataclasses import dataclass

from playforms.auth.roles import Identity
from playforms.resources.kinds import BY_SECTION, KINDS
from playforms.resources.record import Record
from playforms.web.i18n import N_


@dataclass(frozen=True)
class Entry:
    title: str
    path: str
    icon: str
    option: str = "showSettings"
    # Several kinds may share a page if each has a single row.
    kinds: tuple[type[Record], ...] = ()


def _records(icon: str, *sections: str, title: str = "") -> Entry:
    kinds = tuple(BY_SECTION[section] for section in sections)
    path = "/settings/" + (title.lower() or sections[0])
    return Entry(title or kinds[0].kind.title, path, icon, kinds=kinds)


_GROUPS = {
    N_("Server"): [
        Entry(N_("Status"), "/admin/status", "heart-pulse"),
        Entry(N_("Seed"), "/admin/seed", "seedling"),
        Entry(N_("Form files"), "/admin/problems", "file-code"),
        Entry(N_("Server log"), "/admin/log", "scroll", "showLogs"),
        Entry(N_("Audit"), "/admin/audit", "clipboard-list", "showAuditLog"),
        Entry(N_("Backups"), "/admin/backups", "box-archive", "allowBackupOps"),
    ],
    N_("Connections"): [
        _records("key", "credentials"),
        _records("vault", "secret_stores"),
        _records("database", "databases"),
        _records("server", "runners"),
        _records("code-branch", "repositories"),
        _records("terminal", "ssh"),
    ],
    N_("Access"): [
        _records("user", "users"),
        _records("users", "groups"),
        _records("address-book", "ldap"),
        _records("id-badge", "sso"),
        _records("file-signature", "disclaimer"),
    ],
    N_("Messages"): [
        _records("envelope", "settings"),
        _records("bell", "notifications"),
        _records("tower-broadcast", "syslog"),
        _records("bullhorn", "announcements"),
    ],
    N_("Site"): [
        _records("palette", "name", "logo", "icon", "defaults", "links", title=N_("Appearance")),
        _records("tag", "labels"),
    ],
}
_PLACED = {kind for entries in _GROUPS.values() for entry in entries for kind in entry.kinds}
_GROUPS[N_("Other")] = [_records("gear", k.kind.section) for k in KINDS if k not in _PLACED]

ENTRIES = [entry for entries in _GROUPS.values() for entry in entries]
ENTRY_OF = {kind: entry for entry in ENTRIES for kind in entry.kinds}


def menu_for(user: Identity) -> dict[str, list[Entry]]:
    allowed = {
        group: [entry for entry in entries if user.may(entry.option)]
        for group, entries in _GROUPS.items()
    }
    return {group: entries for group, entries in allowed.items() if entries}


def address(kind: type[Record], row_id: int | None = None) -> str:
    """Of a record's page, or without one of the kind's."""
    path = ENTRY_OF[kind].path
    return f"{path}/{row_id}" if kind.kind.key and row_id else path
