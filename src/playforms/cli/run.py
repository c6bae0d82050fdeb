import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

commands = typer.Typer()


@commands.command()
def run(
    form: Annotated[str, typer.Argument(help="The form's name.")],
    answers: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="An answer. Repeat a name for a list."),
    ] = None,
    from_files: Annotated[
        list[str] | None,
        typer.Option("--set-file", metavar="NAME=PATH", help="An answer read from a file."),
    ] = None,
    uploads: Annotated[
        list[str] | None,
        typer.Option("--upload", metavar="NAME=PATH", help="The file of a `file` field."),
    ] = None,
    url: Annotated[str, typer.Option(envvar="PLAYFORMS_URL")] = "http://127.0.0.1:8000",
    verbose: bool = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only print the extravars.")] = False,
) -> None:
    """Launch a form through a server, and follow its output. Set PLAYFORMS_TOKEN to sign in.

    Exits 0 for success or warning, 2 for any other end, and 1 if nothing was launched.
    """
    from playforms.api.client import Client
    from playforms.settings import secret_text

    client, given = Client(url), dict[str, list[Any]]()
    for name, text in _pairs(answers):
        given.setdefault(name, []).append(text)
    try:
        given |= {name: [secret_text(Path(path).read_bytes())] for name, path in _pairs(from_files)}
        given |= {name: [client.upload(Path(path))] for name, path in _pairs(uploads)}
    except (OSError, UnicodeDecodeError) as error:
        sys.exit(f"A file cannot be read: {error}")
    body = {
        "formName": form,
        "rawFormData": {name: each if each[1:] else each[0] for name, each in given.items()},
        "verbose": verbose,
        "dryRun": dry_run,
        "strict": True,
    }
    launched = client.launch(body)
    if dry_run:
        return print(json.dumps(launched["extravars"], indent=2, ensure_ascii=False))
    print(f"Job {launched['id']}: {url.rstrip('/')}/jobs/{launched['id']}", file=sys.stderr)
    status = client.follow(launched["id"], lambda text: print(text, end="", flush=True))
    print(f"Job {launched['id']} ended: {status}", file=sys.stderr)
    sys.exit(0 if status in ("success", "warning") else 2)


def _pairs(options: list[str] | None) -> list[tuple[str, str]]:
    if any("=" not in each for each in options or ()):
        sys.exit("Write each answer as NAME=VALUE")
    return [(name, text) for name, _, text in (each.partition("=") for each in options or ())]
