"""A record as the controls of an HTML form, and what that form sends as an edit."""

import json
import re
from base64 import b64encode
from dataclasses import dataclass
from typing import Any

from annotated_types import MinLen
from pydantic import PlainValidator
from starlette.datastructures import FormData, UploadFile

from playforms.errors import Invalid
from playforms.resources.editor import locked_fields
from playforms.resources.kinds import BY_SECTION
from playforms.resources.record import Attribute, Image, Mark, Record, Refers, Values, attributes
from playforms.resources.state import Stored
from playforms.resources.store import Store
from playforms.web.admin.hints import hints_for

_WORDS = {
    **{word: word.upper() for word in ("api", "ca", "dn", "id", "kv", "mb", "pvwa", "rte")},
    **{word: word.upper() for word in ("tls", "ttl", "uri", "url")},
    "db": "database",
    "pw": "password",
    "cert": "certificate",
    "certs": "certificates",
    "ref": "path",
    "groupfilter": "group filter",
}
_IDLE = re.compile(r"stored only|not supported", re.IGNORECASE)


@dataclass(frozen=True)
class Control:
    field: Attribute
    widget: str
    # Of a secret, only whether there is one.
    value: Any
    choices: tuple[str, ...]
    is_locked: bool
    # The types of record that use it; empty for all.
    types: str

    @property
    def is_idle(self) -> bool:
        """Kept so that AnsibleForms' seeds load, with no effect here."""
        return bool(_IDLE.search(self.field.description))

    @property
    def is_clearable(self) -> bool:
        """Whether it holds something that leaving it blank would keep."""
        is_kept = self.widget == "image" or Mark.SECRET in self.field.marks
        return is_kept and bool(self.value) and not self.is_locked and not self.field.mark(MinLen)


def label(name: str) -> str:
    parts = re.split(r"_|(?=[A-Z])", name.removeprefix("is_"))
    words = " ".join(_WORDS.get(word, word) for word in map(str.lower, parts))
    return words[:1].upper() + words[1:]


def controls(store: Store, stored: Stored[Any]) -> list[Control]:
    hints, locked = hints_for(stored.kind), locked_fields(stored)
    return [
        Control(
            field,
            _widget(field, value),
            _shown(field, value),
            _choices(store, field, value),
            field.name in locked,
            # What holds a value stays in sight, whatever the type.
            hints.types_using(field.name) if value == field.default else "",
        )
        for field, value in _editable(stored)
    ]


def edit_from(stored: Stored[Any], form: FormData) -> Values:
    """A secret or an image that is left blank is kept, unless its `clear` box is ticked."""
    locked, body = locked_fields(stored), dict[str, Any]()
    for field, value in _editable(stored):
        name, widget = field.name, _widget(field, value)
        sent = form.get(name, "")
        if name in locked:
            continue
        if widget == "image" and isinstance(sent, UploadFile) and sent.size:
            body[name] = _data_uri(sent)
        elif field.is_secret and sent:
            body[name] = _lines(sent)
        elif widget == "image" or field.is_secret:
            body |= {name: ""} if name in form.getlist("clear") else {}
        elif widget == "ticks":
            body[name] = list(map(str, form.getlist(name)))
        elif widget == "lines":
            body[name] = [line.strip() for line in str(sent).splitlines() if line.strip()]
        # A browser changes line ends, which is no edit.
        elif widget == "switch" or _lines(sent) != _lines(value) or not stored.id:
            body[name] = _lines(sent)
    return body


def _editable(stored: Stored[Any]) -> list[tuple[Attribute, Any]]:
    kind: type[Record] = stored.kind
    fields, derived = attributes(kind), hints_for(kind).derived.split()
    return [(fields[name], value) for name, value in stored.values.items() if name not in derived]


def _widget(field: Attribute, value: Any) -> str:
    if field.mark(Image):
        return "image"
    if field.mark(Refers):
        return "ticks" if field.type is list else "select"
    if field.choices:
        return "select"
    if field.type is list:
        return "json" if field.mark(PlainValidator) else "lines"
    if Mark.MULTILINE in field.marks or (field.type is str and "\n" in value):
        return "textarea"
    plain = "password" if field.is_secret else "text"
    return {bool: "switch", int: "number", dict: "json"}.get(field.type, plain)


def _shown(field: Attribute, value: Any) -> Any:
    if field.is_secret:
        return bool(value)
    if (widget := _widget(field, value)) == "json":
        return json.dumps(value, indent=2, ensure_ascii=False) if value else ""
    return "\n".join(value) if widget == "lines" else "" if value is None else value


def _choices(store: Store, field: Attribute, value: Any) -> tuple[str, ...]:
    if not (refers := field.mark(Refers)):
        return field.choices
    names = set(store.names(BY_SECTION[refers.section]))
    names |= set(value) if field.type is list else {"", value}
    return tuple(sorted(names, key=str.casefold))


def _lines(value: object) -> str:
    return str(value).replace("\r\n", "\n")


def _data_uri(upload: UploadFile) -> str:
    media_type = (upload.content_type or "").replace("vnd.microsoft.icon", "x-icon")
    if not media_type.startswith("image/"):
        raise Invalid("This file is not an image")
    return f"data:{media_type};base64,{b64encode(upload.file.read()).decode()}"
