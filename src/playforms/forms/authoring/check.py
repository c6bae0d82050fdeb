"""Finds what would go wrong in a form once it is opened."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from playforms.errors import Problem, suggest
from playforms.forms.blueprint import (
    PARENT,
    Blueprint,
    Place,
    all_texts,
    dependency_root,
    named_by_rules,
)
from playforms.forms.constants import read_vars_files
from playforms.forms.definition import Category, Form
from playforms.forms.fields import FormField
from playforms.forms.placeholders.template import template
from playforms.forms.placeholders.values import ExpressionError
from playforms.forms.site import Site
from playforms.forms.sources.calls import ANYONE
from playforms.forms.sources.service import Sources
from playforms.settings import Settings

_ALWAYS_THERE = ("__user__", "__repository__")
_SELF = "asks for the credential __self__, so its launch is refused; use `playforms backup`"


@dataclass
class Checker:
    site: Site
    sources: Sources
    settings: Settings
    vars_folder: Path
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def run(self) -> "Checker":
        self.errors += self.site.errors
        self.warnings += self.site.warnings
        read = {
            name: read_vars_files(form, self.vars_folder, self.settings)
            for name, form in self.site.forms.items()
        }
        self.warnings += {problem for _, problems in read.values() for problem in problems}
        shared = {*(self.site.config.constants or ()), *_ALWAYS_THERE}
        # A subform reads the vars files of whichever form holds it.
        for_subforms = {PARENT, *(name for variables, _ in read.values() for name in variables)}
        for name, blueprint in self.site.blueprints.items():
            self._form(blueprint.form, blueprint.place.parent)
            self._fields(blueprint, shared.union(read[name][0] if name in read else for_subforms))
        self.errors.sort(key=lambda problem: problem.position)
        self.warnings.sort(key=lambda problem: problem.position)
        return self

    def _form(self, form: Form, place: Place) -> None:
        subject, config = f"form '{form.name}'", self.site.config
        roles = ["admin", "default", "public", *(role.name for role in config.roles)]
        categories = ["Default", *_category_paths(config.categories)]
        for key, named, known in (
            ("roles", form.roles, roles),
            ("categories", form.categories, categories),
        ):
            for at, name in enumerate(named):
                if name not in known:
                    message = f"{subject}: '{name}' is not among the config's {key}"
                    self._warn(place.at(key, at), message, suggest(name, known))
        asked = [each for part in (form, *form.steps) for each in part.credentials.values()]
        asked += [f"{each.expression} {each.default}" for each in form.fields if each.as_credential]
        if any("__self__" in reference for reference in asked):
            self._warn(place, f"{subject} {_SELF}")
        for at, page in enumerate(form.wizard):
            if isinstance(page.when, str) and page.when:
                check = partial(self.sources.check_expression, template(page.when), local=True)
                self._attempt(
                    check, place.at("wizard", at, "when"), f"{subject}, page '{page.key}'"
                )

    def _fields(self, blueprint: Blueprint, outside: set[str]) -> None:
        known = outside | blueprint.fields.keys()
        for each in blueprint.fields.values():
            place = blueprint.place_of(each)
            subject = f"form '{blueprint.form.name}', field '{each.name}'"
            named = [
                (key, n) for key, text in all_texts(each).items() for n in template(text).names
            ]
            named += [("dependencies", dependency_root(item.name)) for item in each.dependencies]
            for key, name in [*named, *named_by_rules(each).items(), ("from", each.from_)]:
                if name and name not in known:
                    message = f"{subject}: '{name}' is no field and no constant"
                    self._warn(place.at(key), message, suggest(name, known))
            for key, check in self._code_in(each):
                self._attempt(check, place.at(key), subject)
            if each.type == "table":
                self._fields(blueprint.inner(each), known)
        for cycle in blueprint.cycles:
            message = f"form '{blueprint.form.name}': these fields wait for each other: "
            place = blueprint.place_of(blueprint.fields[cycle[0]])
            self._warn(place, message + " → ".join(reversed(cycle)))

    def _code_in(self, each: FormField) -> Iterator[tuple[str, Callable[[], object]]]:
        check = self.sources.check_expression
        if each.expression and not each.is_markup:
            yield "expression", partial(check, template(each.expression), local=each.run_local)
        if each.eval_default and isinstance(each.default, str):
            yield "default", partial(check, template(each.default), local=True)
        if each.jq:
            yield "jq", partial(self.sources.check_jq, each.jq)
        if each.regex:
            yield "regex", partial(self.sources.matches, each.regex.expression, "", ANYONE)

    def _attempt(self, check: Callable[[], object], place: Place, subject: str) -> None:
        try:
            check()
        except ExpressionError as error:
            self.errors.append(Problem(place.position, f"{subject}: {error}"))

    def _warn(self, place: Place, message: str, hint: str = "") -> None:
        self.warnings.append(Problem(place.position, message, hint))


def _category_paths(categories: list[Category]) -> Iterator[str]:
    for category in categories:
        yield category.name
        yield from (f"{category.name}/{path}" for path in _category_paths(category.items))
