"""The forms and config that a set of files makes up."""

import re
from dataclasses import dataclass, field
from typing import Any

from playforms.auth.roles import Identity
from playforms.errors import Forbidden, NotFound, Problem, suggest
from playforms.forms.blueprint import Blueprint
from playforms.forms.definition import Config, Form
from playforms.forms.extravars import paths_of
from playforms.forms.files import Parsed


@dataclass(frozen=True, eq=False)
class Site:
    config: Config
    # In the order of their tiles.
    forms: dict[str, Form]
    # Those of subforms too.
    blueprints: dict[str, Blueprint]
    # By form: the clone that it is in.
    repositories: dict[str, dict[str, str]]
    errors: list[Problem]
    warnings: list[Problem]
    # What a front door has made of this site, to serve it again.
    rendered: dict[Any, Any] = field(default_factory=dict)
    _visible: dict[tuple[str, ...], list[Form]] = field(default_factory=dict)

    def visible_to(self, user: Identity) -> list[Form]:
        if user.roles not in self._visible:
            self._visible[user.roles] = [f for f in self.forms.values() if user.has_any(f.roles)]
        return self._visible[user.roles]

    def open(self, name: str, user: Identity) -> Form:
        if (form := self.forms.get(name)) is None:
            raise NotFound(f"No form named '{name}'")
        if not user.has_any(form.roles):
            raise Forbidden("No access", f"You do not have access to the form '{name}'")
        return form

    def secret_keys(self, form_name: str, mask: re.Pattern[str]) -> re.Pattern[str]:
        """As `mask`, and also the keys under which this form has a password."""
        holders = [
            b
            for name, b in self.blueprints.items()
            if name == form_name or b.form.type == "subform"
        ]
        fields = [f for each in holders for top in each.listed for f in (top, *top.table_fields)]
        paths = (p for f in fields if f.type == "password" for p in [(f.name,), *paths_of(f, "")])
        exact = {f"^{re.escape(str(path[-1]))}$" for path in paths}
        return re.compile("|".join([mask.pattern, *sorted(exact)]), re.IGNORECASE)


def assemble(config: Config, files: list[Parsed]) -> Site:
    errors = [problem for file in files for problem in file.errors]
    warnings = [problem for file in files for problem in file.warnings]
    blueprints: dict[str, Blueprint] = {}
    subforms: dict[str, Blueprint] = {}
    repositories = {}
    for file in files:
        for form, place in file.forms:
            if form.name in blueprints:
                message = f"an earlier form is named '{form.name}' too"
                warnings.append(Problem(place.position, message))
                continue
            blueprints[form.name] = Blueprint(form, form.fields, place.at("fields"), subforms)
            repositories[form.name] = file.repository
    subforms |= {name: each for name, each in blueprints.items() if each.form.type == "subform"}
    while lacking := _lacking_a_subform(blueprints, subforms):
        for name, problem in lacking.items():
            errors.append(problem)
            del blueprints[name]
            subforms.pop(name, None)
    forms = (each.form for each in blueprints.values() if each.form.type != "subform")
    tiles = {f.name: f for f in sorted(forms, key=lambda form: (form.order, form.name.casefold()))}
    return Site(config, tiles, blueprints, repositories, errors, warnings)


def _lacking_a_subform(
    blueprints: dict[str, Blueprint], subforms: dict[str, Blueprint]
) -> dict[str, Problem]:
    lacking = {}
    for name, blueprint in blueprints.items():
        form = blueprint.form
        named = {
            "fields": [f.subform for f in form.fields],
            "wizard": [p.subform for p in form.wizard],
        }
        for key, names in named.items():
            for at, wanted in enumerate(names):
                if wanted and wanted not in subforms:
                    position = blueprint.place.parent.at(key, at, "subform").position
                    message = f"form '{name}': no subform named '{wanted}' has loaded"
                    lacking[name] = Problem(position, message, suggest(wanted, subforms))
    return lacking
