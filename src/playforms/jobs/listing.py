"""Lists of jobs. Each query follows an index, whatever the number of jobs."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from playforms.auth.roles import Identity
from playforms.jobs import approvals, rights
from playforms.jobs.tables import jobs

_PLAIN = ("id", "form", "target", "status", "user", "user_type", "job_type", "parent_id")
_NAMED = ("form", "user", "user_type", "runner")
_TIME = {
    "sqlite": "replace(substr(\"{}\", 1, 23), ' ', 'T') || 'Z'",
    "postgresql": """to_char("{}", 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')""",
}


@dataclass(frozen=True)
class JobFilter:
    # One, or several between commas.
    status: str = ""
    form: str = ""
    user: str = ""
    user_type: str = ""
    runner: str = ""
    # Only jobs with a lower id: the next page.
    before: int | None = None
    steps: bool = True
    to_approve: bool = False


def newest(
    connection: sa.Connection, user: Identity, count: int, wanted: JobFilter
) -> tuple[int, bytes]:
    """How many there are, and their JSON."""
    given = {name: value for name in (*_NAMED, "before") if (value := getattr(wanted, name))}
    viewer = user.roles, rights.sees_all(user)
    shape = JobFilter(wanted.status, steps=wanted.steps, to_approve=wanted.to_approve)
    query = _query(connection.dialect.name, *viewer, count, shape, tuple(given))
    found, records = connection.execute(query, given | {"viewer": user.owner}).one()
    return found, (records or "[]").encode()


# Building it takes longer than running it, so users with the same roles share it.
@lru_cache(maxsize=256)
def _query(
    dialect: str,
    roles: tuple[str, ...],
    sees_all: bool,
    count: int,
    wanted: JobFilter,
    given: tuple[str, ...],
) -> sa.Select[Any, Any]:
    times = (
        sa.literal_column(_TIME[dialect].format(n), sa.Text).label(n) for n in ("start", "end")
    )
    query = sa.select(*jobs.c[_PLAIN], *times, sa.cast(jobs.c.approval, sa.Text).label("approval"))
    query = query.filter_by(**{name: sa.bindparam(name) for name in _NAMED if name in given})
    if "before" in given:
        query = query.where(jobs.c.id < sa.bindparam("before"))
    if not wanted.steps:
        query = query.where(jobs.c.parent_id.is_(None))
    waiting = query.where(approvals.waiting_for(roles, may_approve=wanted.to_approve))
    waiting = waiting.order_by(jobs.c.status.desc())
    if wanted.to_approve:
        queries = [waiting]
    elif sees_all:
        queries = [query]
    else:
        queries = [query.where(approvals.IS_OWN), waiting.where(~approvals.IS_OWN)]
    if statuses := set(wanted.status.split(",")[:20]) - {""}:
        queries = [each.where(jobs.c.status == status) for each in queries for status in statuses]
    rows, *others = (each.order_by(jobs.c.id.desc()).limit(count).subquery() for each in queries)
    if others:
        merged = sa.union_all(*map(sa.select, (rows, *others)))
        rows = merged.order_by(sa.text("id DESC")).limit(count).subquery()

    return sa.select(sa.func.count(), sa.cast(_as_json(dialect, rows), sa.Text)).select_from(rows)


def _as_json(dialect: str, rows: sa.Subquery) -> sa.ColumnElement[Any]:
    """The database writes it: handing rows to Python is most of a list's cost.

    An aggregate takes a subquery's rows in their order, so long as nothing is joined to them.
    """
    if dialect == "postgresql":
        return sa.func.json_agg(rows.table_valued())
    pairs = (part for column in rows.c for part in (sa.text(f"'{column.name}'"), column))
    return sa.func.json_group_array(sa.func.json_object(*pairs))
