"""The page of environment variables, made from their declarations."""

import importlib
import re

from pydantic import SecretStr

from playforms.settings import EnvSettings

_INTRODUCTION = """\
# Settings

Settings are environment variables. A switch takes `1` or `0`. Default paths are under `DATA_DIR`.
A variable marked 🔒 has a twin, such as `ADMIN_PASSWORD_FILE`, that names a file holding it.
`playforms settings` prints this page.
"""


def reference() -> str:
    importlib.import_module("playforms.server.lifecycle")  # declares them all
    groups = sorted(EnvSettings.__subclasses__(), key=lambda g: (g.__doc__ != "Server", g.__doc__))
    lines = [_INTRODUCTION]
    for group in groups:
        lines += [f"## {group.__doc__}", "", "| Variable | Default | Meaning |", "|---|---|---|"]
        for name, field in group.model_fields.items():
            mark = " 🔒" if field.annotation is SecretStr else ""
            lines.append(
                f"| `{name.upper()}`{mark} | {_shown(field.default)} | {field.description} |"
            )
        lines.append("")
    return "\n".join(lines)


def _shown(default: object) -> str:
    if isinstance(default, re.Pattern):
        default = default.pattern
    if default is None or isinstance(default, SecretStr) or default == "":
        return ""
    return f"`{int(default) if isinstance(default, bool) else default}`".replace("|", "\\|")
