"""Fills in `${NAME}`, `${NAME:-default}` and `${file:PATH}`, after parsing and in one pass."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from playforms.seed.files import SeedFiles
from playforms.settings import SERVER_SECRETS, is_server_secret, secret_text
from playforms.yaml12 import KeyPath

_REFERENCE = re.compile(
    r"(?P<escape>\$\$\{)"
    r"|\$\{(?:file:(?P<file>[^{}\0]+)|(?P<name>[A-Za-z_][A-Za-z0-9_]*)(?::-(?P<default>[^{}]*))?)\}"
    r"|\$\{"
)
_MALFORMED = "a reference is ${NAME}, ${NAME:-default} or ${file:PATH}; write $${ for a plain ${"


@dataclass
class Expansion:
    """With no `environment`, references are checked for their form and left as written."""

    files: SeedFiles
    environment: Mapping[str, str] | None
    keys_dir: Path
    used: set[str] = field(default_factory=set)
    unset: list[tuple[KeyPath, str]] = field(default_factory=list)
    refused: list[tuple[KeyPath, str]] = field(default_factory=list)
    # Values that are one reference and nothing else, which may stand for a number or a boolean.
    whole: set[KeyPath] = field(default_factory=set)
    unresolved: set[KeyPath] = field(default_factory=set)

    def expand(self, value: Any, path: KeyPath = ()) -> Any:
        if isinstance(value, dict):
            return {key: self.expand(each, (*path, key)) for key, each in value.items()}
        if isinstance(value, list):
            return [self.expand(each, (*path, index)) for index, each in enumerate(value)]
        if isinstance(value, str) and "${" in value:
            return _REFERENCE.sub(lambda match: self._replace(match, path), value)
        return value

    def _replace(self, match: re.Match[str], path: KeyPath) -> str:
        if match["escape"]:
            return "${"
        if match[0] == match.string:
            self.whole.add(path)
        text = None
        if match["name"]:
            text = self._variable(match["name"], match["default"], path)
        elif match["file"]:
            text = self._file(match["file"], path)
        else:
            self.refused.append((path, _MALFORMED))
        if text is None:
            self.unresolved.add(path)
        return match[0] if text is None else text

    def _variable(self, name: str, default: str | None, path: KeyPath) -> str | None:
        # A Vault token is a secret to withhold from playbooks, and also one that a seed may need.
        if is_server_secret(name) and not name.startswith("VAULT_TOKEN"):
            self.refused.append((path, f"{name} is one of the server's own keys"))
            return None
        self.used.add(name)
        if self.environment is None:
            return None
        if default is not None:
            return self.environment.get(name) or default
        if name not in self.environment:
            self.unset.append((path, name))
        return self.environment.get(name)

    def _file(self, name: str, path: KeyPath) -> str | None:
        if self.environment is None:
            return None
        file = self.files.beside(name)
        try:
            if self._holds_server_keys(file.resolve()):
                cause = "it holds the server's own keys"
            elif len(data := self.files.read(file)) > self.files.limits.max_bytes:
                cause = "it is larger than YAML_MAX_MB allows"
            else:
                return secret_text(data)
        except (OSError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or "its links form a loop"
        except UnicodeDecodeError:
            cause = "it is not UTF-8 text"
        self.refused.append((path, f"cannot read '{name}': {cause}"))
        return None

    def _holds_server_keys(self, file: Path) -> bool:
        twins = (os.environ.get(f"{name}_FILE") for name in SERVER_SECRETS if name != "VAULT_TOKEN")
        places = [self.keys_dir, Path("/proc"), *(Path(twin) for twin in twins if twin)]
        return any(file.is_relative_to(place.resolve()) for place in places)
