"""Where Ansible looks for things, so that adding a place of ours hides none of the operator's."""

import configparser
from collections.abc import Mapping
from pathlib import Path

# By variable: the key in ansible.cfg, and the places that hold without either.
_SETTINGS = {
    "ANSIBLE_CALLBACK_PLUGINS": (
        "callback_plugins",
        "~/.ansible/plugins/callback:/usr/share/ansible/plugins/callback",
    ),
    "ANSIBLE_COLLECTIONS_PATH": (
        "collections_path",
        "~/.ansible/collections:/usr/share/ansible/collections",
    ),
    "ANSIBLE_ROLES_PATH": (
        "roles_path",
        "~/.ansible/roles:/usr/share/ansible/roles:/etc/ansible/roles",
    ),
}


def search_path(variable: str, folder: Path, environment: Mapping[str, str]) -> str:
    """What holds for a run in `folder`, if we do not set the variable."""
    if from_environment := environment.get(variable):
        return from_environment
    key, usual = _SETTINGS[variable]
    candidates = [
        folder / environment.get("ANSIBLE_CONFIG", "ansible.cfg"),
        folder / "ansible.cfg",
        Path(environment.get("HOME", "/"), ".ansible.cfg"),
        Path("/etc/ansible/ansible.cfg"),
    ]
    for file in filter(Path.is_file, candidates):
        config = configparser.RawConfigParser(inline_comment_prefixes=(";",))
        try:
            config.read(file, encoding="utf-8")
        except (configparser.Error, UnicodeDecodeError):
            break  # Ansible says what is wrong with it
        listed = config.get("defaults", key, fallback=usual).split(":")
        return ":".join(each if each[:1] in "~$" else str(file.parent / each) for each in listed)
    return usual
