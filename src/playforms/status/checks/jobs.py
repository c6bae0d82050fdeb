"""Checks of the processes that run jobs, of their queues, and of what jobs send out."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from playforms.db.tables import now
from playforms.instance import Instance
from playforms.jobs.plan import LOCAL_QUEUE, runner_queue
from playforms.jobs.tables import ACTIVE, ENDED, jobs, schedules
from playforms.resources.kinds.runner import Runner
from playforms.seed.apply import applied_digest
from playforms.status.row import Check, Row

if TYPE_CHECKING:
    from prometheus_client import Metric

_SHOWN = ("role", "state", "version", "started_at", "seen_at", "capacity", "queues")


def nodes(instance: Instance) -> Row:
    every = [each for each in instance.jobs.nodes.all(fresh=True) if each["state"] != "stopped"]
    own = instance.jobs.nodes.own_id
    facts = {n["id"]: instance.seeder.node_facts() if n["id"] == own else n["facts"] for n in every}
    detail = {
        f"{n['name']} ({n['id'][:6]})": {k: n[k] for k in _SHOWN} | facts[n["id"]] for n in every
    }
    in_force = applied_digest(instance.store)
    if silent := sum(each["state"] == "silent" for each in every):
        return Row("warning", f"{silent} of {len(every)} silent", detail)
    if behind := sum(
        f.get("seed", in_force) != in_force or f.get("seed_failed", False) for f in facts.values()
    ):
        return Row("warning", f"{behind} of {len(every)} with another or a broken seed", detail)
    return Row("ok", f"{len(every)} running", detail)


def queues(instance: Instance) -> Row:
    counts = _counts(instance, jobs.c.status, jobs.c.status.in_(ACTIVE))
    waiting = _counts(instance, jobs.c.queue, jobs.c.status == "queued")
    value = (
        f"{counts['running']} running, {counts['queued']} queued, {counts['approve']} to approve"
    )
    detail: dict[str, Any] = {"queued": {name or "form limits": n for name, n in waiting.items()}}
    if waiting[LOCAL_QUEUE] and not instance.jobs.nodes.serves(LOCAL_QUEUE):
        return Row("error", value, detail | {"note": "No process runs playbooks."})
    return Row("ok", value, detail if waiting else None)


def runners(instance: Instance) -> Row:
    every = [each.record for each in instance.store.all(Runner) if each.values["enabled"]]
    queued = (runner.name for runner in every if runner.type == "rte")
    if idle := [name for name in queued if not instance.jobs.nodes.serves(runner_queue(name))]:
        advice = {name: f"start `playforms worker --runner {name}`" for name in idle}
        return Row("error", f"{len(idle)} of {len(every)} served by no process", advice)
    return Row("ok", f"{len(every)} configured" if every else "none configured")


def failed_schedules(instance: Instance) -> Row:
    query = sa.select(schedules.c.name, schedules.c.status, schedules.c.output)
    with instance.database.read() as connection:
        active = connection.execute(query.where(schedules.c.paused.is_not(True))).all()
    if failed := {row.name: row.output for row in active if row.status == "failed"}:
        return Row("warning", f"{len(failed)} did not launch", failed)
    return Row("ok", f"{len(active)} active")


def metrics(instance: Instance) -> Iterator["Metric"]:
    from prometheus_client.core import GaugeMetricFamily

    active = _counts(instance, jobs.c.status, jobs.c.status.in_(ACTIVE))
    ended = _counts(instance, jobs.c.status, jobs.c.end > now() - timedelta(days=1))
    waiting = _counts(
        instance, jobs.c.queue, (jobs.c.status == "queued") & jobs.c.queue.is_not(None)
    )
    living = (n for n in instance.jobs.nodes.all() if n["state"] != "stopped")
    families: list[tuple[str, str, list[str], dict[Any, int]]] = [
        ("af_jobs", "Jobs that have not ended.", ["status"], {(s,): active[s] for s in ACTIVE}),
        (
            "af_jobs_ended_24h",
            "Jobs that ended in a day.",
            ["status"],
            {(s,): ended[s] for s in ENDED},
        ),
        (
            "playforms_queued_jobs",
            "Jobs in each queue.",
            ["queue"],
            {(q,): n for q, n in waiting.items()},
        ),
        (
            "af_nodes",
            "Processes.",
            ["role", "alive"],
            Counter((n["role"], str(n["state"] != "silent").lower()) for n in living),
        ),
    ]
    for name, description, labels, samples in families:
        family = GaugeMetricFamily(name, description, labels=labels)
        for values, count in samples.items():
            family.add_metric(values, count)
        yield family


def _counts(instance: Instance, by: sa.Column[Any], where: Any) -> Counter[str]:
    query = sa.select(by, sa.func.count()).where(where).group_by(by)
    with instance.database.read() as connection:
        return Counter(dict(connection.execute(query).all()))


CHECKS = [
    Check(32, "nodes", "Nodes", nodes),
    Check(34, "jobs", "Jobs", queues),
    Check(36, "runners", "Runners", runners),
    Check(38, "schedules", "Schedules", failed_schedules),
]
