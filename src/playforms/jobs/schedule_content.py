"""What a schedule says: when it runs, and with which values."""

from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel, ConfigDict, Field

from playforms import yaml12
from playforms.auth.roles import Identity
from playforms.crypto import Cipher
from playforms.errors import Invalid
from playforms.forms.definition import Form
from playforms.forms.inputs import as_yaml
from playforms.forms.masking import NO_LOG, masked
from playforms.forms.service import Forms
from playforms.forms.submission import Submission
from playforms.jobs.stored import Moment, Name
from playforms.resources.validation import parsed
from playforms.settings import Cron


class Timing(BaseModel):
    model_config = ConfigDict(defer_build=True)

    name: Name
    form: Name
    cron: Cron = Field("", max_length=250)
    timezone: str = Field("", max_length=100)
    one_time_run: bool = False
    run_at: Moment | None = None
    paused: bool = False


class _Given(BaseModel):
    model_config = ConfigDict(defer_build=True)

    extra_vars: str | None = None
    rawFormData: dict[str, Any] | None = None
    draft: str = ""


class Content:
    """A filled-in form runs as it was seen. `extra_vars` are checked by the form at each run."""

    KEYS = tuple(_Given.model_fields)

    def __init__(self, cipher: Cipher, forms: Forms, limits: yaml12.Limits) -> None:
        self._cipher, self._forms, self._limits = cipher, forms, limits

    def columns(
        self, form: Form, user: Identity, body: dict[str, Any], before: sa.Row[Any] | None
    ) -> dict[str, Any]:
        given = parsed(_Given, body)
        if given.draft or given.rawFormData is not None:
            submission = self._forms.submit(form, user, given.rawFormData or {}, draft=given.draft)
            sealed = submission.seal(self._cipher)
            return {"submission": sealed, "extra_vars": "", "upload_ids": submission.upload_ids}
        if before and before.submission and before.form == form.name and not given.extra_vars:
            return {}
        earlier = self._parsed(self._cipher.decrypt(before.extra_vars or "")) if before else {}
        extravars = (
            earlier
            if given.extra_vars is None
            else _unmasked(self._parsed(given.extra_vars), earlier)
        )
        uploads = self._forms.submit(form, user, None, extravars=extravars).upload_ids
        sealed = self._cipher.encrypt(as_yaml(extravars or None))
        return {"submission": "", "extra_vars": sealed, "upload_ids": uploads}

    def submission(self, schedule: sa.Row[Any], form: Form, user: Identity) -> Submission:
        if schedule.submission:
            return Submission.unseal(self._cipher, schedule.submission)
        extravars = self._parsed(self._cipher.decrypt(schedule.extra_vars or ""))
        return self._forms.submit(form, user, None, extravars=extravars)

    def shown(self, schedule: sa.Row[Any]) -> str:
        if schedule.form not in self._forms.site().forms:
            return ""  # only its form knows which of them are passwords
        try:
            extravars = self._parsed(self._cipher.decrypt(schedule.extra_vars or ""))
        except Invalid:
            return ""
        return as_yaml(masked(extravars, self._forms.secret_keys(schedule.form)) or None)

    def _parsed(self, text: str) -> dict[str, Any]:
        data = (
            yaml12.Document(text.encode(errors="replace"), "extra_vars", self._limits).value or {}
        )
        if not isinstance(data, dict):
            raise Invalid("extra_vars must be a YAML map")
        return data


def _unmasked(given: Any, earlier: Any) -> Any:
    """A mask that is sent back means what it hid."""
    if isinstance(given, dict) and isinstance(earlier, dict):
        return {key: _unmasked(each, earlier.get(key)) for key, each in given.items()}
    if isinstance(given, list) and isinstance(earlier, list):
        return [*map(_unmasked, given, earlier), *given[len(earlier) :]]
    return earlier if given == NO_LOG and earlier is not None else given
