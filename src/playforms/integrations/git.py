"""Runs git. A password travels in the environment: never in a URL, an argument or `.git/config`."""

import re
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from playforms.errors import PlayformsError
from playforms.integrations import programs
from playforms.settings import child_environment

_HELPER = (
    '!f() { test "$1" = get && printf "username=%s\\npassword=%s\\n"'
    ' "$PLAYFORMS_GIT_USER" "$PLAYFORMS_GIT_PASSWORD"; }; f'
)
_HTTP_ORIGIN = re.compile(r"https?://[^/]+", re.IGNORECASE)
_OVER_SSH = re.compile(r"(git\+)?ssh://|[^/:]+:(?!//)")


class GitError(PlayformsError):
    status = 503


def uses_ssh(uri: str) -> bool:
    return bool(_OVER_SSH.match(uri))


@dataclass
class Git:
    """git, set up to reach one remote."""

    uri: str
    timeout: float
    user: str = ""
    password: str = field(default="", repr=False)
    ssh: list[str] = field(default_factory=list)
    config: dict[str, str] = field(default_factory=dict)

    def clone(self, branch: str, target: Path) -> None:
        which = [f"--branch={branch}"] if branch else []
        self.run(target.parent, "clone", "--quiet", *which, "--", self.uri, target.name)

    def fetch(self, tree: Path, branch: str) -> str:
        """The commit at the tip of the branch."""
        self.run(tree, "fetch", "--quiet", "--", "origin", branch or "HEAD")
        return self.run(tree, "rev-parse", "FETCH_HEAD^{commit}")

    def head(self, tree: Path) -> str:
        return self.run(tree, "rev-parse", "HEAD")

    def move_to(self, tree: Path, commit: str) -> None:
        self.run(tree, "reset", "--quiet", "--hard", commit, "--")

    def run(self, folder: Path, *arguments: str) -> str:
        try:
            done = programs.run(
                ["git", *arguments], folder, self._environment(folder), self.timeout
            )
        except (OSError, ValueError) as error:
            raise GitError("git cannot be run", str(error)) from None
        except subprocess.TimeoutExpired:
            raise GitError(f"git {arguments[0]} took longer than GIT_TIMEOUT_SECONDS") from None
        if done.returncode:
            raise GitError(f"git {arguments[0]} failed", self._masked(done.stderr.strip())[-2000:])
        return done.stdout.strip()

    def _environment(self, folder: Path) -> dict[str, str]:
        config = list(self.config.items())
        if (self.user or self.password) and (origin := _HTTP_ORIGIN.match(self.uri)):
            # The empty helper turns the machine's own off, since they might save the password.
            config += [("credential.helper", ""), (f"credential.{origin[0]}.helper", _HELPER)]
        environment = child_environment() | {
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
            # A damaged clone must not make git reset a repository that encloses DATA_DIR.
            "GIT_CEILING_DIRECTORIES": str(folder.parent),
            "PLAYFORMS_GIT_USER": self.user or "git",
            "PLAYFORMS_GIT_PASSWORD": self.password,
            "LC_ALL": "C",
        }
        first = int(environment.get("GIT_CONFIG_COUNT") or 0)
        for index, (key, value) in enumerate(config, first):
            environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        environment["GIT_CONFIG_COUNT"] = str(first + len(config))
        if self.ssh:
            environment["GIT_SSH_COMMAND"] = shlex.join(self.ssh)
        return environment

    def _masked(self, text: str) -> str:
        for spelling in {self.password, quote(self.password, safe="")} - {""}:
            text = text.replace(spelling, "***")
        return text
