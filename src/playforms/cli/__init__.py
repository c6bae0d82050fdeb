"""The `playforms` command. Every module here adds its `commands`.

Commands import what they need when they run, so that each starts fast.
"""

import importlib
import pkgutil
import sys

import typer

from playforms import __version__
from playforms.errors import PlayformsError

app = typer.Typer(
    help="Self-service web forms that launch Ansible and AWX jobs.",
    no_args_is_help=True,
    add_completion=False,
    # Its tracebacks print local variables, which may be secrets.
    pretty_exceptions_enable=False,
)
for module in pkgutil.iter_modules(__path__, f"{__name__}."):
    app.add_typer(importlib.import_module(module.name).commands)


@app.command()
def version() -> None:
    """Print the version."""
    print(__version__)


def run() -> None:
    try:
        app(prog_name="playforms")
    except PlayformsError as error:
        sys.exit(str(error))
