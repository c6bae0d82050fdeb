"""What a filled-in form hands to a job."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from playforms.errors import Invalid
from playforms.forms.definition import Form
from playforms.forms.evaluation import FieldState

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


def submit(form: Form, states: Mapping[str, FieldState], mask: re.Pattern[str]) -> Submission:
    if failed := {name: state.errors for name, state in states.items() if state.errors}:
        missing = [name for name, errors in failed.items() if errors[0]["type"] == "required"]
        invalid = [name for name in failed if name not in missing]
        details = {
            "missing": missing,
            "invalid": invalid,
            "waiting": [],
            "validationErrors": failed,
        }
        raise Invalid(f"Some fields are not valid: {', '.join(failed)}", details)
    extravars: dict[str, Any] = {}
    shown: dict[str, Any] = {}
    for state in states.values():
        if state.value is not None and state.field.output and not state.field.no_output:
            for path in model_paths(state.field.model or state.field.name):
                _place(extravars, path, state.value)
                _place(shown, path, NO_LOG if state.field.type == "password" else state.value)
    passwords = {name for name, state in states.items() if state.field.type == "password"}
    answers = {n: s.value for n, s in states.items() if n not in passwords and s.value is not None}
    secrets = [states[name].value for name in passwords if states[name].value]
    return Submission(form, extravars, masked(shown, mask), answers, form.credentials, secrets)


def answers_from_extravars(form: Form, extravars: Mapping[str, Any]) -> dict[str, Any]:
    """For callers that send the result, not the answers. Keys that no field makes are refused."""
    answers, produced = {}, set()
    for each in form.fields:
        for path in model_paths(each.model or each.name):
            produced.add(path[0])
            value: Any = extravars
            try:
                for step in path:
                    value = value[step]
                answers[each.name] = value
            except (LookupError, TypeError):
                continue
    if foreign := sorted(extravars.keys() - produced):
        raise Invalid(f"No field produces these extravars: {', '.join(foreign)}")
    return answers


def model_paths(model: str | list[str]) -> list[list[str | int]]:
    steps = (
        re.findall(r"\[(\d+)\]|([^.\[\]]+)", m)
        for m in ([model] if isinstance(model, str) else model)
    )
    return [[int(index) if index else key.strip() for index, key in path] for path in steps]


def masked(value: Any, mask: re.Pattern[str], key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: masked(each, mask, name) for name, each in value.items()}
    if isinstance(value, list):
        return [masked(each, mask, key) for each in value]
    return NO_LOG if isinstance(value, str) and mask.search(key) else value


def _place(target: Any, path: list[str | int], value: Any) -> None:
    step, *rest = path
    if isinstance(step, int):
        target.extend([None] * (step + 1 - len(target)))
    if not rest:
        target[step] = value
        return
    container = list if isinstance(rest[0], int) else dict
    if not isinstance(target[step] if isinstance(step, int) else target.get(step), container):
        target[step] = container()
    _place(target[step], rest, value)
