import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from getpass import getpass
from pathlib import Path
from typing import Annotated

import typer

commands = typer.Typer()


@commands.command()
def backup(
    file: Annotated[
        Path | None,
        typer.Argument(help="A new file, or - for standard output. Default: one in BACKUP_PATH."),
    ] = None,
    description: Annotated[str, typer.Option(help="A note to keep with it.")] = "",
) -> None:
    """Write the database and the local config and forms to one archive, even while serving."""
    from playforms.settings import Settings
    from playforms.transfer.commands import PIPE, back_up

    with _progress_bar() as progress:
        outcome = back_up(Settings.load(), file, description, progress)
    typer.echo(outcome, err=file == PIPE)


@commands.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A backup, or - for standard input.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace what is here, after backing it up.")
    ] = False,
    files: Annotated[bool, typer.Option(help="Restore the local config and forms too.")] = True,
) -> None:
    """Fill the database, SQLite or PostgreSQL, from a backup of either. All or nothing."""
    from playforms.settings import Settings
    from playforms.transfer.commands import restore_file

    with _progress_bar() as progress:
        outcome = restore_file(
            Settings.load(), file, replace=replace, with_files=files, progress=progress
        )
    typer.echo(outcome)


@commands.command("import")
def import_(
    source: Annotated[str, typer.Argument(help="mysql://USER@HOST:PORT/AnsibleForms")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report, and write nothing.")] = False,
) -> None:
    """Fill an empty database from that of AnsibleForms, which is only read. All or nothing.

    Set ANSIBLEFORMS_ENCRYPTION_SECRET, and MYSQL_PWD unless you type the password.
    """
    from playforms.settings import Settings
    from playforms.transfer.importing import command
    from playforms.transfer.importing.source import parse_address
    from playforms.transfer.settings import ImportSettings

    url = parse_address(source)
    password = url.password or ImportSettings.load().mysql_pwd.get_secret_value()
    if not password and sys.stdin.isatty():
        password = getpass(f"Password of {url.username} on {url.host}: ")
    with _progress_bar() as progress:
        report = command.run(Settings.load(), url, password, is_dry_run=dry_run, progress=progress)
    typer.echo(report)


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task("Checking", total=None)
        yield lambda subject, done, total: bar.update(
            task, description=subject, completed=done, total=total
        )
