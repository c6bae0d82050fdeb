"""Checks of the config seed."""

from typing import Any

import sqlalchemy as sa

from playforms.db.database import DatabaseFault
from playforms.db.tables import iso
from playforms.instance import Instance
from playforms.resources import unsupported
from playforms.resources.integrity import Outcome
from playforms.resources.kinds.accounts import User
from playforms.resources.store import TABLES, LazyState
from playforms.seed.model import Section, SeedError
from playforms.seed.read import parse
from playforms.status.row import Check, Row


def config_seed(instance: Instance) -> Row:
    path, applied, failed = (
        str(instance.seeder.path),
        instance.seeder.applied,
        instance.seeder.failed,
    )
    if not applied or not applied.seed:
        return Row(
            "ok", "not configured", {"note": "Set CONFIG_SEED_PATH to declare this instance."}
        )
    if failed:
        times = {"failedAt": iso(failed.at), "appliedAt": iso(applied.at)}
        note = "The configuration applied before is still in force."
        return Row(
            "error",
            "last reload failed",
            {"path": path, "reason": failed.reason, **times, "note": note},
        )
    files = applied.files.reread()
    if files.digest != applied.files.digest:
        note = "The server would not start with this file."
        try:
            parse(files.read(files.seed_path), path, files.limits)
        except OSError as error:
            return Row("error", "unreadable", {"path": path, "reason": str(error), "note": note})
        except SeedError as error:
            value = "not a yaml mapping" if "top level" in error.headline else "unparseable"
            return Row("error", value, {"path": path, "reason": str(error), "note": note})
    sections = applied.seed.section_names
    detail: dict[str, Any] = {"path": path, "sections": sections, "appliedAt": iso(applied.at)}
    declared = applied.seed.sections.get(User, Section()).items
    seeded = (
        user.values["username"]
        for user in instance.store.all(User)
        if user.seeded and not user.values["blocked"]
    )
    if dropped := [name for name in seeded if name not in declared]:
        note = "These users left the seed and can still sign in. Block or delete them."
        return Row(
            "warning",
            f"{len(dropped)} user(s) no longer declared",
            detail | {"users": dropped, "note": note},
        )
    return Row("ok", f"{len(sections)} section(s) declared", detail)


def not_supported(instance: Instance) -> Row:
    seed = instance.seeder.applied and instance.seeder.applied.seed
    names = seed.section_names if seed else []
    reasons = [
        unsupported.SECTIONS[name].reason(name) for name in names if name in unsupported.SECTIONS
    ]
    with instance.database.read() as connection:
        reasons += unsupported.in_records(Outcome(LazyState(instance.store, connection))).values()
    if reasons:
        return Row("warning", f"{len(reasons)} declared but not acted on", {"features": reasons})
    return Row("ok", "nothing declared")


def info(instance: Instance) -> list[dict[str, Any]]:
    if not instance.seeder.path:
        return []
    try:
        with instance.database.read() as connection:
            counts = {
                table.name: connection.scalar(sa.select(sa.func.count()).where(table.c.managed))
                or 0
                for table in TABLES.values()
            }
    except DatabaseFault:
        return []
    total = sum(counts.values())
    detail = {
        "path": str(instance.seeder.path),
        "perTable": {table: count for table, count in counts.items() if count},
        "note": "Managed records are read only; change them in the seed.",
    }
    value = f"{total} managed record(s)" if total else "no managed records"
    return [{"key": "configSeed", "value": value, "detail": detail}]


CHECKS = [
    Check(80, "configSeed", "Config seed", config_seed),
    Check(90, "notSupported", "Not supported", not_supported),
]
