"""The six shapes of a `datetime` field's value, and the text of each in an HTML control."""

import re
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from playforms.db.tables import iso
from playforms.forms.fields import FormField

EXAMPLES = {
    "date": "2030-04-09",
    "datetime": "2030-04-09T14:00",
    "time": "14:00",
    "week": "2030-W15",
    "month": "2030-04",
    "year": "2030",
}


def parse(field: FormField, given: Any, zone: ZoneInfo) -> Any:
    """From a control's text, or from a value. Raises `ValueError`."""
    try:
        return _from_text(
            field, given if isinstance(given, str) else text(field, given, zone), zone
        )
    except (ArithmeticError, LookupError, TypeError):
        raise ValueError from None


def text(field: FormField, value: Any, zone: ZoneInfo) -> str:
    match field.date_type:
        case "time":
            return time(value["hours"], value["minutes"], value.get("seconds", 0)).isoformat()
        case "month":
            return f"{value['year']:04}-{value['month'] + 1:02}"
        case "week":
            year, week, _ = _on_the_wall(value[0], zone).isocalendar()
            return f"{year:04}-W{week:02}"
        case "datetime":
            return _on_the_wall(value, zone).isoformat(timespec="seconds")
    return str(value)


def with_month_moved(field: FormField, value: Any, by: int) -> Any:
    """Months count from 0 in placeholders, and from 1 in extravars."""
    is_month = field.type == "datetime" and field.date_type == "month"
    if is_month and isinstance(value, dict) and isinstance(value.get("month"), int):
        return value | {"month": value["month"] + by}
    return value


def _from_text(field: FormField, written: str, zone: ZoneInfo) -> Any:
    written = written.strip()
    match field.date_type:
        case "date":
            return _on_the_wall(written, zone).date().isoformat()
        case "year":
            return date(int(written), 1, 1).year
        case "time":
            clock = time.fromisoformat(re.sub(r"^\d:", r"0\g<0>", written))
            return {"hours": clock.hour, "minutes": clock.minute, "seconds": clock.second}
        case "month":
            first = date.fromisoformat(f"{written[:7]}-01")
            return {"month": first.month - 1, "year": first.year}
        case "week":
            year, week, _ = date.fromisoformat(written).isocalendar()
            monday = datetime.fromisocalendar(year, week, 1).replace(tzinfo=zone)
            return [iso(monday), iso(monday + timedelta(days=6))]
    if not field.convert_to_utc:
        return _on_the_wall(written, zone).isoformat(timespec="seconds")
    moment = datetime.fromisoformat(written)
    return iso(moment if moment.tzinfo else moment.replace(tzinfo=zone))


def _on_the_wall(written: str, zone: ZoneInfo) -> datetime:
    moment = datetime.fromisoformat(written)
    return moment.astimezone(zone).replace(tzinfo=None) if moment.tzinfo else moment
