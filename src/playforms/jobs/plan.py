"""What a job will run, worked out once, when it is launched."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from playforms.crypto import Cipher, Sealable
from playforms.forms.definition import Form
from playforms.forms.placeholders.values import as_text

LOCAL_QUEUE, AWX_QUEUE = "playbooks", "awx"


def runner_queue(name: str) -> str:
    return f"runner:{name.casefold()}"


@dataclass(frozen=True, repr=False)
class Run:
    """One playbook or template."""

    name: str
    type: str
    # With the reserved keys, which are all that a runner reads of the form.
    extravars: dict[str, Any]
    masked_extravars: dict[str, Any]
    # Extravar name to credential name, and the same for `ansibleCredentials` and the like.
    credentials: dict[str, str] = field(default_factory=dict)
    logins: dict[str, str] = field(default_factory=dict)
    runner: str = ""
    queue: str = LOCAL_QUEUE
    # Why it cannot run. It then fails with this, when its turn comes.
    problem: str = ""
    # Of a step.
    is_wanted: bool = True
    continues: bool = False
    always: bool = False
    approval: dict[str, Any] | None = None
    notifications: dict[str, Any] | None = None

    def key(self, name: str) -> Any:
        return self.extravars.get(f"__{name}__")

    def texts(self, name: str) -> list[str]:
        """Of a key that takes one value or a list."""
        given = self.key(name)
        return [as_text(each) for each in (given if isinstance(given, list) else [given]) if each]


@dataclass(frozen=True, repr=False)
class Plan(Sealable):
    runs: list[Run]
    secrets: list[str]
    upload_ids: list[str]
    allows_jinja: bool

    @classmethod
    def unseal(cls, cipher: Cipher, sealed: str) -> "Plan":
        data = json.loads(cipher.decrypt(sealed))
        return cls(**data | {"runs": [Run(**run) for run in data["runs"]]})

    def columns(self, form: Form) -> dict[str, Any]:
        """What a job's row shows of it."""
        if form.type != "multistep":
            return {"job_type": self.runs[0].type, "runner": self.runs[0].runner}
        steps = [{"name": run.name, "status": "pending", "job_id": None} for run in self.runs]
        return {"job_type": "multistep", "steps": steps}

    def of_step(self, index: int) -> "Plan":
        return replace(self, runs=[self.runs[index]])
