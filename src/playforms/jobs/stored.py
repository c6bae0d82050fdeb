"""Answers that a user keeps under a name, to open a form with later."""

import json
from datetime import UTC, datetime
from typing import Annotated, Any

import sqlalchemy as sa
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from playforms.auth.roles import Identity
from playforms.db.database import Database, DatabaseFault
from playforms.db.tables import iso, now
from playforms.errors import Conflict, Invalid, NotFound
from playforms.forms.masking import masked_out
from playforms.forms.service import Forms
from playforms.jobs.tables import stored_jobs
from playforms.resources.validation import parsed

Name = Annotated[str, Field(min_length=1, max_length=250, pattern=r"^[^\x00]*$")]
Moment = Annotated[
    datetime, Field(gt=datetime(1970, 1, 2, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))
]


class Given(BaseModel):
    model_config = ConfigDict(defer_build=True)

    name: Name
    form_name: Name
    form_data: str | dict[str, Any]
    description: str | None = Field(None, max_length=10_000, pattern=r"^[^\x00]*$")
    expires_at: (
        Annotated[Moment, AfterValidator(lambda t: t if t.tzinfo else t.replace(tzinfo=UTC))] | None
    ) = None


class StoredAnswers:
    def __init__(self, database: Database, forms: Forms) -> None:
        self._database, self._forms = database, forms

    def all(self, user: Identity, form_name: str = "") -> list[dict[str, Any]]:
        """One's own; without a form's name, admins get everyone's."""
        own = {"form_name": form_name, "username": user.owner} if form_name else {}
        return self._select(user, **own)

    def get(self, user: Identity, stored_id: int) -> dict[str, Any]:
        if not (found := self._select(user, id=stored_id)):
            raise NotFound(f"No stored answers with id {stored_id}")
        return found[0]

    def create(self, user: Identity, given: dict[str, Any]) -> int:
        row = self._row(user, given) | {"username": user.owner, "created_at": now()}
        return self._write(stored_jobs.insert().values(row))

    def update(self, user: Identity, stored_id: int, given: dict[str, Any]) -> None:
        row = self._row(user, self.get(user, stored_id) | given)
        self._write(stored_jobs.update().filter_by(id=stored_id).values(row))

    def delete(self, user: Identity, stored_id: int) -> None:
        self.get(user, stored_id)
        self._write(stored_jobs.delete().filter_by(id=stored_id))

    def remove_expired(self) -> None:
        with self._database.write() as connection:
            connection.execute(stored_jobs.delete().where(stored_jobs.c.expires_at < now()))

    def _select(self, user: Identity, **wanted: Any) -> list[dict[str, Any]]:
        user.require("allowStoredJobs")
        if not user.may("showSettings"):
            wanted["username"] = user.owner
        is_current = stored_jobs.c.expires_at.is_(None) | (stored_jobs.c.expires_at > now())
        query = (
            stored_jobs.select().filter_by(**wanted).where(is_current).order_by(stored_jobs.c.name)
        )
        with self._database.read() as connection:
            return [
                row._asdict()
                | {"created_at": iso(row.created_at), "expires_at": iso(row.expires_at)}
                for row in connection.execute(query)
            ]

    def _row(self, user: Identity, body: dict[str, Any]) -> dict[str, Any]:
        user.require("allowStoredJobs")
        given = parsed(Given, body)
        try:
            answers = (
                json.loads(given.form_data) if isinstance(given.form_data, str) else given.form_data
            )
        except (RecursionError, ValueError):
            answers = None
        if not isinstance(answers, dict):
            raise Invalid("form_data must be a JSON object")
        self._forms.site().open(given.form_name, user)
        kept = masked_out(answers, self._forms.secret_keys(given.form_name))
        return given.model_dump() | {"form_data": json.dumps(kept)}

    def _write(self, statement: sa.Insert | sa.Update | sa.Delete) -> int:
        self.remove_expired()
        try:
            with self._database.write() as connection:
                return int(connection.scalar(statement.returning(stored_jobs.c.id)) or 0)
        except DatabaseFault as fault:
            if fault.is_duplicate:
                raise Conflict("You have stored answers of that name for this form") from None
            raise
