"""Keys that are each valid, and make no sense together."""

from collections import Counter
from collections.abc import Iterator

from playforms.errors import Problem, suggest
from playforms.forms.blueprint import Place
from playforms.forms.definition import AWX_TYPES, UNSUPPORTED_TYPES, Form, Launchable
from playforms.forms.fields import FormField

_STEP_NEEDS = {"ansible": "playbook", **dict.fromkeys(AWX_TYPES, "template")}
_FORM_NEEDS = _STEP_NEEDS | {"multistep": "steps", "subform": "fields"}
_FIELD_NEEDS = {"list": "subform", "table": "table_fields", "html": "expression"}


def errors(form: Form, place: Place) -> Iterator[Problem]:
    """With any of these, the form does not load."""
    yield from _launch_errors(form, f"form '{form.name}'", _FORM_NEEDS, place)
    for at, step in enumerate(form.steps):
        subject = f"form '{form.name}', step '{step.name}'"
        yield from _launch_errors(step, subject, _STEP_NEEDS, place.at("steps", at))
    for at, field in enumerate(form.fields):
        needed = "db_config" if field.query else _FIELD_NEEDS.get(field.type)
        if needed and not getattr(field, needed):
            key = FormField.model_fields[needed].alias
            yield _about(form, field, f"it needs '{key}'", place.at("fields", at))


def warnings(form: Form, place: Place) -> Iterator[Problem]:
    seen = Counter[str]()
    for at, field in enumerate(form.fields):
        here, has_source = place.at("fields", at), field.expression or field.query
        seen[field.name] += 1
        if seen[field.name] > 1:
            yield _about(form, field, "an earlier field has this name, so it is left out", here)
        if field.refresh and not has_source:
            message = "'refresh' needs an expression or a query to run again"
            yield _about(form, field, message, here.at("refresh"))
        if field.jq and not field.query:
            yield _about(form, field, "'jq' applies only to a query", here.at("jq"))
        if field.is_choice and not has_source and field.values is None:
            yield _about(form, field, "it has no options", here)


def _launch_errors(
    given: Launchable, subject: str, needs: dict[str, str], place: Place
) -> Iterator[Problem]:
    if given.type in UNSUPPORTED_TYPES:
        message = f"{subject}: the type '{given.type}' is not supported"
        yield Problem(place.at("type").position, message)
    elif given.type not in needs:
        message = f"{subject}: the type must be one of {', '.join(needs)}"
        yield Problem(place.at("type").position, message, suggest(given.type, needs))
    elif (key := needs[given.type]) not in given.model_fields_set:
        yield Problem(place.position, f"{subject}: the type '{given.type}' needs '{key}'")


def _about(form: Form, field: FormField, message: str, place: Place) -> Problem:
    return Problem(place.position, f"form '{form.name}', field '{field.name}': {message}")
