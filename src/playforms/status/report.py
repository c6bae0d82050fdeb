"""The Status page: every check's row, and the worst of them."""

import importlib
import pkgutil
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from playforms.errors import PlayformsError
from playforms.instance import Instance
from playforms.status import checks
from playforms.status.checks import seed, system
from playforms.status.row import Check, Row

MODULES = [
    importlib.import_module(module.name)
    for module in pkgutil.iter_modules(checks.__path__, f"{checks.__name__}.")
]
CHECKS: list[Check] = sorted(
    (check for module in MODULES for check in module.CHECKS), key=lambda check: check.position
)
TITLES = {check.key: check.title for check in CHECKS}
_WORST_FIRST = ("error", "warning", "ok")


def health(instance: Instance) -> dict[str, Any]:
    rows = [{"key": check.key, **asdict(_run(check.run, instance))} for check in CHECKS]
    counts = Counter(row["status"] for row in rows)
    return {
        "status": next(status for status in _WORST_FIRST if counts[status]),
        "summary": {status: counts[status] for status in reversed(_WORST_FIRST)},
        "checks": rows,
        "info": [*system.info(instance), *seed.info(instance)],
    }


def _run(check: Callable[[Instance], Row], instance: Instance) -> Row:
    try:
        return check(instance)
    except (PlayformsError, OSError) as error:
        return Row("error", "failed", str(error))
