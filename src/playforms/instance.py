"""One Playforms: its database, and each service wired to those below it."""

from datetime import datetime

from playforms.auth.service import Auth
from playforms.db import keys, schema
from playforms.db.database import Database
from playforms.db.tables import now
from playforms.forms.service import Forms
from playforms.integrations.credentials import Credentials
from playforms.integrations.notifications.service import Notifications
from playforms.integrations.repositories import Repositories
from playforms.jobs.service import Jobs
from playforms.periodic import Periodic
from playforms.resources.editor import Editor
from playforms.resources.store import Store
from playforms.seed.seeder import Seeder
from playforms.settings import Settings
from playforms.transfer.backups import Backups


class Instance:
    """Making one readies the schema and checks the key. It starts no thread and no process."""

    def __init__(self, settings: Settings, database: Database, *, may_create: bool) -> None:
        self.settings, self.database = settings, database
        schema.ensure(database, may_create=may_create)
        self.store = store = Store(database, keys.unlock(database, settings))
        self.editor = Editor(store)
        self.credentials = Credentials(store)
        self.notifications = Notifications(store, self.credentials)
        self.repositories = Repositories(settings, store, self.credentials)
        self.forms = Forms(settings, store, self.repositories, self.credentials)
        self.auth = Auth(
            settings, store, self.credentials, self.editor, lambda: self.forms.site().config.roles
        )
        self.jobs = Jobs(
            settings,
            store,
            self.repositories,
            self.credentials,
            self.notifications,
            self.forms,
            self.auth.accounts.identify,
        )
        self.seeder = Seeder(settings, store, self.repositories)
        self.backups = Backups(settings, database, after_restore=self._apply_seed_again)
        # In the order in which their background tasks start.
        self.services = (
            self.seeder,
            self.repositories,
            self.auth,
            self.forms,
            self.jobs,
            self.backups,
        )
        self.started_at: datetime = now()
        self.is_stopping = self.has_drained = False
        # The background tasks that this process runs.
        self.tasks: list[Periodic] = []

    def _apply_seed_again(self) -> None:
        if self.seeder.path:
            self.seeder.reload("restore")
