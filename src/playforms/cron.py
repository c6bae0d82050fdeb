"""Cron expressions of five fields, or six with the seconds first."""

from datetime import datetime, tzinfo


def is_valid(expression: str) -> bool:
    from croniter import CroniterError

    try:
        next_tick(expression, datetime.now())
    except CroniterError:
        return False
    return len(expression.split()) in (5, 6)


def next_tick(expression: str, after: datetime) -> datetime:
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
