"""The Status page: every check's row, and the worst of them."""

from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from playforms.errors import PlayformsError
from playforms.instance import Instance
from playforms.status import seed, system
from playforms.status.row import Row

# In the order of the page: the key in the API, the title, and the check.
CHECKS: list[tuple[str, str, Callable[[Instance], Row]]] = [
    ("database", "Database", system.database),
    ("schema", "Schema", system.schema),
    ("scheduler", "Background tasks", system.background_tasks),
    ("forms", "Forms", system.forms),
    ("repositories", "Repositories", system.repositories),
    ("configSeed", "Config seed", seed.config_seed),
    ("notSupported", "Not supported", seed.not_supported),
    ("disk", "Disk", system.disk),
]
TITLES = {key: title for key, title, _ in CHECKS}
_WORST_FIRST = ("error", "warning", "ok")


def health(instance: Instance) -> dict[str, Any]:
    checks = [{"key": key, **asdict(_run(check, instance))} for key, _, check in CHECKS]
    counts = Counter(check["status"] for check in checks)
    return {
        "status": next(status for status in _WORST_FIRST if counts[status]),
        "summary": {status: counts[status] for status in reversed(_WORST_FIRST)},
        "checks": checks,
        "info": [*system.info(instance), *seed.info(instance)],
    }


def _run(check: Callable[[Instance], Row], instance: Instance) -> Row:
    try:
        return check(instance)
    except (PlayformsError, OSError) as error:
        return Row("error", "failed", str(error))
