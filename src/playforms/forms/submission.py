"""What a filled-in form hands to a job."""

import re
from dataclasses import dataclass, field
from typing import Any

from playforms.errors import Invalid
from playforms.forms.cells import Filling
from playforms.forms.definition import Form
from playforms.forms.placeholders.values import leaves, without

NO_LOG = "**NOLOG**"


@dataclass(frozen=True)
class Submission:
    """Checked answers, and what the server built from them."""

    form: Form
    # From the fields alone, reserved keys (`__playbook__`) included where a field gives one.
    extravars: dict[str, Any] = field(repr=False)
    # The same, safe to store and show.
    masked_extravars: dict[str, Any]
    # What a relaunch starts from; no passwords.
    answers: dict[str, Any]
    # Extravar name to credential reference: the form's map and its `asCredential` fields.
    credentials: dict[str, str]
    # Texts that must never show in the job's output.
    secrets: list[str] = field(repr=False)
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
        form,
        extravars,
        masked(without(extravars, secrets, NO_LOG), mask),
        masked_out(answers, mask),
        {name: str(reference) for name, reference in credentials.items() if reference},
        sorted(secrets | {*under_masked_keys(extravars, mask)}),
        [upload["filename"] for upload in uploads],
    )


def masked(data: Any, mask: re.Pattern[str], key: str = "") -> Any:
    if isinstance(data, dict):
        return {name: masked(each, mask, name) for name, each in data.items()}
    if isinstance(data, list):
        return [masked(each, mask, key) for each in data]
    return NO_LOG if isinstance(data, str) and mask.search(key) else data


def masked_out(data: Any, mask: re.Pattern[str]) -> Any:
    """Without the texts that `masked` would hide."""
    if isinstance(data, dict):
        kept = (
            pair for pair in data.items() if not (isinstance(pair[1], str) and mask.search(pair[0]))
        )
        return {name: masked_out(each, mask) for name, each in kept}
    return [masked_out(each, mask) for each in data] if isinstance(data, list) else data


def under_masked_keys(data: Any, mask: re.Pattern[str]) -> set[str]:
    """Not short words, such as the "yes" of `use_token`: masking those would garble the output."""
    texts = {leaf for leaf in leaves(data, keys=False) if isinstance(leaf, str) and len(leaf) > 5}
    return texts.difference(leaves(masked(data, mask), keys=False))
