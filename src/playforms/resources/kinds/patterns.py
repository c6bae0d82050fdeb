import re
from collections.abc import Iterator


def pattern_problems(field: str, pattern: str) -> Iterator[tuple[str, str]]:
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError):
        yield field, f"{field} is not a valid regular expression"
