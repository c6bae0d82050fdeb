import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from playforms.forms.site import Site
    from playforms.settings import Settings

commands = typer.Typer()
form_commands = typer.Typer(help="Check and test forms, offline.", no_args_is_help=True)
commands.add_typer(form_commands, name="forms")

Folder = Annotated[
    Path, typer.Argument(metavar="[DIR]", help="Holds config.yaml (or forms.yaml) and forms/.")
]
_COLOURS = {"+": "green", "-": "red"}


@form_commands.command()
def check(
    folder: Folder = Path(),
    as_json: Annotated[bool, typer.Option("--json", help="For tools.")] = False,
) -> None:
    """Report every problem with its position. Exits 1 on errors."""
    from playforms.forms.authoring.check import Checker
    from playforms.forms.sources.service import Sources

    settings, site = _open(folder)
    found = Checker(site, Sources(settings), settings, folder / "vars").run()
    problems = {"errors": found.errors, "warnings": found.warnings}
    if as_json:
        listed = {kind: [each.as_json() for each in some] for kind, some in problems.items()}
        print(json.dumps({"forms": list(site.forms), **listed}, indent=2))
    else:
        for kind, some in problems.items():
            for each in some:
                print(str(each).replace(": ", f": {kind[:-1]}: ", 1))
        counts = (f"{len(some)} {kind[:-1]}(s)" for kind, some in problems.items())
        print(f"{len(site.forms)} form(s) load; {', '.join(counts)}")
    sys.exit(bool(found.errors))


@form_commands.command()
def test(folder: Folder = Path()) -> None:
    """Run the tests in DIR/tests, and print a diff for each that fails."""
    from playforms.forms.authoring.cases import run_file, upload_named
    from playforms.forms.files import form_files
    from playforms.forms.filler import Filler
    from playforms.forms.settings import FormSettings
    from playforms.forms.sources.service import Sources

    settings, site = _open(folder)
    filler = Filler(
        settings, FormSettings.load(), Sources(settings), lambda: folder / "vars", upload_named
    )
    for problem in site.errors:
        print(problem)
    passed = failed = 0
    for path in form_files(folder / "tests"):
        for outcome in run_file(path, site, filler, settings.yaml_limits):
            print(f"{'FAIL' if outcome.complaints else 'ok  '} {outcome.position}: {outcome.name}")
            for line in outcome.complaints:
                typer.secho(f"     {line}", fg=_COLOURS.get(line[:1]))
            passed, failed = passed + (not outcome.complaints), failed + bool(outcome.complaints)
    if not passed + failed:
        sys.exit(f"No tests in {folder / 'tests'}")
    print(f"{passed} passed, {failed} failed")
    sys.exit(bool(failed or site.errors))


@form_commands.command()
def schema() -> None:
    """Print the JSON Schema of form files, for editors."""
    from playforms.forms.authoring.schema import form_schema

    print(json.dumps(form_schema(), indent=2))


def _open(folder: Path) -> tuple["Settings", "Site"]:
    from playforms.forms.authoring.folder import read_site
    from playforms.settings import Settings

    # File functions and custom functions are then found in the folder.
    os.environ["DATA_DIR"] = str(folder)
    settings = Settings.load()
    return settings, read_site(folder, settings.yaml_limits)
