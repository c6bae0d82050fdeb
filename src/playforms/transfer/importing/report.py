from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Report:
    counts: Counter[str] = field(default_factory=Counter)
    left_behind: list[str] = field(default_factory=list)
    to_do: list[str] = field(default_factory=list)

    def text(self, *, is_dry_run: bool) -> str:
        counted = [f"{count:,} {what}" for what, count in self.counts.items() if count]
        parts = {
            "Would import (nothing was written):" if is_dry_run else "Imported:": counted,
            "Left behind:": self.left_behind,
            "To do:": self.to_do,
        }
        return "\n".join("\n  ".join([title, *lines]) for title, lines in parts.items() if lines)
