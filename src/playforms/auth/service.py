from collections.abc import Callable, Sequence
from datetime import timedelta

from playforms.auth.accounts import Accounts
from playforms.auth.api_tokens import ApiTokens
from playforms.auth.disclaimers import Disclaimers
from playforms.auth.passwords import Passwords
from playforms.auth.profile import Profile
from playforms.auth.roles import Identity, Role
from playforms.auth.sessions import Sessions
from playforms.auth.settings import AuthSettings
from playforms.auth.sso import Sso
from playforms.auth.throttle import Throttle
from playforms.integrations.credentials import Credentials
from playforms.periodic import Periodic
from playforms.resources import audit
from playforms.resources.editor import Editor
from playforms.resources.store import Store
from playforms.settings import Settings


class Auth:
    """What the rest of the server sees of this package."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        credentials: Credentials,
        editor: Editor,
        roles: Callable[[], Sequence[Role]],
    ) -> None:
        self._database = store.database
        self.settings = own = AuthSettings.load()
        self.throttle = Throttle(own, store)
        self.accounts = accounts = Accounts(settings, own, store, roles)
        self.disclaimers = Disclaimers(store)
        self.api_tokens = ApiTokens(own, store.database, accounts)
        self.sessions = Sessions(own, store, accounts, self.api_tokens, self.disclaimers)
        self.passwords = Passwords(store, credentials, accounts, self.sessions, self.throttle)
        self.sso = Sso(own, store, credentials, self.sessions)
        self.profile = Profile(editor, accounts, self.throttle)

    def sign_in(self, username: str, password: str, ip: str | None) -> Identity:
        return self.passwords.sign_in(username, password, ip)

    def sign_out(self, user: Identity, ip: str | None) -> str:
        """Ends what the user came with. Returns the provider's sign-out address, if any."""
        if any(token["sid"] == user.session_id for token in self.api_tokens.of(user)):
            self.api_tokens.revoke(user, ip, user.session_id)
            return ""
        return self.sessions.close(user, ip)

    def tasks(self) -> list[Periodic]:
        age = timedelta(seconds=self.settings.ldap_recheck_seconds)
        return [
            Periodic("expired sessions", 3600, self.purge),
            Periodic("LDAP groups", age.total_seconds() / 5, lambda: self.passwords.recheck(age)),
        ]

    def purge(self) -> None:
        for part in (self.sessions, self.api_tokens, self.throttle):
            part.purge()
        if days := self.settings.audit_retention_days:
            audit.purge(self._database, days)
