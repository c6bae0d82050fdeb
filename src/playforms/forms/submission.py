"""What a filled-in form hands to a job."""

import re
from dataclasses import dataclass, field
from typing import Any

from playforms.crypto import Sealable
from playforms.errors import Invalid
from playforms.forms.cells import Filling
from playforms.forms.masking import NO_LOG, masked, masked_out, under_masked_keys
from playforms.forms.placeholders.values import without


@dataclass(frozen=True, repr=False)
class Submission(Sealable):
    """Checked answers, and what the server built from them. A relaunch or a schedule replays it."""

    # From the fields alone, reserved keys (`__playbook__`) included where a field gives one.
    extravars: dict[str, Any]
    # The same, safe to store and show.
    masked_extravars: dict[str, Any]
    # Extravar name to credential reference: the form's map and its `asCredential` fields.
    credentials: dict[str, str]
    # What the form is filled in with again; no passwords.
    answers: dict[str, Any]
    # Texts that must never show in the job's output.
    secrets: list[str]
    # The uploads that `extravars` refers to.
    upload_ids: list[str] = field(default_factory=list)


def refuse_errors(filling: Filling) -> None:
    cells = [cell for _, cell in filling.every_cell()]
    if not (failed := {cell.path: cell for cell in cells if cell.errors}):
        return
    missing = [path for path, cell in failed.items() if cell.errors[0].type == "required"]
    details = {
        "missing": missing,
        "invalid": [path for path in failed if path not in missing],
        "waiting": [cell.path for cell in cells if cell.state == "waiting"],
        "failed": [cell.path for cell in cells if cell.state == "failed"],
        "validationErrors": {
            path: [each.as_json() for each in cell.errors] for path, cell in failed.items()
        },
    }
    raise Invalid(f"Some fields are not valid: {', '.join(failed)}", details)


def submission(
    filling: Filling, extravars: dict[str, Any], answers: dict[str, Any], mask: re.Pattern[str]
) -> Submission:
    form = filling.sheet.blueprint.form
    cells = [cell for _, cell in filling.every_cell() if cell.is_on]
    secrets = frozenset[str]().union(*(cell.value.secrets for cell in cells))
    own = extravars.get("__credentials__")
    credentials = own if isinstance(own, dict) else form.credentials
    credentials = credentials | {
        name: extravars.get(name)
        for cell in cells
        if cell.field.as_credential and (name := cell.field.name)
    }
    uploads = (cell.value.data for cell in cells if cell.field.type == "file" and cell.value.data)
    return Submission(
        extravars,
        masked(without(extravars, secrets, NO_LOG), mask),
        {name: str(reference) for name, reference in credentials.items() if reference},
        masked_out(answers, mask),
        sorted(secrets | {*under_masked_keys(extravars, mask)}),
        [upload["filename"] for upload in uploads],
    )
