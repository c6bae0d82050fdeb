"""Numbers and dates as a browser writes them, from CLDR. What it cannot get right, it refuses."""

import json
import re
from copy import copy
from datetime import datetime
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any
from zoneinfo import ZoneInfo

from babel import Locale, UnknownLocaleError, dates, numbers

# Others may have digits, calendars or grouping rules that are not handled here.
_LANGUAGES = ("de", "en", "es", "fr", "it", "nl", "pl", "ru")
# These put no separator in a number of four digits.
_GROUPS_FROM_FIVE_DIGITS = ("es", "it", "pl")
_NUMBER_OPTIONS = {
    "currency", "maximumFractionDigits", "minimumFractionDigits", "minimumIntegerDigits", "style",
    "useGrouping",
}  # fmt: skip
_DATE_PARTS = {
    "year": {"numeric": "y", "2-digit": "yy"},
    "month": {"numeric": "M", "2-digit": "MM", "short": "MMM", "long": "MMMM"},
    "weekday": {"short": "E", "long": "EEEE"},
    "day": {"numeric": "d", "2-digit": "dd"},
}
_TIME_PARTS = {
    "hour": {"numeric": "j", "2-digit": "jj"},
    "minute": {"numeric": "m", "2-digit": "m"},
    "second": {"numeric": "s", "2-digit": "s"},
}
_SAME_FIELD = str.maketrans("LcHkK", "MEhhh")


def answer(request: str) -> str:
    asked = json.loads(request)
    name, options = asked.get("asked") or asked["locale"], asked["options"]
    try:
        locale = Locale.parse(name, sep="-")
        if locale.language not in _LANGUAGES:
            raise ValueError(f"the locale '{name}' is not supported")
        if asked["kind"] == "number":
            text = _number(Decimal(asked["value"]), locale, options)
        else:
            zone = ZoneInfo(options.pop("timeZone", asked["timeZone"]))
            moment = datetime.fromtimestamp(asked["value"] / 1000, zone)
            text = _date(moment, asked["kind"], locale, options)
    except (ArithmeticError, LookupError, TypeError, UnknownLocaleError, ValueError) as error:
        return json.dumps({"error": f"toLocaleString: {error}"})
    return json.dumps({"text": text})


def _refuse_others(options: dict[str, Any], known: set[str]) -> None:
    if others := sorted(options.keys() - known):
        raise ValueError(f"the option '{others[0]}' is not supported")


def _number(number: Decimal, locale: Locale, options: dict[str, Any]) -> str:
    _refuse_others(options, _NUMBER_OPTIONS)
    style, currency = options.get("style", "decimal"), options.get("currency")
    if not number.is_finite() or style not in ("decimal", "percent", "currency"):
        raise ValueError("only finite decimals, percentages and currencies are supported")
    if style == "currency":
        pattern = copy(locale.currency_formats["standard"])
        least = most = numbers.get_currency_precision(options["currency"])
    else:
        formats = locale.decimal_formats if style == "decimal" else locale.percent_formats
        pattern, least, most = copy(formats[None]), 0, 3 if style == "decimal" else 0
    least = options.get(
        "minimumFractionDigits", min(least, options.get("maximumFractionDigits", 99))
    )
    pattern.frac_prec = (least, options.get("maximumFractionDigits", max(least, most)))
    pattern.int_prec = (options.get("minimumIntegerDigits", 1), pattern.int_prec[1])
    is_short = abs(number) * 10**pattern.scale < 10_000
    is_ungrouped = is_short and locale.language in _GROUPS_FROM_FIVE_DIGITS
    if not options.get("useGrouping", not is_ungrouped):
        pattern.grouping = (1000, 1000)
    with localcontext(rounding=ROUND_HALF_UP, prec=400):
        return str(
            pattern.apply(
                number,
                locale,
                currency=currency if style == "currency" else None,
                currency_digits=False,
            )
        )


def _date(moment: datetime, kind: str, locale: Locale, options: dict[str, Any]) -> str:
    _refuse_others(options, {*_DATE_PARTS, *_TIME_PARTS, "hour12"})
    day, clock = (
        "".join(widths[options[part]] for part, widths in parts.items() if part in options)
        for parts in (_DATE_PARTS, _TIME_PARTS)
    )
    is_bare = not day and not clock
    if not day and (kind == "date" or (is_bare and kind != "time")):
        day = "yMd"
    if not clock and (kind == "time" or (is_bare and kind == "datetime")):
        clock = "jms"
    if day and clock and "MMMM" in day:
        raise ValueError("a long month beside a time is not supported; format them apart")
    is_12_hours = options.get("hour12", "h" in locale.time_formats["short"].pattern.split("'")[0])
    clock = clock.replace("j", "h" if is_12_hours else "H")
    texts = [
        dates.parse_pattern(_pattern(s, locale)).apply(moment, locale) for s in (day, clock) if s
    ]
    if texts[1:]:
        joiner = locale.datetime_formats["medium" if "MMM" in day else "short"]
        texts = [str(joiner).replace("'", "").format(texts[1], texts[0])]
    return texts[0].replace("\u202f", " ")


def _pattern(skeleton: str, locale: Locale) -> str:
    """The locale's pattern for these fields, each widened as asked."""
    known = locale.datetime_skeletons
    general = re.sub(r"([yEdhH])\1+|(?<!M)(M)M(?!M)", r"\1\2", skeleton)
    pattern = known.get(skeleton) or known.get(general) or known.get(general.replace("MMMM", "MMM"))
    if pattern is None:
        raise ValueError("this combination of options is not supported")

    def widen(found: re.Match[str]) -> str:
        field = found[1]
        if field is None or field in "ms":
            return found[0]
        wanted = skeleton.translate(_SAME_FIELD).count(field.translate(_SAME_FIELD))
        if field in "ML" and (wanted > 2) != (len(found[0]) > 2):
            return found[0]
        return field * max(wanted, len(found[0]))

    return re.sub(r"'[^']*'|([a-zA-Z])\1*", widen, pattern.pattern)
