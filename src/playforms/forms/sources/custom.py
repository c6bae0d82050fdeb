"""The operator's own functions, read again when their files change."""

import inspect
import json
import logging
import re
import runpy
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from playforms.forms.placeholders.values import ExpressionError

log = logging.getLogger(__name__)

_DECLARED = re.compile(r"^(?:async\s+)?(?:function|const|let|var)\s+([A-Za-z_$][\w$]*)", re.M)


class Custom:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def jq(self) -> str:
        return self._text("custom.jq")

    def javascript(self) -> tuple[str, list[str]]:
        """The script, and the names that it declares."""
        script = re.sub(r"(?m)^export\s+default\b", "module.exports =", self._text("custom.js"))
        script = re.sub(r"(?m)^export\s+", "", script)
        return script, _DECLARED.findall(script)

    def python(self) -> dict[str, Callable[..., Any]]:
        text = self._text("custom.py")
        return _functions(self._folder / "custom.py", text) if text else {}

    def call(self, name: str, arguments: list[Any]) -> Any:
        try:
            return json.loads(json.dumps(self.python()[name](*arguments), allow_nan=False))
        except Exception as error:
            # Its message may quote an argument, which may be a password.
            line = inspect.trace()[-1]
            place = f"{Path(line.filename).name}:{line.lineno}"
            raise ExpressionError(f"fnc.{name} raised {type(error).__name__} at {place}") from None

    def _text(self, name: str) -> str:
        try:
            return (self._folder / name).read_text("utf-8-sig")
        except FileNotFoundError:
            return ""
        except (OSError, UnicodeDecodeError) as error:
            raise ExpressionError(f"{name} cannot be read", str(error)) from None


@lru_cache(maxsize=1)
def _functions(path: Path, _text: str) -> dict[str, Callable[..., Any]]:
    try:
        members = runpy.run_path(str(path), run_name="custom")
    except Exception as error:
        log.exception("custom.py does not load")
        raise ExpressionError(f"custom.py does not load: {type(error).__name__}") from None
    return {
        name: member
        for name, member in members.items()
        if inspect.isfunction(member) and member.__module__ == "custom" and name[0] != "_"
    }
