"""Reads form files and the base config into definitions, with every problem and its place."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from playforms import yaml12
from playforms.errors import Position, Problem, suggest
from playforms.forms import coherence
from playforms.forms.blueprint import Place
from playforms.forms.definition import Config, Form
from playforms.forms.fields import Definition
from playforms.yaml12 import Document, KeyPath

D = TypeVar("D", bound=Definition)

# A key that looks like one of these is a guard that would silently be lost.
_GUARDS = (
    "abortable", "allowDelete", "allowInsert", "allowRelaunch", "approval", "check",
    "disableRelaunch", "hide", "ifExtraVar", "limit", "maxLength", "maxSize", "maxValue",
    "minLength", "minSize", "minValue", "noOutput", "notIn", "readonly", "readonlyColumns", "regex",
    "required", "roles", "sameAs", "validIf", "validIfNot",
)  # fmt: skip
_KINDS = {"'fields'": "field", "'tableFields'": "column", "'steps'": "step", "'roles'": "role"}
_PLAINER = {"missing": "is missing", "model_type": "should be a mapping of keys"}
_YTT = re.compile(rb"(?m)(?:^[ \t]*|[:-] )#@ ?(?:load\(|def |if |for |data\.values\b)")


@dataclass
class Parsed:
    """What one file gave."""

    # The text of a config file, kept to fall back on.
    data: bytes = b""
    is_config: bool = False
    config: Config | None = None
    forms: list[tuple[Form, Place]] = field(default_factory=list)
    # The name and folder of the clone that it is in.
    repository: dict[str, str] = field(default_factory=dict)
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


def form_files(folder: Path) -> list[Path]:
    return [folder / name for name in form_file_names(folder)]


def form_file_names(folder: Path) -> list[str]:
    """Hidden names, such as a ConfigMap's `..data`, are skipped. Links are followed."""
    found, visited = [], set()
    for parent, folders, files in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        folders[:] = [] if real in visited else [name for name in folders if name[0] != "."]
        if real not in visited:
            names = (n for n in files if n[0] != "." and n.lower().endswith((".yml", ".yaml")))
            within = Path(parent).relative_to(folder).parts
            found += [(*within, name) for name in names]
        visited.add(real)
    return ["/".join(parts) for parts in sorted(found)]


def parse(data: bytes, name: str, limits: yaml12.Limits, *, is_config: bool) -> Parsed:
    parsed = Parsed(data if is_config else b"", is_config)
    try:
        document = Document(data, name, limits)
    except yaml12.YamlError as error:
        return Parsed(is_config=is_config, errors=[error.problem])
    if template := _YTT.search(data):
        position = Position(name, data.count(b"\n", 0, template.start()) + 1)
        problem = Problem(position, "ytt is not supported", "render the file with ytt first")
        return Parsed(is_config=is_config, errors=[problem])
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
        named = entry | {"source": name} if isinstance(entry, dict) else entry
        if form := _validate(Form, document, path, named, parsed):
            place = Place(document, path)
            errors = list(coherence.errors(form, place))
            parsed.errors += errors
            parsed.warnings += coherence.warnings(form, place)
            parsed.forms += [] if errors else [(form, place)]
    return parsed


def _validate(
    model: type[D], document: Document, path: KeyPath, data: Any, parsed: Parsed
) -> D | None:
    try:
        definition = model.model_validate(data)
    except ValidationError as error:
        # A key that takes several shapes fails once for each; the first says enough.
        by_place: dict[Position, Problem] = {}
        for each in error.errors():
            position = document.locate((*path, *each["loc"]))
            subject = _subject(data, each["loc"], is_missing=each["type"] == "missing")
            message = _PLAINER.get(each["type"]) or each["msg"].replace("Input should", "should")
            spot = position if each["type"] != "missing" else Position(subject)
            by_place.setdefault(spot, Problem(position, f"{subject} {message}"))
        parsed.errors += by_place.values()
        return None
    is_safe = True
    for place, key, known in _unknown_keys(definition, path) if model is Form else ():
        problem = Problem(document.locate(place), f"unknown key '{key}'", suggest(key, known))
        weakens_guard = any(problem.hint == suggest(guard, [guard]) for guard in _GUARDS)
        (parsed.errors if weakens_guard else parsed.warnings).append(problem)
        is_safe &= not weakens_guard
    return definition if is_safe else None


def _subject(data: Any, steps: KeyPath, *, is_missing: bool) -> str:
    """Such as "form 'VM', field 'size': 'refresh'"."""
    owners, key, kind = [], "the entry", "form"
    for step in steps:
        if isinstance(data, dict) and data.get("name") and kind:
            owners.append(f"{kind} '{data['name']}'")
        kind = _KINDS.get(key, "") if isinstance(step, int) else ""
        if isinstance(data, dict) and (step in data or is_missing):
            key, data = f"'{step}'", data.get(step)
        elif isinstance(data, list) and isinstance(step, int):
            data = data[step]
        else:
            break
    return f"{', '.join(owners)}: {key}" if owners else key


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
