from playforms.db.database import Database
from playforms.db.tables import get_fact
from playforms.settings import child_environment

SEED_VARIABLES = "seed_variables"


def playbook_environment(database: Database) -> dict[str, str]:
    """Without the server's secrets, nor the variables that the applied seed refers to."""
    with database.read() as connection:
        return child_environment(get_fact(connection, SEED_VARIABLES) or ())
