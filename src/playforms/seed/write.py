"""Writes seeds: of what is stored, for `seed export`, and of what was read, for a remote plan."""

import re
from collections.abc import Iterable
from itertools import count
from typing import Any

from playforms import yaml12
from playforms.resources.kinds import KINDS
from playforms.resources.kinds.accounts import User
from playforms.resources.kinds.credential import Credential
from playforms.resources.kinds.ssh import Ssh
from playforms.resources.kinds.sso import SsoProvider
from playforms.resources.record import Mark, Record, Values, attributes, defaults
from playforms.resources.state import State, Stored
from playforms.seed.model import Seed


def export(state: State, built_in_admin: str) -> str:
    """Only what differs from a default, with a variable in place of each secret."""
    variables: dict[str, None] = {}
    sections = []
    for kind in KINDS:
        rows = state[kind].items()
        items = [
            _exported(stored, name, variables)
            for name, stored in rows
            if kind is not User or name != built_in_admin or stored.seeded
        ]
        if any(items):
            sections.append(yaml12.dump(_section(kind, items)))
    needs = "".join(f"#   {name}\n" for name in variables)
    heading = f"# Set these environment variables to the secrets:\n{needs}" if needs else ""
    return "\n".join([f"{heading}version: 1\n", *sections])


def resolved(seed: Seed) -> str:
    """With its references and images filled in, and so with its secrets in clear."""
    tree: dict[str, Any] = {}
    for kind, section in seed.sections.items():
        tree |= _section(kind, (item.values for item in section.items.values()), section.prune)
    return yaml12.dump(tree)


def _section(kind: type[Record], items: Iterable[Values], prune: bool | None = None) -> Values:
    # A seed has no null: an empty text clears a number.
    written = [{name: "" if v is None else v for name, v in item.items()} for item in items]
    if not kind.kind.key:
        return {kind.kind.section: written[0]}
    return {kind.kind.section: ({"prune": True} if prune else {}) | {"items": written}}


def _exported(stored: Stored[Record], name: str, variables: dict[str, None]) -> Values:
    kind, item = stored.kind, {}
    for field, value in stored.values.items():
        if not _is_exported(stored, field):
            continue
        if value and attributes(kind)[field].is_secret:
            item[field] = f"${{{_new_variable(variables, kind.kind.label, name, field)}}}"
        else:
            item[field] = _escaped(value)
    return item


def _is_exported(stored: Stored[Record], field: str) -> bool:
    kind, attribute = stored.kind, attributes(stored.kind)[field]
    if kind is Credential and field == "is_database":
        return False  # `credential_type` says it
    if attribute.required or field in stored.seeded or field == "credential_type":
        return True
    if kind is SsoProvider and field in ("client_id", "client_secret"):
        return bool(stored.values[field] or not stored.values["credential"])
    # The operator cannot know these, and a field that was never declared keeps its value.
    if Mark.HASHED in attribute.marks or (kind is Ssh and field == "private_key"):
        return False
    return bool(stored.values[field] != defaults(kind)[field])


def _new_variable(taken: dict[str, None], *words: str) -> str:
    stem = "_".join(re.findall(r"[A-Z0-9]+", " ".join(("seed", *words)).upper()))
    name = next(each for n in count(1) if (each := f"{stem}_{n}" if n > 1 else stem) not in taken)
    taken[name] = None
    return name


def _escaped(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _escaped(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_escaped(each) for each in value]
    return value.replace("${", "$${") if isinstance(value, str) else value
