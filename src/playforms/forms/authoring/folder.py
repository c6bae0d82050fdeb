"""A site as a folder holds it."""

from pathlib import Path

from playforms import yaml12
from playforms.errors import NotFound, Position, Problem
from playforms.forms.catalog import STARTER
from playforms.forms.files import Parsed, form_files, parse
from playforms.forms.site import Site, assemble


def read_site(folder: Path, limits: yaml12.Limits) -> Site:
    if not folder.is_dir():
        raise NotFound(f"{folder} is not a folder")
    return read_files([folder / "config.yaml", folder / "forms.yaml"], [folder / "forms"], limits)


def read_files(configs: list[Path], folders: list[Path], limits: yaml12.Limits) -> Site:
    """With the first of the `configs` that exists."""

    def read(path: Path, *, is_config: bool) -> Parsed:
        try:
            return parse(yaml12.read_bytes(path, limits), str(path), limits, is_config=is_config)
        except OSError as error:
            problem = Problem(Position(str(path)), f"cannot be read: {error.strerror}")
            return Parsed(errors=[problem])

    path = next(filter(Path.is_file, configs), None)
    base = read(path, is_config=True) if path else STARTER
    files = [read(each, is_config=False) for folder in folders for each in form_files(folder)]
    config = base.config or STARTER.config
    assert config
    return assemble(config, [base, *files])
