"""Everything that can be said of a seed without a database."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from playforms.errors import Problem
from playforms.seed.files import SeedFiles
from playforms.seed.model import SeedError
from playforms.seed.plan import EMPTY, locate, not_supported, plan
from playforms.seed.read import read
from playforms.settings import Settings


@dataclass
class Verdict:
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)


def check(path: Path, environment: Mapping[str, str] | None, settings: Settings) -> Verdict:
    """With no `environment`, references are checked for their form alone."""
    verdict = Verdict()
    try:
        seed = read(SeedFiles(path, settings.yaml_limits), environment, settings.keys_dir)
    except SeedError as error:
        if error.remainder is None:
            return Verdict(error.problems)
        seed, verdict.errors = error.remainder, list(error.problems)
    is_whole = not verdict.errors
    for breach in plan(seed, EMPTY).breaches:
        item = seed.sections[breach.kind].items[breach.name]
        if (*item.path, breach.field) in seed.unresolved:
            continue
        problem = locate(seed, breach)
        if not breach.is_missing_reference:
            verdict.errors.append(problem)
        elif is_whole:
            hint = "it is not in this file, so it must be in the database already"
            verdict.warnings.append(Problem(problem.position, problem.message, hint))
    verdict.warnings += not_supported(seed)
    for problems in (verdict.errors, verdict.warnings):
        problems.sort(key=lambda problem: problem.position)
    return verdict
