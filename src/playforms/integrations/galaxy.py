"""Installs the collections and roles that a playbook folder requires, once for each content."""

import fcntl
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from hashlib import sha256
from pathlib import Path

from pydantic import Field

from playforms import yaml12
from playforms.errors import PlayformsError
from playforms.integrations import programs
from playforms.integrations.ansible_config import search_path
from playforms.settings import EnvSettings, Settings

_FILES = [
    f"{folder}requirements.{suffix}"
    for folder in ("", "collections/", "roles/")
    for suffix in ("yml", "yaml")
]
_VARIABLES = {"collections": "ANSIBLE_COLLECTIONS_PATH", "roles": "ANSIBLE_ROLES_PATH"}
_KEEP_UNUSED_SECONDS = 30 * 86400
_URL_LOGIN = re.compile(r"://[^/@\s]+@")


class GalaxySettings(EnvSettings):
    """Collections and roles"""

    galaxy_install: bool = Field(
        True, description="Install what a playbook folder's `requirements.yml` lists, before a run."
    )
    ansible_galaxy_command: str = Field(
        "", description="Another `ansible-galaxy` than the one that comes with Playforms."
    )
    galaxy_timeout_seconds: int = Field(900, gt=0, description="Longest run of `ansible-galaxy`.")


class GalaxyError(PlayformsError):
    pass


class Galaxy:
    def __init__(self, settings: Settings) -> None:
        self._options, self._limits = GalaxySettings.load(), settings.yaml_limits
        self._cache = settings.data_dir / "galaxy"

    def prepare(
        self,
        root: Path,
        folder: Path,
        environment: Mapping[str, str],
        say: Callable[[str], None] = lambda _line: None,
    ) -> dict[str, str]:
        """What to add to the `environment` of a run in `folder`, which is `root` or lies in it.

        The first call for a content installs it, and other threads and processes wait for that.
        """
        files = [
            file
            for place in dict.fromkeys([root, folder])
            for name in _FILES
            if (file := place / name).is_file()
        ]
        if not files or not self._options.galaxy_install:
            return {}
        digests = b"".join(sha256(file.read_bytes()).digest() for file in files)
        target = self._cache / sha256(digests).hexdigest()[:24]
        # Ours come first, and hide none of the places that Ansible would have looked in.
        paths = {
            variable: f"{target / kind}:{search_path(variable, folder, environment)}"
            for kind, variable in _VARIABLES.items()
        }
        done = target / "installed"
        if not done.exists():
            self._cache.mkdir(parents=True, exist_ok=True)
            with target.with_suffix(".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not done.exists():
                    self._clear(target)
                    # An older version of a role in another place must not pass for this one.
                    own_roles = {_VARIABLES["roles"]: str(target / "roles")}
                    for file in files:
                        name = str(file.relative_to(root))
                        say(f"Installing the collections and roles of {name}\n")
                        self._install(file, name, folder, {**environment, **paths, **own_roles})
                    done.touch()
        done.touch()
        return paths

    def _clear(self, target: Path) -> None:
        """Start `target` afresh, and drop what no run has used for a month."""
        for mark in self._cache.glob("*/installed"):
            if time.time() - mark.stat().st_mtime > _KEEP_UNUSED_SECONDS:
                mark.unlink()
                shutil.rmtree(mark.parent, ignore_errors=True)
        shutil.rmtree(target, ignore_errors=True)
        for kind in _VARIABLES:
            (target / kind).mkdir(parents=True)

    def _install(self, file: Path, name: str, folder: Path, environment: dict[str, str]) -> None:
        if not yaml12.read(file, self._limits, name).value:
            return  # ansible-galaxy fails on a file that holds only comments
        own = [sys.executable, "-P", "-m", "ansible.cli.galaxy"]
        command = shlex.split(self._options.ansible_galaxy_command) or own
        failed = f"The collections and roles of {name} could not be installed"
        command += ["install", "-r", str(file)]
        environment = environment | {"GIT_TERMINAL_PROMPT": "0", "ANSIBLE_NOCOLOR": "1"}
        try:
            done = programs.run(command, folder, environment, self._options.galaxy_timeout_seconds)
        except OSError as error:
            raise GalaxyError(failed, str(error)) from None
        except subprocess.TimeoutExpired:
            raise GalaxyError(failed, "it took longer than GALAXY_TIMEOUT_SECONDS") from None
        if done.returncode:
            said = (done.stdout + done.stderr).strip()
            raise GalaxyError(failed, _URL_LOGIN.sub("://***@", said)[-2000:])
