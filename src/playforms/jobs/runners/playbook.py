"""Runs `ansible-playbook` under a supervisor, or attaches to one that runs already."""

import json
import shlex
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from playforms.errors import Invalid
from playforms.forms.placeholders.values import as_text, is_truthy
from playforms.forms.uploads import Uploads
from playforms.integrations.ansible_config import search_path
from playforms.integrations.credentials import Credentials
from playforms.integrations.environment import playbook_environment
from playforms.integrations.galaxy import Galaxy
from playforms.integrations.repositories import Repositories
from playforms.integrations.ssh import openssh_text
from playforms.jobs.ledger import patiently
from playforms.jobs.output import storable
from playforms.jobs.plan import Plan, Run
from playforms.jobs.runners import extravars_file
from playforms.jobs.runners.claim import Claim, Ending, Lost
from playforms.jobs.runners.logins import Logins
from playforms.jobs.runners.spool import Spool
from playforms.jobs.settings import JobSettings
from playforms.resources.kinds.ssh import load_private_key
from playforms.resources.store import Store
from playforms.settings import Settings

_CALLBACKS = "ANSIBLE_CALLBACK_PLUGINS"
# The script, but without collecting garbage during its imports, which saves a tenth of a short
# run. Ansible finds its SSH password helper beside `argv[0]`.
_SCRIPT = str(Path(sysconfig.get_path("scripts"), "ansible-playbook"))
_OUR_ANSIBLE = [
    *(sys.executable, "-P", "-W", "ignore:DSA is deprecated", "-c"),
    f"import gc, sys; gc.disable(); sys.argv[0] = {_SCRIPT!r}; "
    "from ansible.cli.playbook import main; gc.freeze(); gc.enable(); main()",
]


class PlaybookRunner:
    def __init__(
        self,
        settings: Settings,
        own: JobSettings,
        store: Store,
        repositories: Repositories,
        credentials: Credentials,
        uploads: Uploads,
    ) -> None:
        self._local_folder = own.ansible_path or settings.data_dir / "playbooks"
        self._command = shlex.split(own.ansible_playbook_command) or _OUR_ANSIBLE
        self._store, self._repositories, self._credentials = store, repositories, credentials
        self._uploads, self._galaxy = uploads, Galaxy(settings)
        self._most_bytes = own.job_output_max_mb * 2**20

    def run(self, claim: Claim, plan: Plan | None, spool: Spool) -> Ending:
        """Without a plan, it only attaches."""
        try:
            result = spool.follow(claim, claim.aborted_by)
            if plan and not spool.has_started and not claim.aborted_by():
                patiently(lambda: self._start(claim, plan, spool))
                result = spool.follow(claim, claim.aborted_by)
        except Lost:
            spool.end_processes()
            raise
        if result and result["log"] is not None:
            claim.store(job_log=storable(result["log"]))
        if result and result["status"] == 0:
            return Ending("success", "ok: [Playbook finished] with status (0)")
        if result is None or claim.aborted_by():
            spool.end_processes()
        if user := claim.aborted_by():
            return Ending("aborted", f"[WARNING]: Aborted by {user}")
        if result is None:
            cause = "its supervisor is gone, as after a restart of the machine or container"
            return Ending("abandoned", f"[ERROR]: The run was interrupted: {cause}")
        return Ending("failed", f"[ERROR]: Playbook failed with status ({result['status']})")

    def _start(self, claim: Claim, plan: Plan, spool: Spool) -> None:
        run, logins = plan.runs[0], Logins(self._credentials, plan)
        root, folder = self._folders(claim, run)
        environment = playbook_environment(self._store.database) | {"PYTHONUNBUFFERED": "1"}
        environment |= self._galaxy.prepare(root, folder, environment, claim.store)
        callbacks = search_path(_CALLBACKS, folder, environment)
        environment[_CALLBACKS] = f"{Path(__file__).with_name('callback')}:{callbacks}"
        spool.remove()
        spool.create(private := Path(tempfile.mkdtemp(prefix="playforms-")))
        # Or a job could ride on the SSH connection that another opened with its credential.
        environment.setdefault("ANSIBLE_SSH_CONTROL_PATH_DIR", str(private))
        if is_truthy(run.key("keepExtravars")):
            (folder / f"extravars_{claim.id}.json").write_text(
                json.dumps(run.masked_extravars, indent=2)
            )
        orders = {
            "command": [
                *self._command,
                *self._files(claim.id, plan, logins, private),
                *(
                    f"--inventory={self._inventory(each, folder)}"
                    for each in run.texts("inventory")
                ),
                *_arguments(run),
            ],
            "folder": str(folder),
            "private": str(private),
            "log": str(folder / f".joblogs/job_log_{claim.id}.log"),
            "secrets": logins.secrets,
            "most_bytes": self._most_bytes,
        }
        spool.start(orders, environment)

    def _folders(self, claim: Claim, run: Run) -> tuple[Path, Path]:
        """The root of the playbooks, and the folder to run in."""
        root, own = self._local_folder, as_text(run.key("playbookRepository") or "")
        for name in [own] if own else self._repositories.used_for("use_for_playbooks")[:1]:
            claim.store(commit=self._repositories.commit_for_run(name))
            tree = self._repositories.clones.tree(name)
            root = tree if own else self._repositories.folder(name, "playbooks")
        folder = root / as_text(run.key("playbookSubPath") or "")
        if not folder.resolve().is_relative_to(root.resolve()) or not folder.is_dir():
            raise Invalid(f"The playbook folder {folder} is missing, or outside {root}")
        return root, folder

    def _inventory(self, name: str, folder: Path) -> str:
        """One that is not beside the playbook may be in a repository of inventories."""
        holders = (
            []
            if "," in name or (folder / name).exists()
            else self._repositories.used_for("use_for_inventories")
        )
        for holder in holders:
            self._repositories.commit_for_run(holder)
            if (path := self._repositories.folder(holder, "inventories") / name).exists():
                return str(path)
        return name

    def _files(self, job_id: int, plan: Plan, logins: Logins, private: Path) -> list[str]:
        """Writes what must not be on a command line, and returns the arguments that name it."""

        def write(name: str, text: str) -> str:
            (private / name).touch(mode=0o600)
            (private / name).write_text(text, "utf-8")
            return str(private / name)

        given = self._uploads.write(plan.upload_ids, private / "uploads", plan.runs[0].extravars)
        ours: dict[str, Any] = logins.extravars | {"__jobid__": job_id}
        ours |= {"ansibleforms_user": who} if (who := given.get("ansibleforms_user")) else {}
        if login := logins.ssh:
            ours |= {"ansible_user": login.user} if login.user else {}
            ours |= {"ansible_password": login.password} if login.password else {}
            if login.client_key:
                key = openssh_text(load_private_key(login.client_key, login.key_passphrase))
                ours["ansible_ssh_private_key_file"] = write("key", key)
        texts = (
            extravars_file.dump(given, allows_jinja=plan.allows_jinja),
            extravars_file.dump(ours),
        )
        arguments = [f"--extra-vars=@{write(f'{n}.yaml', text)}" for n, text in enumerate(texts)]
        if logins.vault:
            arguments.append(f"--vault-password-file={write('vault', logins.vault.password)}")
        return arguments


def _arguments(run: Run) -> list[str]:
    if not run.key("playbook"):
        raise Invalid("The form names no playbook")
    arguments = [
        f"--{key}={','.join(run.texts(key))}" for key in ("tags", "limit") if run.texts(key)
    ]
    flags = {"check": "--check", "diff": "--diff", "verbose": "-vvv"}
    arguments += [flag for key, flag in flags.items() if is_truthy(run.key(key))]
    return [*arguments, "--", as_text(run.key("playbook"))]
