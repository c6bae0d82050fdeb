from typing import Annotated

import typer

commands = typer.Typer()
database_commands = typer.Typer(help="Look after the database.", no_args_is_help=True)
commands.add_typer(database_commands, name="db")

Runners = Annotated[
    list[str] | None, typer.Option("--runner", metavar="NAME", help="An `rte` runner to serve.")
]


@commands.command()
def serve(runners: Runners = None) -> None:
    """Serve the pages and the API, and run jobs. Settings come from the environment."""
    from playforms.server import lifecycle

    lifecycle.run("serve", runners or [])


@commands.command()
def worker(runners: Runners = None) -> None:
    """Run jobs, and serve no pages. With --runner, run only the jobs of those runners."""
    from playforms.server import lifecycle

    lifecycle.run("worker", runners or [])


@commands.command()
def settings() -> None:
    """Print every environment variable, as Markdown."""
    from playforms.server.settings_reference import reference

    print(reference(), end="")


@database_commands.command()
def init() -> None:
    """Create or patch the tables, whatever ALLOW_SCHEMA_CREATION says."""
    from playforms.db.database import Database
    from playforms.instance import Instance
    from playforms.settings import Settings

    settings = Settings.load()
    Instance(settings, Database(settings), may_create=True)
    print("The database is ready.")
