from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from playforms.instance import Instance


@dataclass(frozen=True)
class Row:
    status: Literal["ok", "warning", "error"]
    value: str
    detail: Any = None


@dataclass(frozen=True)
class Check:
    # Rows are listed by this number.
    position: int
    key: str
    title: str
    run: Callable[[Instance], Row]
