"""What an approval says, and who may decide it."""

import re
from collections.abc import Callable
from html import escape
from typing import Any

import sqlalchemy as sa

from playforms.auth.roles import ADMIN, Identity, role_name
from playforms.forms.definition import Approval
from playforms.forms.placeholders.template import Placeholder
from playforms.forms.placeholders.values import UNDEFINED, Value, as_text
from playforms.jobs.tables import jobs

# Stands among the roles; no role can have this name.
_LAUNCHER_TOO = "\t"
# Run it with the user's `owner` as `viewer`.
IS_OWN = jobs.c.owner == sa.bindparam("viewer")


def filled(approval: Approval | None, masked_extravars: dict[str, Any]) -> dict[str, Any] | None:
    """The title is text. The message is HTML, so its values are escaped."""
    if approval is None:
        return None
    scope = {name: Value(data) for name, data in masked_extravars.items()}

    def fill(written: str, quoted: Callable[[str], str]) -> str:
        def value(found: re.Match[str]) -> str:
            data = Placeholder(found[1], 0).read(scope).data
            return found[0] if data in (UNDEFINED, None) else quoted(as_text(data))

        return re.sub(r"\$\(([^)]+)\)", value, written)

    texts = {"title": fill(approval.title, str), "message": fill(approval.message, escape)}
    return approval.model_dump(by_alias=True, exclude_defaults=True) | texts


def approvers(approval: dict[str, Any]) -> str:
    """Each between line breaks, so that SQL can look for one."""
    launcher = [_LAUNCHER_TOO] if approval.get("allowSelf") else []
    return "\n".join(["", *map(role_name, approval.get("roles", ())), *launcher, ""])


def has_role(user: Identity, listed: str | None) -> bool:
    return user.is_admin or any(f"\n{role}\n" in (listed or "") for role in user.roles)


def may_approve(user: Identity, listed: str | None, owner: str) -> bool:
    is_free = user.is_admin or owner != user.owner or f"\n{_LAUNCHER_TOO}\n" in (listed or "")
    return is_free and has_role(user, listed)


def waiting_for(roles: tuple[str, ...], *, may_approve: bool) -> sa.ColumnElement[bool]:
    """As `has_role`, or as `may_approve`."""
    # A range, so that ordering by status holds PostgreSQL to the index of statuses.
    condition: sa.ColumnElement[bool] = jobs.c.status.between("approve", "approve")
    if ADMIN in roles:
        return condition
    condition &= sa.or_(*(_lists(role) for role in roles))
    is_free = ~IS_OWN | _lists(_LAUNCHER_TOO)
    return condition & is_free if may_approve else condition


def _lists(role: str) -> sa.ColumnElement[bool]:
    # Not LIKE, which ignores case on SQLite.
    return sa.func.replace(jobs.c.approvers, f"\n{role}\n", "") != jobs.c.approvers
