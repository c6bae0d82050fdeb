import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from playforms.errors import PlayformsError

if TYPE_CHECKING:
    from playforms.settings import Settings

commands = typer.Typer(
    name="seed", help="Check, plan, apply and export seeds.", no_args_is_help=True
)

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for tools.")]
SeedFile = Annotated[Path | None, typer.Argument(help="Default: CONFIG_SEED_PATH.")]

_LOOKS = {
    "create": ("+", "green"),
    "update": ("~", "yellow"),
    "adopt": (">", "cyan"),
    "release": ("<", "magenta"),
    "prune": ("-", "red"),
    "reclone": ("*", "blue"),
}


@commands.command()
def check(
    files: list[Path],
    skip_variables: Annotated[
        bool, typer.Option("--skip-variables", help="Do not resolve references; for CI.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print every problem of each file, with no database or network. Exits 1 on an error."""
    from playforms.seed.check import check as check_file
    from playforms.settings import Settings

    environment, settings = None if skip_variables else os.environ, Settings.load()
    verdicts = [check_file(file, environment, settings) for file in files]
    errors = [problem for verdict in verdicts for problem in verdict.errors]
    warnings = [problem for verdict in verdicts for problem in verdict.warnings]
    if as_json:
        _print_json(
            {"errors": [p.as_json() for p in errors], "warnings": [p.as_json() for p in warnings]}
        )
    else:
        for problem in errors:
            typer.secho(problem, fg="red")
        for problem in warnings:
            typer.secho(
                str(problem).replace(f"{problem.position}:", f"{problem.position}: warning:", 1),
                fg="yellow",
            )
        typer.echo(
            f"{len(files)} file(s), {len(errors)} error(s), {len(warnings)} warning(s)", err=True
        )
    raise typer.Exit(1 if errors else 0)


@commands.command()
def plan(
    file: SeedFile = None,
    url: Annotated[str, typer.Option(help="Ask this running server, not the database.")] = "",
    token: Annotated[
        str, typer.Option(envvar="PLAYFORMS_TOKEN", help="An admin's token. Prefer the variable.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Show what an apply would do, and write nothing. Exits 0 for nothing, 2 for changes."""
    from playforms.seed.files import SeedFiles
    from playforms.seed.plan import not_supported
    from playforms.seed.read import read

    with _reporting(as_json):
        settings, path = _settings(file)
        seed = read(SeedFiles(path, settings.yaml_limits), os.environ, settings.keys_dir)
        if url:
            from playforms.seed import remote

            if not token:
                raise PlayformsError("--url needs a token", "set PLAYFORMS_TOKEN")
            described = remote.plan(seed, url, token)
        else:
            from playforms.auth.settings import AuthSettings
            from playforms.integrations.clones import Clones
            from playforms.seed.apply import preview
            from playforms.seed.stored import stored_state

            with stored_state(settings, AuthSettings.load().admin_username) as state:
                described = preview(seed, state, Clones(settings))
    for problem in not_supported(seed):
        typer.secho(problem, fg="yellow", err=True)
    _print_changes(described, "Plan", as_json)
    raise typer.Exit(2 if described["changes"] else 0)


@commands.command()
def apply(file: SeedFile = None, as_json: AsJson = False) -> None:
    """Apply a seed to the database. A running server sees the result at once."""
    import getpass

    from playforms.db.database import Database
    from playforms.instance import Instance

    with _reporting(as_json):
        settings, _ = _settings(file)
        instance = Instance(settings, Database(settings), may_create=settings.allow_schema_creation)
        instance.auth.accounts.ensure_admin()
        described = instance.seeder.apply_file(f"command:{getpass.getuser()}")
    instance.repositories.wait()
    _print_changes(described, "Applied", as_json)


@commands.command()
def export() -> None:
    """Print what is stored as a seed, with a ${VARIABLE} for each secret."""
    from playforms.auth.settings import AuthSettings
    from playforms.seed import write
    from playforms.seed.stored import stored_state
    from playforms.settings import Settings

    admin = AuthSettings.load().admin_username
    with stored_state(Settings.load(), admin) as state:
        sys.stdout.write(write.export(state, admin))


@commands.command()
def schema() -> None:
    """Print the JSON Schema, for editors."""
    from playforms.seed.schema import json_schema

    _print_json(json_schema())


@commands.command()
def reference() -> None:
    """Print every section and field, in Markdown."""
    from playforms.seed import schema

    sys.stdout.write(schema.reference())


def _settings(file: Path | None) -> tuple["Settings", Path]:
    from playforms.settings import Settings

    settings = Settings.load()
    if not (path := file or settings.config_seed_path):
        raise PlayformsError("Name a seed file, or set CONFIG_SEED_PATH")
    return settings.model_copy(update={"config_seed_path": path}), path


@contextmanager
def _reporting(as_json: bool) -> Iterator[None]:
    """With --json, a failure is JSON too."""
    try:
        yield
    except PlayformsError as error:
        if not as_json:
            raise
        problems = [problem.as_json() for problem in getattr(error, "problems", [])]
        _print_json({"error": str(error).partition("\n")[0], "errors": problems})
        raise typer.Exit(1) from None


def _print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def _print_changes(described: dict[str, Any], heading: str, as_json: bool) -> None:
    if as_json:
        return _print_json(described)
    lines, counts = [], dict.fromkeys(_LOOKS, 0)
    for change in described["changes"]:
        sign, colour = _LOOKS[change["action"]]
        counts[change["action"]] += 1
        lines.append(
            typer.style(f"{sign} {change['action']} {change['record']}", colour, bold=True)
        )
        lines += [f"    {each['field']}: {_difference(each)}" for each in change["fields"]]
    totals = [f"{count} {action}" for action, count in counts.items() if count] or ["no changes"]
    lines.append(f"{heading}: {', '.join(totals)}; {described['summary']['unchanged']} unchanged.")
    return typer.echo("\n".join(lines), color=True if os.environ.get("FORCE_COLOR") else None)


def _difference(field: dict[str, Any]) -> str:
    if "secret" in field:
        return typer.style(field["secret"], "yellow")
    before, after = (json.dumps(field[side], ensure_ascii=False) for side in ("before", "after"))
    old = "" if field["before"] is None else f"{typer.style(before, 'red')} -> "
    return old + typer.style(after, "green")
