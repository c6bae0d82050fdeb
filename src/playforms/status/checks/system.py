"""Checks of what the server stands on."""

import platform
import shutil
from typing import Any

from playforms import __version__
from playforms.db.database import DatabaseFault
from playforms.db.schema import find_gaps
from playforms.db.tables import iso, now
from playforms.instance import Instance
from playforms.status.row import Check, Row

_LOW_DISK_BYTES = 500 * 2**20


def why_not_ready(instance: Instance) -> str:
    if instance.is_stopping:
        return "stopping"
    try:
        instance.database.ping()
    except DatabaseFault:
        return "database unreachable"
    return "" if instance.repositories.has_tried_each else "cloning repositories"


def database(instance: Instance) -> Row:
    instance.database.ping()
    return Row("ok", "connected")


def schema(instance: Instance) -> Row:
    with instance.database.read() as connection:
        missing = find_gaps(connection).names
    return Row("error", "incomplete", {"missing": missing}) if missing else Row("ok", "complete")


def background_tasks(instance: Instance) -> Row:
    if failing := {task.name: task.failure for task in instance.tasks if task.failure}:
        return Row("error", f"{len(failing)} failing", failing)
    return Row("ok", f"{len(instance.tasks)} running")


def forms(instance: Instance) -> Row:
    site = instance.forms.site()
    if problems := [*site.errors, *site.warnings]:
        value = f"{len(site.forms)} loaded, {len(problems)} problem(s)"
        return Row(
            "error" if site.errors else "warning", value, {"problems": list(map(str, problems))}
        )
    return Row("ok", f"{len(site.forms)} loaded")


def repositories(instance: Instance) -> Row:
    rows = {row.values["name"]: row for row in instance.repositories.rows.get()}
    if not rows:
        return Row("ok", "none configured")
    failed = {
        name: row.state["output"] for name, row in rows.items() if row.state["status"] == "failed"
    }
    failed |= {name: why for name, why in instance.repositories.failures.items() if name in rows}
    if missing := [name for name in rows if not instance.repositories.clones.exists(name)]:
        detail = dict.fromkeys(missing, "not cloned") | failed
        return Row("error", f"{len(missing)} of {len(rows)} not cloned", detail)
    value = f"{len(rows) - len(failed)}/{len(rows)} healthy"
    return Row("error", value, failed) if failed else Row("ok", value)


def disk(instance: Instance) -> Row:
    free = shutil.disk_usage(instance.settings.data_dir).free
    return Row("warning" if free < _LOW_DISK_BYTES else "ok", f"{free / 2**30:.1f} GB free")


def info(instance: Instance) -> list[dict[str, Any]]:
    uptime = str(now() - instance.started_at).partition(".")[0]
    rows = [
        ("version", __version__, None),
        ("baseUrl", instance.settings.prefix or "/", None),
        ("database", "SQLite" if instance.database.is_sqlite else "PostgreSQL", None),
        ("uptime", uptime, {"startedAt": iso(instance.started_at)}),
        ("timezone", str(instance.settings.log_tz), None),
        ("platform", f"Python {platform.python_version()} on {platform.system()}", None),
    ]
    return [{"key": key, "value": value, "detail": detail} for key, value, detail in rows]


CHECKS = [
    Check(10, "database", "Database", database),
    Check(20, "schema", "Schema", schema),
    Check(30, "scheduler", "Background tasks", background_tasks),
    Check(60, "forms", "Forms", forms),
    Check(70, "repositories", "Repositories", repositories),
    Check(200, "disk", "Disk", disk),
]
