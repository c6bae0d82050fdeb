"""Lists of jobs. Each query follows an index, whatever the number of jobs."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from playforms.auth.roles import Identity
from playforms.jobs import approvals, rights
from playforms.jobs.tables import jobs

_PLAIN = ("id", "form", "target", "status", "user", "user_type", "job_type", "parent_id")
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
    viewer = user.owner, user.roles, rights.sees_all(user)
    found, records = connection.execute(
        _query(connection.dialect.name, *viewer, count, wanted)
    ).one()
    return found, (records or "[]").encode()


# Building it takes longer than running it.
@lru_cache(maxsize=256)
def _query(
    dialect: str, owner: str, roles: tuple[str, ...], sees_all: bool, count: int, wanted: JobFilter
) -> sa.Select[Any, Any]:
    times = (
        sa.literal_column(_TIME[dialect].format(n), sa.Text).label(n) for n in ("start", "end")
    )
    query = sa.select(*jobs.c[_PLAIN], *times, sa.cast(jobs.c.approval, sa.Text).label("approval"))
    named = ("form", "user", "user_type", "runner")
    query = query.filter_by(**{n: text for n in named if (text := getattr(wanted, n))})
    if wanted.before:
        query = query.where(jobs.c.id < wanted.before)
    if not wanted.steps:
        query = query.where(jobs.c.parent_id.is_(None))
    waiting = query.where(approvals.waiting_for(owner, roles, may_approve=wanted.to_approve))
    waiting = waiting.order_by(jobs.c.status.desc())
    if wanted.to_approve:
        queries = [waiting]
    elif sees_all:
        queries = [query]
    else:
        is_own = jobs.c.owner == owner
        queries = [query.where(is_own), waiting.where(~is_own)]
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
