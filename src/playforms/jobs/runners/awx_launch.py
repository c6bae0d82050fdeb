"""Launches a job template or a workflow template."""

import json
from typing import Any

from playforms.errors import PlayformsError
from playforms.forms.placeholders.values import as_text, is_truthy
from playforms.jobs.plan import Run
from playforms.jobs.runners.awx_client import Awx

_TEXTS = {"limit": "limit", "tags": "job_tags", "scmBranch": "scm_branch"}
_LOOKED_UP = {
    "inventory": ("inventory", "inventories"),
    "executionEnvironment": ("execution_environment", "execution_environments"),
}
# AWX ignores what a template does not prompt for. Without these, a job would do more than asked.
_MUST_PROMPT = {"job_type": "ask_job_type_on_launch", "limit": "ask_limit_on_launch"}


def prepare(awx: Awx, run: Run, extravars: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Where to send the launch, and what. It only reads."""
    name = as_text(run.key("template") or "")
    template = awx.find("job_templates", name) or awx.find("workflow_job_templates", name)
    if template is None:
        raise PlayformsError(f"AWX has no job template or workflow template named '{name}'")
    body: dict[str, Any] = {
        "extra_vars": json.dumps(extravars),
        "job_type": "check" if is_truthy(run.key("check")) else "run",
        "diff_mode": is_truthy(run.key("diff")),
        "instance_groups": [awx.id_of("instance_groups", n) for n in run.texts("instanceGroups")],
    }
    body |= {theirs: ",".join(names) for key, theirs in _TEXTS.items() if (names := run.texts(key))}
    for key, (theirs, kind) in _LOOKED_UP.items():
        if names := run.texts(key):
            if names[1:]:
                raise PlayformsError(f"AWX takes one {key}, and the form gives {len(names)}")
            body[theirs] = awx.id_of(kind, names[0])
    if is_truthy(run.key("verbose")):
        body["verbosity"] = 3
    if names := run.texts("awxCredentials"):
        own = template["related"].get("credentials")
        is_workflow = template.get("type") == "workflow_job_template"
        own = own or (
            None if is_workflow else f"{awx.prefix}/job_templates/{template['id']}/credentials/"
        )
        ids = [each["id"] for each in awx.each(own)] + [awx.id_of("credentials", n) for n in names]
        body["credentials"] = list(dict.fromkeys(ids))
    for key, prompt in _MUST_PROMPT.items():
        is_narrower = body.get(key) not in (None, "run", template.get(key))
        is_workflow_check = key == "job_type" and template.get("type") == "workflow_job_template"
        if is_narrower and (template.get(prompt) is False or is_workflow_check):
            raise PlayformsError(
                f"The template '{name}' does not prompt for {key}, and would ignore it"
            )
    return template["related"]["launch"], body
