from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Row:
    status: Literal["ok", "warning", "error"]
    value: str
    detail: Any = None
