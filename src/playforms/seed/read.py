"""From a file to a `Seed`, or to a `SeedError` with every problem in it. Needs no database."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from playforms import yaml12
from playforms.errors import Position, Problem
from playforms.seed.files import SeedFiles
from playforms.seed.model import Seed, SeedError
from playforms.seed.sections import SectionReader, repeated_sections
from playforms.seed.variables import Expansion
from playforms.yaml12 import Document, KeyPath

_INVALID = "Seed file validation failed: "
_DIRECTORY = (
    "which is a directory, not a file"
    " (a mounted ConfigMap is a directory - point this at the file inside it)"
)


def read(files: SeedFiles, environment: Mapping[str, str] | None, keys_dir: Path) -> Seed:
    """With no `environment`, references are left unresolved and that is no error."""
    document = _parse(_content(files), str(files.seed_path), files.limits)
    expansion = Expansion(files, environment, keys_dir)
    tree = expansion.expand(document.value or {})
    findings = _Findings(document)
    if expansion.unset:
        names = ", ".join(sorted({name for _, name in expansion.unset}))
        findings.headlines.append(f"Seed file references undefined environment variables: {names}")
    for path, name in expansion.unset:
        findings.add(path, f"the environment variable {name} is not set")
    if expansion.refused:
        findings.headlines.append("Seed file has references that cannot be resolved")
    for path, cause in expansion.refused:
        findings.add(path, cause)
    reader = SectionReader(
        expansion.whole, expansion.unresolved, lambda name: files.read(files.beside(name))
    )
    _check(tree, reader, findings)
    variables, unresolved = frozenset(expansion.used), frozenset(expansion.unresolved)
    return findings.accept(Seed(document, files.digest, reader.sections, variables, unresolved))


def read_sent(content: bytes, limits: yaml12.Limits) -> Seed:
    """A seed that came over HTTP, which must reach neither our environment nor our files."""
    document = _parse(content, "request", limits)
    reader, findings = SectionReader(set(), set(), None), _Findings(document)
    _check(document.value or {}, reader, findings)
    return findings.accept(Seed(document, "", reader.sections, frozenset(), frozenset()))


def _parse(content: bytes, name: str, limits: yaml12.Limits) -> Document:
    try:
        document = Document(content, name, limits)
    except yaml12.YamlError as error:
        raise SeedError(error.message, [error.problem]) from None
    if not isinstance(document.value, dict | None):
        raise _refusal(name, "Seed file must contain a yaml mapping at the top level")
    return document


class _Findings:
    def __init__(self, document: Document) -> None:
        self._document = document
        self.headlines: list[str] = []
        self.problems: list[Problem] = []

    def add(self, path: KeyPath, message: str, hint: str = "") -> None:
        self.problems.append(Problem(self._document.locate(path), message, hint))

    def accept(self, seed: Seed) -> Seed:
        if self.headlines:
            problems = sorted(self.problems, key=lambda problem: problem.position)
            raise SeedError(self.headlines[0], problems, remainder=seed)
        return seed


def _check(tree: dict[str, Any], reader: SectionReader, findings: _Findings) -> None:
    if repeated := repeated_sections(tree):
        findings.headlines.append(_INVALID + "; ".join(message for message, _ in repeated))
    for message, path in repeated:
        findings.add(path, message)
    reader.read(tree)
    if reader.violations:
        findings.headlines.append(_INVALID + " ; ".join(map(str, reader.violations)))
    for violation in reader.violations:
        findings.add(violation.place, str(violation), violation.hint)
    for message, places in reader.clashes():
        findings.headlines.append(message)
        for place in places:
            findings.add(place, message)


def _content(files: SeedFiles) -> bytes:
    points = f"CONFIG_SEED_PATH points to '{files.seed_path}'"
    try:
        return files.read(files.seed_path)
    except FileNotFoundError:
        cause = f"{points} but that file does not exist"
    except IsADirectoryError:
        cause = f"{points} {_DIRECTORY}"
    except OSError as error:
        cause = f"{points} but that file cannot be read: {error.strerror}"
    raise _refusal(str(files.seed_path), cause)


def _refusal(file: str, cause: str) -> SeedError:
    return SeedError(cause, [Problem(Position(file), cause)])
