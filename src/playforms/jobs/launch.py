"""Turns a submission into everything that a run needs."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from playforms.auth.roles import Identity
from playforms.errors import Invalid
from playforms.forms.submission import Submission

_LAUNCH_KEYS = {
    "playbook",
    "playbook_sub_path",
    "inventory",
    "tags",
    "limit",
    "check",
    "diff",
    "verbose",
}


@dataclass(frozen=True)
class Launch:
    # With the reserved keys, which are all that a runner reads of the form.
    extravars: dict[str, Any] = field(repr=False)
    credentials: dict[str, str]
    secrets: list[str] = field(repr=False)

    def key(self, name: str) -> Any:
        return self.extravars.get(f"__{name}__")

    def to_json(self) -> str:
        return json.dumps(asdict(self))


def server_extravars(submission: Submission, user: Identity, *, verbose: bool) -> dict[str, Any]:
    """What the server adds: the user, and each launch key that no field has set."""
    form = submission.form
    guards = form.approval or form.vault_credentials or form.ansible_credentials or form.runner
    if form.type != "ansible" or guards:
        raise Invalid("Not supported: only plain playbook forms can be launched")
    keys = form.model_dump(include=_LAUNCH_KEYS, exclude_defaults=True, by_alias=True)
    added = {f"__{k}__": v for k, v in keys.items() if f"__{k}__" not in submission.extravars}
    if verbose:
        user.require("allowVerboseMode")
        added["__verbose__"] = True
    return added | {"ansibleforms_user": user.as_json()}
