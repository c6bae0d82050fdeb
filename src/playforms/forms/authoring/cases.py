"""Runs the tests that an author wrote for their forms."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from pydantic import ConfigDict, Field, ValidationError

from playforms import yaml12
from playforms.auth.roles import Principal, resolve
from playforms.errors import PlayformsError, Position, causes
from playforms.forms import extravars
from playforms.forms.cells import Filling
from playforms.forms.drafts import Draft
from playforms.forms.fields import Definition
from playforms.forms.filler import Filler
from playforms.forms.inputs import as_yaml
from playforms.forms.site import Site


class Case(Definition):
    model_config = ConfigDict(extra="forbid")

    name: str = ""
    form: str
    user: str = "local/tester"
    groups: list[str] = Field(["local/admins"])
    time_zone: ZoneInfo = ZoneInfo("UTC")
    locale: str = "en-US"
    answers: dict[str, Any] = Field(default_factory=dict)
    # By field: what its expression or query gives.
    sources: dict[str, Any] = Field(default_factory=dict)
    extravars: dict[str, Any] | None = None
    # By field: the rules that it breaks.
    errors: dict[str, str | list[str]] = Field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    position: Position
    name: str
    # Empty if it passed.
    complaints: list[str]


def run_file(path: Path, site: Site, filler: Filler, limits: yaml12.Limits) -> Iterator[Outcome]:
    try:
        document = yaml12.read(path, limits)
    except yaml12.YamlError as error:
        yield Outcome(error.problem.position, path.name, [error.problem.message])
        return
    is_list = isinstance(document.value, list)
    for at, written in enumerate(document.value if is_list else filter(None, [document.value])):
        position, name = document.locate([at] if is_list else []), f"test {at + 1}"
        try:
            case = Case.model_validate(written)
            name = case.name or case.form
            complaints = _run(case, site, filler)
        except ValidationError as error:
            complaints = causes(error.errors())
        except PlayformsError as error:
            complaints = [str(error)]
        yield Outcome(position, name, complaints)


def upload_named(_user: object, name: str) -> dict[str, Any]:
    """In a test, a file's name stands for the file."""
    record = {"originalname": name, "filename": name, "path": name, "size": 0}
    return record | {"mimetype": "application/octet-stream"}


def _run(case: Case, site: Site, filler: Filler) -> list[str]:
    source, _, username = case.user.rpartition("/")
    user = resolve(Principal(username, source or "local", tuple(case.groups)), site.config.roles)
    form, draft = site.open(case.form, user), Draft(case.time_zone.key, case.locale)
    filling, _ = filler.fill(site, form, user, draft, case.answers, canned=case.sources)
    cells = [cell for _, cell in filling.every_cell()]
    names = {name for cell in cells for name in (cell.path, cell.field.name)}
    names |= {page.key for page in form.wizard}
    complaints = [
        f"no field is named '{n}'" for n in (*case.answers, *case.sources) if n not in names
    ]
    complaints += [f"{cell.path} failed: {cell.cause}" for cell in cells if cell.state == "failed"]
    return complaints + _diff(case, filling)


def _diff(case: Case, filling: Filling) -> list[str]:
    broken = {c.path: [each.type for each in c.errors] for _, c in filling.every_cell() if c.errors}
    wanted = {path: [rule] if isinstance(rule, str) else rule for path, rule in case.errors.items()}
    expected: dict[str, Any] = {"errors": wanted}
    got: dict[str, Any] = {"errors": broken}
    if case.extravars is not None:
        expected["extravars"], got["extravars"] = case.extravars, extravars.build(filling)
    before, after = (as_yaml(_in_order(each)).splitlines() for each in (expected, got))
    return list(difflib.unified_diff(before, after, "expected", "got", lineterm=""))


def _in_order(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _in_order(data[key]) for key in sorted(data)}
    return list(map(_in_order, data)) if isinstance(data, list) else data
