from typing import Any

import sqlalchemy as sa

from playforms.auth.roles import Principal
from playforms.db.tables import UtcTime, id_column, metadata

_NOT_BACKED_UP = {"transient": True}


def _owner() -> list[sa.Column[str]]:
    return [sa.Column("username", sa.Text, index=True), sa.Column("user_type", sa.Text)]


def _grant() -> list[sa.Column[Any]]:
    return [
        sa.Column("id", sa.Text, primary_key=True),
        *_owner(),
        # Differs once the password changes, or another account takes the name.
        sa.Column("account_stamp", sa.Text),
        sa.Column("created_at", UtcTime),
        sa.Column("expires_at", UtcTime),
    ]


sessions = sa.Table(
    "sessions",
    metadata,
    *_grant(),
    sa.Column("refresh_id", sa.Text),
    sa.Column("logout_url", sa.Text),
    info=_NOT_BACKED_UP,
)

api_tokens = sa.Table(
    "api_tokens",
    metadata,
    *_grant(),
    sa.Column("name", sa.Text),
    sa.Column("digest", sa.Text, unique=True),
    sa.Column("last_used_at", UtcTime),
)

# What the directory or the provider last said of a user. Hundreds of groups fit in no token.
outside_users = sa.Table(
    "outside_users",
    metadata,
    id_column(),
    *_owner(),
    sa.Column("subject", sa.Text),
    sa.Column("facts", sa.JSON),
    sa.Column("checked_at", UtcTime),
)

acceptances = sa.Table(
    "disclaimer_acceptances",
    metadata,
    id_column(),
    *_owner(),
    sa.Column("version", sa.Integer),
    sa.Column("text_digest", sa.Text),
    sa.Column("accepted_at", UtcTime),
)

failures = sa.Table(
    "sign_in_failures",
    metadata,
    sa.Column("subject", sa.Text, primary_key=True),
    sa.Column("failures", sa.Integer),
    sa.Column("until", UtcTime),
    info=_NOT_BACKED_UP,
)


def owner(who: Principal) -> dict[str, str]:
    return {"username": who.username, "user_type": who.type}


def owned_by(table: sa.Table, who: Principal) -> sa.ColumnElement[bool]:
    return (table.c.username == who.username) & (table.c.user_type == who.type)
