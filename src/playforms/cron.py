"""Cron expressions of five fields, or six with the seconds first, and their time zones."""

from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from playforms.errors import Invalid


def is_valid(expression: str) -> bool:
    from croniter import CroniterError

    try:
        return len(expression.split()) in (5, 6) and bool(_on_the_wall(expression, datetime.now()))
    except (CroniterError, ValueError):
        return False


def next_tick(expression: str, after: datetime) -> datetime:
    """In the zone of `after`, which may change its clocks.

    A set hour comes once a day: late if the clocks skip it, and not again if they repeat it.
    Ticks of every hour follow the time that really passes.
    """
    zone, moment = after.tzinfo, after.timestamp()
    tick = _on_the_wall(expression, after.replace(tzinfo=None)).replace(tzinfo=zone, fold=0)
    if "*" not in expression.split()[-4]:
        while tick.timestamp() <= moment:
            tick = _on_the_wall(expression, tick.replace(tzinfo=None)).replace(tzinfo=zone)
        return datetime.fromtimestamp(tick.timestamp(), zone)
    ticks = []
    for offset in {after.utcoffset(), tick.replace(fold=1).utcoffset(), tick.utcoffset()}:
        fixed = timezone(offset or timedelta())
        wall = _on_the_wall(expression, after.astimezone(fixed).replace(tzinfo=None))
        found = wall.replace(tzinfo=fixed).astimezone(zone)
        ticks.append((found.utcoffset() != offset, found.timestamp()))
    return datetime.fromtimestamp(min(ticks)[1], zone)


def _on_the_wall(expression: str, after: datetime) -> datetime:
    from croniter import croniter

    return croniter(expression, after, second_at_beginning=True).get_next(datetime)


class Alarm:
    """Tells whether an expression has ticked since it was last asked."""

    def __init__(self, expression: str, zone: tzinfo) -> None:
        self.expression, self._zone = expression, zone
        self._due = next_tick(expression, datetime.now(zone))

    def has_rung(self) -> bool:
        now = datetime.now(self._zone)
        if now.timestamp() < self._due.timestamp():
            return False
        self._due = next_tick(self.expression, now)
        return True


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (LookupError, OSError, ValueError):
        raise Invalid("Unknown time zone", "Use a name such as Europe/Brussels") from None
