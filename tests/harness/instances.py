from contextlib import contextmanager

from playforms.db.database import Database
from playforms.instance import Instance
from playforms.seed.files import SeedFiles
from playforms.seed.read import read
from playforms.settings import Settings
from tests.harness.server import ENCRYPTION_SECRET, write_file


@contextmanager
def open_instance(folder, database_url="", **settings):
    settings = {"encryption_secret": ENCRYPTION_SECRET, **settings}
    settings = Settings(data_dir=folder / "data", database_url=database_url, **settings)
    database = Database(settings)
    try:
        yield Instance(settings, database, may_create=True)
    finally:
        database.close()


def read_seed(folder, content, **environment):
    path = write_file(folder / "seed.yaml", content)
    return read(SeedFiles(path, Settings().yaml_limits), environment, folder / "data/keys")
