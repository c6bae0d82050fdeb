"""The seed's JSON Schema and its reference page, both derived from the declarations."""

import json
from typing import Any

from playforms.resources import unsupported
from playforms.resources.kinds import KINDS
from playforms.resources.kinds.sso import SsoProvider
from playforms.resources.record import Attribute, Lock, Record, attributes
from playforms.seed.sections import SECTION_KINDS, WITHOUT_PRUNE

_WHOLE_REFERENCE = {"type": "string", "pattern": r"^\$\{[^{}]+\}$"}
_HAS_REFERENCE = {"type": "string", "pattern": r"\$\{[^{}]+\}"}
_PRUNE = {
    "description": "Delete, not release, the managed records that are no longer listed.",
    "anyOf": [{"type": "boolean"}, _WHOLE_REFERENCE],
}
_TYPE_WORDS: dict[type, str] = {
    str: "text",
    bool: "boolean",
    int: "number",
    dict: "mapping",
    list: "list",
}
_LOCK_WORDS = {
    Lock.RECORD: "read only once declared",
    Lock.FIELDS: "each declared field is read only",
    Lock.NOTHING: "never locked or deleted",
}


def json_schema() -> dict[str, Any]:
    sections = {name: _section(name, kind) for name, kind in SECTION_KINDS.items()}
    for name, lack in unsupported.SECTIONS.items():
        sections[name] = {"type": "object", "description": lack.reason(name)}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Playforms config seed",
        "type": ["object", "null"],
        "additionalProperties": False,
        "properties": {"version": {"const": 1, "description": "The format's version."}, **sections},
    }


def _section(name: str, kind: type[Record]) -> dict[str, Any]:
    item = kind.model_json_schema()
    for field, schema in item["properties"].items():
        del schema["title"]
        attribute = attributes(kind)[field]
        if schema.get("default", "") is None:
            del schema["default"]
        if attribute.choices or schema.get("type") in ("boolean", "integer"):
            notes = {key: schema.pop(key) for key in ("description", "default") if key in schema}
            reference = _HAS_REFERENCE if attribute.choices else _WHOLE_REFERENCE
            item["properties"][field] = {**notes, "anyOf": [schema, reference]}
    if name == "awx":
        item["required"].remove("type")
    if kind is SsoProvider:
        item["anyOf"] = [{"required": ["client_id", "client_secret"]}, {"required": ["credential"]}]
    if not kind.kind.key:
        return item
    properties = {"items": {"type": "array", "description": "The records.", "items": item}}
    return {
        "type": "object",
        "description": item["description"],
        "additionalProperties": False,
        "required": ["items"],
        "properties": properties | ({} if kind in WITHOUT_PRUNE else {"prune": _PRUNE}),
    }


def reference() -> str:
    lines = [
        "# Seed reference",
        "",
        "Every section and field of [the config seed](seed.md). All sections are optional, as is",
        "`version: 1`. Required fields are in bold. Secrets are encrypted or hashed at rest.",
        "",
        "This page is the output of `playforms seed reference`.",
    ]
    for kind in KINDS:
        shape = "A list under `items`" if kind.kind.key else "One mapping"
        others = [n for n, k in SECTION_KINDS.items() if k is kind and n != kind.kind.section]
        facts = f"{shape}; {_LOCK_WORDS[kind.kind.lock]}. API: `/api/v2/{kind.kind.route}`."
        facts += "".join(f" Also read from `{name}`." for name in others)
        lines += ["", f"## {kind.kind.section}", "", str(kind.__doc__), facts, ""]
        lines += ["| Field | Type | Default | Meaning |", "|---|---|---|---|"]
        lines += [_row(attribute) for attribute in attributes(kind).values()]
    lines += ["", "## Not supported", "", "Accepted, named in Status, and not acted on:", ""]
    lines += [f"- {lack.feature}" for lack in unsupported.NOT_SUPPORTED]
    return "\n".join(lines) + "\n"


def _row(field: Attribute) -> str:
    name = f"**`{field.name}`**" if field.required else f"`{field.name}`"
    kind = ", ".join(f"`{choice}`" for choice in field.choices if choice) or _TYPE_WORDS[field.type]
    shows_default = not field.required and (field.default or field.default is False)
    default = f"`{json.dumps(field.default)}`".replace('"', "") if shows_default else ""
    return f"| {name} | {'secret' if field.is_secret else kind} | {default} | {field.description} |"
