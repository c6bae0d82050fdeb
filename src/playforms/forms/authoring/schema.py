"""A JSON Schema of form files, for editors."""

from typing import Any

from playforms.forms.definition import AWX_TYPES, Form

# The other spellings and shapes that loading turns into the declared ones.
_TEXT: dict[str, Any] = {"type": ["string", "number", "boolean", "null"]}
_TEXTS: dict[str, Any] = {"type": ["string", "number", "array", "null"]}
_ALSO: dict[str, dict[str, Any]] = {
    "Launchable": {"awx": _TEXT, "job": _TEXT, "scm_branch": _TEXT}
    | dict.fromkeys(("limit", "tags", "varsFiles"), _TEXTS),
    "Form": {"type": {"enum": ["ansible", *AWX_TYPES, "multistep", "subform"]}}
    | {"userExtravars": _TEXTS},
    "Step": {"type": {"enum": ["ansible", *AWX_TYPES]}},
    "Notifications": {"on": {"type": "array"}},
    "FormField": {"regexDescription": _TEXT, "accept": _TEXTS, "model": _TEXTS}
    | {"regex": {"anyOf": [{"type": "string"}, {"$ref": "#/$defs/Pattern"}]}},
}


def form_schema() -> dict[str, Any]:
    form = Form.model_json_schema(by_alias=True)
    definitions = form.pop("$defs") | {"Form": form}
    for name, definition in definitions.items():
        properties = definition.get("properties", {})
        for each in properties.values():
            each.pop("title", None)
            each |= _TEXT if each.get("type") == "string" and "enum" not in each else {}
        properties |= _ALSO["Launchable"] if name in ("Form", "Step") else {}
        properties |= _ALSO.get(name, {})
        definition["additionalProperties"] = False
    one = {"$ref": "#/$defs/Form"}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Playforms form file",
        "anyOf": [one, {"type": "array", "items": one}],
        "$defs": definitions,
    }
