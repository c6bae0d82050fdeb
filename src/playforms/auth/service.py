from collections.abc import Callable, Sequence

from playforms.auth.accounts import Accounts
from playforms.auth.roles import Role
from playforms.auth.sessions import Sessions
from playforms.auth.settings import AuthSettings
from playforms.periodic import Periodic
from playforms.resources.store import Store
from playforms.settings import Settings


class Auth:
    """What the rest of the server sees of this package."""

    def __init__(
        self, settings: Settings, store: Store, roles: Callable[[], Sequence[Role]]
    ) -> None:
        self.settings = AuthSettings.load()
        self.accounts = Accounts(settings, self.settings, store)
        self.sessions = Sessions(self.settings, store, self.accounts, roles)

    def tasks(self) -> list[Periodic]:
        return [Periodic("expired sessions", 3600, self.sessions.purge)]
