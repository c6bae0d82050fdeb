"""Whether a database holds anything that a first start and a seed would not put there."""

from typing import Any

import sqlalchemy as sa

from playforms.auth.settings import AuthSettings
from playforms.db import schema
from playforms.jobs.tables import jobs, schedules, stored_jobs
from playforms.resources.kinds.accounts import ADMINS, Group, User
from playforms.resources.kinds.ssh import Ssh
from playforms.resources.store import TABLES
from playforms.transfer import rows


def own_data(connection: sa.Connection) -> list[str]:
    """Such as "3 in credentials", for each table that has some."""
    first = {User: AuthSettings.load().admin_username, Group: ADMINS}
    conditions: dict[sa.Table, list[Any]] = {jobs: [], schedules: [], stored_jobs: []}
    for kind, table in TABLES.items():
        # The server makes its SSH key by itself.
        if kind is not Ssh:
            conditions[table] = [sa.func.coalesce(table.c.seeded_fields, "") == ""]
            conditions[table] += [table.c.managed.is_not(True)]
            conditions[table] += [table.c[kind.kind.key] != first[kind]] if kind in first else []
    missing = schema.find_gaps(connection).tables
    return [
        f"{found} in {table.name}"
        for table, where in conditions.items()
        if table not in missing and (found := rows.count(connection, table, *where))
    ]
