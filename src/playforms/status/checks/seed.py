"""Checks of the config seed."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from playforms.db.database import DatabaseFault
from playforms.db.tables import iso
from playforms.instance import Instance
from playforms.resources import unsupported
from playforms.resources.integrity import Outcome
from playforms.resources.kinds.accounts import User
from playforms.resources.store import TABLES, LazyState
from playforms.seed.apply import applied_digest
from playforms.seed.model import Section, Seed, SeedError
from playforms.seed.overview import drift
from playforms.seed.seeder import Attempt
from playforms.status.row import Check, Row

if TYPE_CHECKING:
    from prometheus_client import Metric


def config_seed(instance: Instance) -> Row:
    seeder = instance.seeder
    if seeder.path:
        with suppress(DatabaseFault):
            seeder.catch_up()
    applied, failed = seeder.applied, seeder.failed
    if not applied or not applied.seed:
        return Row(
            "ok", "not configured", {"note": "Set CONFIG_SEED_PATH to declare this instance."}
        )
    detail: dict[str, Any] = {"path": str(seeder.path), "appliedAt": iso(applied.at)}
    if failed:
        detail |= {"reason": failed.reason, "failedAt": iso(failed.at)}
        note = "The configuration applied before is still in force."
        return Row("error", "last reload failed", detail | {"note": note})
    detail["sections"] = sections = applied.seed.section_names
    concerns = list(_concerns(instance, applied, applied.seed))
    for concern in reversed(concerns):
        detail |= concern.detail
    worst = concerns[0] if concerns else Row("ok", f"{len(sections)} section(s) declared")
    return Row(worst.status, worst.value, detail)


def _concerns(instance: Instance, applied: Attempt, seed: Seed) -> Iterator[Row]:
    """The gravest first."""
    if applied.files.reread().digest != applied.files.digest:
        try:
            instance.seeder.preview()
        except SeedError as error:
            # A poll is about to fail on it. Without one, nothing has gone wrong yet.
            note = "The server would not start with this file."
            status: Any = "error" if instance.seeder.tasks() else "warning"
            yield Row(status, _kind_of_refusal(error), {"reason": str(error), "note": note})
    if (in_force := applied_digest(instance.store)) != seed.digest:
        note = "Another replica or a command applied other content since this process did."
        hashes = {"ownHash": seed.digest, "appliedHash": in_force, "note": note}
        yield Row("warning", "differs from the seed applied last", hashes)
    elif drifted := drift(instance.store, seed):
        listed = [f"{record} ({how})" for record, how in drifted.items()]
        note = "They were changed in the database. Applying the seed undoes that."
        yield Row("warning", f"{len(drifted)} record(s) drifted", {"drift": listed, "note": note})
    declared = seed.sections.get(User, Section()).items
    active = (u for u in instance.store.all(User) if u.seeded and not u.values["blocked"])
    if dropped := [name for user in active if (name := user.values["username"]) not in declared]:
        note = "These users left the seed and can still sign in. Block or delete them."
        yield Row(
            "warning",
            f"{len(dropped)} user(s) no longer declared",
            {"users": dropped, "note": note},
        )


def _kind_of_refusal(error: SeedError) -> str:
    kinds = {
        "CONFIG_SEED_PATH": "unreadable",
        "Invalid YAML": "unparseable",
        "Seed file must contain": "not a yaml mapping",
    }
    return next(
        (kind for start, kind in kinds.items() if error.headline.startswith(start)), "invalid"
    )


def metrics(instance: Instance) -> Iterator["Metric"]:
    from prometheus_client.core import GaugeMetricFamily

    applied, failed = instance.seeder.applied, instance.seeder.failed
    if not applied:
        return
    last = failed or applied
    for name, meaning, value in (
        ("last_reload_successful", "Whether the last apply of the seed worked.", not failed),
        ("last_reload_timestamp_seconds", "When it was tried.", last.at.timestamp()),
        ("last_reload_duration_seconds", "How long it took.", last.seconds),
        ("last_success_timestamp_seconds", "When an apply last worked.", applied.at.timestamp()),
    ):
        yield GaugeMetricFamily(f"playforms_seed_{name}", meaning, float(value))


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
