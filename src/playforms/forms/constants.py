"""What placeholders read besides the fields."""

from pathlib import Path
from typing import Any

from playforms import yaml12
from playforms.auth.roles import Identity
from playforms.errors import Position, Problem
from playforms.forms.definition import Config, Form
from playforms.forms.placeholders.values import Origin, Value
from playforms.forms.sources.files import in_data_dir, read_yaml
from playforms.settings import Settings


def constants(
    config: Config, variables: dict[str, Any], repository: dict[str, str], user: Identity
) -> dict[str, Value]:
    written = (config.constants or {}) | variables | {"__repository__": repository}
    values = {name: Value(data, Origin.AUTHOR) for name, data in written.items()}
    return values | {"__user__": Value(user.as_json(), Origin.OUTSIDE)}


def read_vars_files(
    form: Form, folder: Path, settings: Settings
) -> tuple[dict[str, Any], list[Problem]]:
    """Merged in order. A bad file is named and skipped."""
    merged: dict[str, Any] = {}
    problems = []
    for name in form.vars_files:
        try:
            data = read_yaml(in_data_dir(name, folder, settings.data_dir), settings.yaml_limits)
        except OSError as error:
            problems.append(Problem(Position(name), f"cannot be read: {error.strerror}"))
        except yaml12.YamlError as error:
            problems.append(error.problem)
        else:
            if isinstance(data, dict):
                merged = _merged(merged, data)
            elif data is not None:
                problems.append(Problem(Position(name), "must hold a map"))
    return merged, problems


def _merged(earlier: Any, later: Any) -> Any:
    if isinstance(earlier, dict) and isinstance(later, dict):
        return earlier | {key: _merged(earlier.get(key), item) for key, item in later.items()}
    if isinstance(earlier, list) and isinstance(later, list):
        shared = min(len(earlier), len(later))
        return [*map(_merged, earlier, later), *earlier[shared:], *later[shared:]]
    return later
