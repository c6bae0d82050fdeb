"""Turns a form and its submission into a plan, within what the user's roles allow."""

from dataclasses import replace
from typing import Any

from playforms.auth.roles import Identity
from playforms.errors import Invalid, NotFound
from playforms.forms.definition import AWX_TYPES, Form, Launchable, Step
from playforms.forms.placeholders.values import is_truthy
from playforms.forms.submission import Submission
from playforms.integrations.credentials import Credentials
from playforms.jobs import approvals
from playforms.jobs.plan import AWX_QUEUE, LOCAL_QUEUE, Plan, Run, runner_queue
from playforms.resources import unsupported
from playforms.resources.kinds.runner import Runner
from playforms.resources.store import Store

_LAUNCH_KEYS = {
    "ansible_credentials", "awx_credentials", "check", "credentials", "diff",
    "execution_environment", "instance_groups", "inventory", "keep_extravars", "limit", "playbook",
    "playbook_repository", "playbook_sub_path", "runner", "scm_branch", "tags", "template",
    "vault_credentials", "verbose",
}  # fmt: skip
_LOGIN_KEYS = ("ansibleCredentials", "vaultCredentials")


class Planner:
    def __init__(self, store: Store, credentials: Credentials, user_fields: str) -> None:
        self._store, self._credentials, self._user_fields = store, credentials, user_fields

    def added(self, form: Form, user: Identity, *, verbose: bool) -> dict[str, Any]:
        """The extravars that no field can set."""
        if verbose:
            user.require("allowVerboseMode")
        kept = [key.strip() for key in (form.user_extravars or self._user_fields).split(",")]
        who = {key: each for key, each in user.as_json().items() if kept == ["all"] or key in kept}
        return ({"ansibleforms_user": who} if who else {}) | (
            {"__verbose__": True} if verbose else {}
        )

    def plan(
        self,
        form: Form,
        submission: Submission,
        user: Identity,
        added: dict[str, Any],
        repository: str,
    ) -> Plan:
        """`repository` is the one that the form is in."""
        parts: list[Launchable] = [*form.steps] if form.type == "multistep" else [form]
        runs = [self._run(part, submission, user, added, repository) for part in parts]
        return Plan(runs, submission.secrets, submission.upload_ids, form.allow_jinja_in_extravars)

    def _run(
        self,
        part: Launchable,
        submission: Submission,
        user: Identity,
        added: dict[str, Any],
        home: str,
    ) -> Run:
        given, shown = submission.extravars, submission.masked_extravars
        if isinstance(part, Step) and is_truthy(given.get(part.key)):
            given, shown = given[part.key], shown[part.key]
        if not isinstance(given, dict):
            raise Invalid(f"The step '{part.name}' takes '{part.key}', which is not a map")
        written = part.model_dump(include=_LAUNCH_KEYS, exclude_defaults=True, by_alias=True)
        keys = {f"__{'awx' if key == 'runner' else key}__": each for key, each in written.items()}
        kind = "awx" if part.type in AWX_TYPES else "ansible"
        run = Run(part.name, kind, keys | given | added, keys | shown | added)
        if run.key("playbookRepository") == "__self__":
            run.extravars["__playbookRepository__"] = home
        references = submission.credentials
        if isinstance(part, Step):
            own = given.get("__credentials__") if given is not submission.extravars else None
            references = references | (own if isinstance(own, dict) else part.credentials)
            switch = part.if_extra_var
            run = replace(
                run,
                is_wanted=not switch or submission.extravars.get(switch) is True,
                continues=part.continue_,
                always=part.always,
                approval=approvals.filled(part.approval, submission.masked_extravars | added),
                notifications=part.model_dump(by_alias=True)["notifications"],
            )
        try:
            return (
                self._placed(self._with_logins(run, references, user), user)
                if run.is_wanted
                else run
            )
        except (Invalid, NotFound) as problem:
            return replace(run, problem=str(problem))

    def _with_logins(self, run: Run, references: dict[str, str], user: Identity) -> Run:
        keyed = {key: run.key(key) for key in _LOGIN_KEYS if run.key(key) and run.type == "ansible"}
        credentials, logins = (
            {
                name: self._credentials.authorize(str(each), user.allowed)
                for name, each in some.items()
            }
            for some in (references, keyed)
        )
        return replace(run, credentials=credentials, logins=logins)

    def _placed(self, run: Run, user: Identity) -> Run:
        kind = "awx" if run.type == "awx" else "rte"
        named = run.key("runner") or run.key("awx")
        runner = self._store.get(Runner, str(named)).record if named else None
        # A top-level `__awx__` reaches every step, and says nothing to those that run a playbook.
        if runner is None or (kind, runner.type) == ("rte", "awx"):
            every = (each.record for each in self._store.all(Runner))
            runner = next((each for each in every if each.type == kind and each.is_default), None)
        if runner is None and kind == "awx":
            raise Invalid("The form names no AWX runner, and none is the default")
        if runner is None:
            return replace(run, queue=LOCAL_QUEUE)
        user.allowed.require_runner(runner.name)
        require_usable(runner, kind)
        return replace(
            run, runner=runner.name, queue=runner_queue(runner.name) if kind == "rte" else AWX_QUEUE
        )


def require_usable(runner: Runner, kind: str) -> None:
    unsupported.require_supported(runner)
    if runner.type != kind:
        raise Invalid(f"The runner '{runner.name}' is not of type {kind}")
    if not runner.enabled:
        raise Invalid(f"The runner '{runner.name}' is disabled")
