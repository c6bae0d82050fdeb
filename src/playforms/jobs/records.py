"""Reads jobs, for those who may see them."""

import json
from typing import Any

import sqlalchemy as sa

from playforms.auth.roles import Identity
from playforms.db.database import Database
from playforms.db.tables import iso
from playforms.errors import NotFound
from playforms.jobs.tables import job_output, jobs

_LISTED = (
    "id",
    "form",
    "target",
    "status",
    "start",
    "end",
    "user",
    "user_type",
    "job_type",
    "parent_id",
)


class Records:
    def __init__(self, database: Database) -> None:
        self._database = database

    def newest(self, user: Identity, count: int) -> list[dict[str, Any]]:
        query = sa.select(*jobs.c[_LISTED]).where(_visible_to(user))
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(jobs.c.id.desc()).limit(count))
            return [_summary(row) for row in rows]

    def get(self, user: Identity, job_id: int) -> dict[str, Any]:
        chunks = sa.select(job_output.c.output).where(job_output.c.job_id == job_id)
        with self._database.read() as connection:
            row = connection.execute(
                jobs.select().where(jobs.c.id == job_id, _visible_to(user))
            ).first()
            if row is None:
                raise NotFound(f"No job with id {job_id}")
            output = "".join(connection.scalars(chunks.order_by(job_output.c.line)))
        shows_values = user.may("showExtravars")
        return _summary(row) | {
            "extravars": row.extravars if shows_values else {},
            "raw_form_data": json.dumps(row.raw_form_data) if shows_values else None,
            "credentials": row.credentials,
            "output": output,
        }


def _visible_to(user: Identity) -> sa.ColumnElement[bool]:
    if user.is_admin or user.may("showAllJobLogs"):
        return sa.true()
    return (jobs.c.user == user.username) & (jobs.c.user_type == user.principal.type)


def _summary(row: sa.Row[Any]) -> dict[str, Any]:
    return {name: getattr(row, name) for name in _LISTED} | {
        "start": iso(row.start),
        "end": iso(row.end),
    }
