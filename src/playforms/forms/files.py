"""Reads form files and the base config into definitions, with every problem and its place."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from playforms import yaml12
from playforms.errors import Position, Problem, suggest
from playforms.forms.definition import Config, Form
from playforms.forms.fields import Definition
from playforms.yaml12 import Document, KeyPath

D = TypeVar("D", bound=Definition)

# A key that looks like one of these is a guard that would silently be lost.
_GUARDS = ("approval", "roles", "required", "regex", "noOutput")


@dataclass
class Parsed:
    """What one file gave."""

    # The text of a config file, kept to fall back on.
    data: bytes = b""
    is_config: bool = False
    config: Config | None = None
    forms: list[tuple[Form, Position]] = field(default_factory=list)
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


def form_files(folder: Path) -> list[Path]:
    """Hidden names, such as a ConfigMap's `..data`, are skipped. Links are followed."""
    found, visited = [], set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        folders[:] = [] if real in visited else [name for name in folders if name[0] != "."]
        if real not in visited:
            names = (n for n in files if n[0] != "." and n.lower().endswith((".yml", ".yaml")))
            found += [Path(parent, name) for name in names]
        visited.add(real)
    return sorted(found)


def parse(data: bytes, name: str, limits: yaml12.Limits, *, is_config: bool) -> Parsed:
    parsed = Parsed(data if is_config else b"", is_config)
    try:
        document = Document(data, name, limits)
    except yaml12.YamlError as error:
        return Parsed(is_config=is_config, errors=[error.problem])
    entries: list[tuple[KeyPath, Any]] = []
    if is_config:
        parsed.config = _validate(Config, document, (), document.value, parsed)
        listed = parsed.config and parsed.config.forms
        entries = [(("forms", index), each) for index, each in enumerate(listed or [])]
    elif isinstance(document.value, list):
        entries = [((index,), each) for index, each in enumerate(document.value)]
    elif document.value is not None:
        entries = [((), document.value)]
    for path, entry in entries:
        if form := _validate(Form, document, path, entry, parsed):
            parsed.forms.append((form, Position(name)))
    return parsed


def _validate(
    model: type[D], document: Document, path: KeyPath, data: Any, parsed: Parsed
) -> D | None:
    try:
        definition = model.model_validate(data)
    except ValidationError as error:
        for each in error.errors():
            where = ".".join(map(str, each["loc"])) or "the file"
            position = document.locate((*path, *each["loc"]))
            parsed.errors.append(Problem(position, f"{where}: {each['msg']}"))
        return None
    is_safe = True
    for place, key, known in _unknown_keys(definition, path) if model is Form else ():
        problem = Problem(document.locate(place), f"unknown key '{key}'", suggest(key, known))
        weakens_guard = any(problem.hint == suggest(guard, [guard]) for guard in _GUARDS)
        (parsed.errors if weakens_guard else parsed.warnings).append(problem)
        is_safe &= not weakens_guard
    return definition if is_safe else None


def _unknown_keys(node: Any, path: KeyPath) -> Iterator[tuple[KeyPath, str, list[str]]]:
    if isinstance(node, list):
        for index, each in enumerate(node):
            yield from _unknown_keys(each, (*path, index))
    elif isinstance(node, BaseModel):
        keys = {name: each.alias or name for name, each in type(node).model_fields.items()}
        for key in node.model_extra or ():
            yield (*path, key), key, list(keys.values())
        for name in node.model_fields_set & keys.keys():
            yield from _unknown_keys(getattr(node, name), (*path, keys[name]))
