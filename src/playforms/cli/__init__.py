"""The `playforms` command. Commands import what they need when run, so that each starts fast."""

import sys

import typer

from playforms import __version__
from playforms.cli import server
from playforms.errors import PlayformsError

app = typer.Typer(
    help="Self-service web forms that launch Ansible and AWX jobs.",
    no_args_is_help=True,
    add_completion=False,
    # Its tracebacks print local variables, which may be secrets.
    pretty_exceptions_enable=False,
)
app.add_typer(server.commands)


@app.command()
def version() -> None:
    """Print the version."""
    print(__version__)


def run() -> None:
    try:
        app(prog_name="playforms")
    except PlayformsError as error:
        sys.exit(str(error))
