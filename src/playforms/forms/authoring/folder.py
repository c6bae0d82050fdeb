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

    def read(path: Path, *, is_config: bool) -> Parsed:
        try:
            return parse(yaml12.read_bytes(path, limits), str(path), limits, is_config=is_config)
        except OSError as error:
            problem = Problem(Position(str(path)), f"cannot be read: {error.strerror}")
            return Parsed(errors=[problem])

    path = next(filter(Path.is_file, [folder / "config.yaml", folder / "forms.yaml"]), None)
    base = read(path, is_config=True) if path else STARTER
    files = [read(each, is_config=False) for each in form_files(folder / "forms")]
    config = base.config or STARTER.config
    assert config
    return assemble(config, [base, *files])
