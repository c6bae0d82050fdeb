import pytest
from hypothesis import HealthCheck, settings

from tests.harness.instances import open_instance
from tests.harness.mariadb import MariaDB
from tests.harness.postgres import Postgres
from tests.harness.server import Server

pytest_plugins = ["tests.harness.browser"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=20_000)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def mariadb():
    with MariaDB() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    """Runs the test on an empty database of each kind."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/test.db"
    return request.getfixturevalue("postgres").create_database()


@pytest.fixture
def server(tmp_path):
    """A real server process on SQLite, not started yet."""
    with Server(tmp_path) as made:
        yield made


@pytest.fixture
def any_server(tmp_path, database_url):
    """As `server`, once on each kind of database."""
    with Server(tmp_path, DATABASE_URL=database_url) as made:
        yield made


@pytest.fixture
def instance(tmp_path, database_url):
    """The services in this process, with no HTTP and no jobs, once on each kind of database."""
    with open_instance(tmp_path, database_url) as made:
        yield made
