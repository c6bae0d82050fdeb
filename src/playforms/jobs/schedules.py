"""Launches at set times. A tick's job has a key of its own, so that replicas launch it once."""

import logging
from collections.abc import Callable
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from playforms import cron
from playforms.auth.roles import ADMIN, Identity, Principal, Role, resolve
from playforms.db.database import DatabaseFault
from playforms.db.tables import iso, now
from playforms.errors import Conflict, Forbidden, Invalid, NotFound, PlayformsError
from playforms.forms.service import Forms
from playforms.jobs.launching import Launcher, Request
from playforms.jobs.schedule_content import Content, Timing
from playforms.jobs.tables import schedules
from playforms.resources import audit
from playforms.resources.store import Store
from playforms.resources.validation import parsed
from playforms.settings import Settings

log = logging.getLogger(__name__)
Schedule = sa.Row[Any]

_SHOWN = ("id", "name", "form", "cron", "timezone", "status", "output", "owner", "last_job_id")
_SERVICE = Principal("Schedule Service", "schedule")


class Schedules:
    def __init__(
        self,
        settings: Settings,
        grace_seconds: int,
        store: Store,
        forms: Forms,
        launcher: Launcher,
        identify: Callable[[Principal], Identity],
    ) -> None:
        self._database, self._zone = store.database, settings.log_tz
        self._grace = timedelta(seconds=grace_seconds)
        self._content = Content(store.cipher, forms, settings.yaml_limits)
        self._forms, self._launcher, self._identify = forms, launcher, identify

    def all(self, user: Identity) -> list[dict[str, Any]]:
        return [self._shown(user, row) for row in self._select(user)]

    def get(self, user: Identity, schedule_id: int) -> dict[str, Any]:
        return self._shown(user, self._one(user, schedule_id))

    def create(self, user: Identity, given: dict[str, Any], ip: str | None) -> int:
        return self._write(user.actor(ip), None, self._row(user, given, None))

    def update(
        self, user: Identity, schedule_id: int, given: dict[str, Any], ip: str | None
    ) -> None:
        before = self._one(user, schedule_id)
        self._write(user.actor(ip), before, self._row(user, given, before))

    def delete(self, user: Identity, schedule_id: int, ip: str | None) -> None:
        self._write(user.actor(ip), self._one(user, schedule_id), None)

    def launch(self, user: Identity, schedule_id: int, ip: str | None) -> int:
        """Now, and as this user."""
        schedule = self._one(user, schedule_id)
        job_id = self._launch(schedule, Request(user, ip, schedule=_as_extravar(schedule)))
        self._record(schedule, job_id, "")
        return job_id

    def launch_due(self) -> None:
        due = schedules.select().where(schedules.c.next_run <= now()).order_by(schedules.c.next_run)
        with self._database.read() as connection:
            found = connection.execute(due).all()
        for schedule in found:
            job_id, problem = None, ""
            try:
                job_id = self._tick(schedule)
            except DatabaseFault:
                raise
            except PlayformsError as error:
                log.error(
                    "The schedule '%s' did not launch: %s", schedule.name, problem := str(error)
                )
            following = (
                None if schedule.one_time_run else self._next(schedule.cron, schedule.timezone)
            )
            self._record(schedule, job_id, problem, next_run=following)

    def _tick(self, schedule: Schedule) -> int:
        if schedule.principal:
            user = self._identify(Principal.load(schedule.principal))
        else:
            user = resolve(_SERVICE, [Role(name=ADMIN, users=[f"schedule/{_SERVICE.username}"])])
        key = f"{schedule.id} {iso(schedule.next_run)}"
        request = Request(user, idempotency_key=key, schedule=_as_extravar(schedule))
        if job_id := self._launcher.earlier(request):
            return job_id
        if now() - schedule.next_run > self._grace:
            raise Conflict(
                f"No server ran at {iso(schedule.next_run)}, or within SCHEDULE_GRACE of it"
            )
        _require_right(user, is_once=bool(schedule.one_time_run))
        return self._launch(schedule, request)

    def _launch(self, schedule: Schedule, request: Request) -> int:
        form = self._forms.site().open(schedule.form, request.user)
        return self._launcher.launch(
            form, self._content.submission(schedule, form, request.user), request
        )

    def _record(self, schedule: Schedule, job_id: int | None, problem: str, **more: Any) -> None:
        outcome = {"status": "failed" if problem else "success", "last_run": now(), **more}
        outcome |= {"last_job_id": job_id, "output": problem or f"Launched job {job_id}"}
        # Not if another replica, or an edit, has moved it on.
        unmoved = schedules.update().filter_by(id=schedule.id, next_run=schedule.next_run)
        with self._database.write() as connection:
            connection.execute(unmoved.values(outcome))

    def _row(
        self, user: Identity, given: dict[str, Any], before: Schedule | None
    ) -> dict[str, Any]:
        earlier = {name: getattr(before, name) for name in Timing.model_fields} if before else {}
        merged = {name: each for name, each in (earlier | given).items() if each is not None}
        timing = parsed(Timing, merged)
        _require_right(user, is_once=timing.one_time_run)
        row, zone = timing.model_dump() | {"next_run": None}, timing.timezone
        if timing.one_time_run:
            if timing.run_at is None:
                raise Invalid("A schedule that runs once needs a time (run_at)")
            local = timing.run_at.tzinfo or self._zone_named(zone)
            row["run_at"] = run_at = timing.run_at.replace(tzinfo=local).astimezone(UTC)
            is_unchanged = before is not None and before.run_at == run_at
            if run_at < now() - timedelta(minutes=1) and not is_unchanged:
                raise Invalid("The time of the schedule has passed")
            row["next_run"] = None if is_unchanged and run_at < now() else run_at
        elif timing.cron:
            row["run_at"], row["next_run"] = None, self._next(timing.cron, zone)
        self._zone_named(zone)
        row["next_run"] = None if timing.paused else row["next_run"]
        if before is None or {*given} & {*Content.KEYS} or timing.form != before.form:
            # It runs with the rights of whoever last said what it runs.
            form = self._forms.site().open(timing.form, user)
            row |= self._content.columns(form, user, given, before)
            row |= {"owner": user.owner, "principal": asdict(user.principal)}
        return row

    def _next(self, expression: str, zone: str | None) -> datetime | None:
        if not cron.is_valid(expression):
            return None
        return cron.next_tick(expression, datetime.now(self._zone_named(zone)))

    def _zone_named(self, name: str | None) -> ZoneInfo:
        return cron.zone_named(name) if name else self._zone

    def _select(self, user: Identity, **wanted: Any) -> list[Schedule]:
        _require_right(user, is_once=True)
        if not user.is_admin and not user.may("manageAllJobs"):
            wanted["owner"] = user.owner
        with self._database.read() as connection:
            return list(
                connection.execute(
                    schedules.select().filter_by(**wanted).order_by(schedules.c.name)
                )
            )

    def _one(self, user: Identity, schedule_id: int) -> Schedule:
        if not (found := self._select(user, id=schedule_id)):
            raise NotFound(f"No schedule with id {schedule_id}")
        return found[0]

    def _shown(self, user: Identity, row: Schedule) -> dict[str, Any]:
        shown = {name: getattr(row, name) for name in _SHOWN}
        shown |= {name: iso(getattr(row, name)) for name in ("run_at", "next_run", "last_run")}
        flags = {"one_time_run": bool(row.one_time_run), "paused": bool(row.paused)}
        extra_vars = self._content.shown(row) if user.may("showExtravars") else ""
        return shown | flags | {"extra_vars": extra_vars, "state": "idle", "queue_id": None}

    def _write(
        self, actor: audit.Actor, before: Schedule | None, row: dict[str, Any] | None
    ) -> int:
        """Creates without a `before`, and deletes without a `row`."""
        statement: sa.Insert | sa.Update | sa.Delete
        if before is None:
            verb, statement = "create", schedules.insert().values(row or {})
        elif row is None:
            verb, statement = "delete", schedules.delete().filter_by(id=before.id)
        else:
            verb, statement = "update", schedules.update().filter_by(id=before.id).values(row)
        earlier = before._asdict() if before else {}
        name, uploads = (earlier | (row or {}))["name"], self._forms.uploads
        try:
            with self._database.write() as connection:
                audit.record(connection, actor, f"schedule.{verb}", name)
                uploads.release(connection, earlier.get("upload_ids") or ())
                uploads.keep(connection, (row and (earlier | row).get("upload_ids")) or ())
                return int(connection.scalar(statement.returning(schedules.c.id)) or 0)
        except DatabaseFault as fault:
            if fault.is_duplicate:
                raise Conflict(f"A schedule is named '{name}' already") from None
            raise


def _require_right(user: Identity, *, is_once: bool) -> None:
    if not user.may("allowScheduledJobs") and not (is_once and user.may("allowPlannedJobs")):
        raise Forbidden("No access", "You do not have access to this (it needs allowScheduledJobs)")


def _as_extravar(schedule: Schedule) -> dict[str, Any]:
    return {name: getattr(schedule, name) for name in ("id", "name", "form", "cron")}
