"""Runs `ansible-playbook` as a child process."""

import shlex
import subprocess
import sys
from collections.abc import Callable
from io import BufferedReader
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from playforms.errors import Invalid
from playforms.integrations.credentials import Credentials, as_extravar
from playforms.integrations.environment import playbook_environment
from playforms.integrations.repositories import Repositories
from playforms.jobs.launch import Launch
from playforms.jobs.runners import extravars_file
from playforms.jobs.settings import JobSettings
from playforms.resources.store import Store
from playforms.settings import Settings


class PlaybookRunner:
    def __init__(
        self,
        settings: Settings,
        job_settings: JobSettings,
        store: Store,
        repositories: Repositories,
        credentials: Credentials,
    ) -> None:
        self._local_folder = job_settings.ansible_path or settings.data_dir / "playbooks"
        own = [sys.executable, "-P", "-m", "ansible.cli.playbook"]
        self._command = shlex.split(job_settings.ansible_playbook_command) or own
        self._store, self._repositories, self._credentials = store, repositories, credentials

    def run(self, job_id: int, launch: Launch, write: Callable[[str], None]) -> int:
        """Hand each piece of output to `write`, and return the exit status."""
        logins = {
            name: self._credentials.named(self._credentials.match(reference))
            for name, reference in launch.credentials.items()
        }
        extravars = launch.extravars | {name: as_extravar(each) for name, each in logins.items()}
        secrets = {*launch.secrets, *(login.password for login in logins.values())} - {""}
        with TemporaryDirectory(prefix="playforms-job-") as private:
            file = Path(private, "extravars.yaml")
            file.write_text(extravars_file.dump(extravars | {"__jobid__": job_id}))
            process = subprocess.Popen(
                [*self._command, "-e", f"@{file}", *_arguments(launch)],
                cwd=self._folder(launch),
                env=playbook_environment(self._store.database) | {"PYTHONUNBUFFERED": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            with process:
                stream = cast(BufferedReader, process.stdout)
                while data := stream.read1():
                    data += b"" if data.endswith(b"\n") else stream.readline()
                    text = data.decode(errors="replace").replace("\0", "")
                    for secret in sorted(secrets, key=len, reverse=True):
                        text = text.replace(secret, "********")
                    write(text)
            return process.returncode

    def _folder(self, launch: Launch) -> Path:
        root = self._local_folder
        for name in self._repositories.used_for("use_for_playbooks")[:1]:
            self._repositories.commit_for_run(name)
            root = self._repositories.folder(name, "playbooks")
        folder = root / str(launch.key("playbookSubPath") or "")
        if not folder.resolve().is_relative_to(root.resolve()) or not folder.is_dir():
            raise Invalid(f"The playbook folder {folder} is missing, or outside {root}")
        return folder


def _arguments(launch: Launch) -> list[str]:
    inventory = launch.key("inventory") or []
    arguments = [
        f"--inventory={i}" for i in (inventory if isinstance(inventory, list) else [inventory])
    ]
    arguments += [f"--{key}={launch.key(key)}" for key in ("tags", "limit") if launch.key(key)]
    flags = {"check": "--check", "diff": "--diff", "verbose": "-vvv"}
    arguments += [flag for key, flag in flags.items() if launch.key(key)]
    return [*arguments, "--", str(launch.key("playbook"))]
