"""Single sign-on, from the button to the session. The browser only carries a sealed cookie."""

import hmac
import json
import logging
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass

from playforms.auth.oidc import Attempt
from playforms.auth.providers import Entra, OpenId, Provider
from playforms.auth.roles import Identity
from playforms.auth.sessions import Sessions
from playforms.auth.settings import AuthSettings
from playforms.crypto import Cipher, Undecryptable
from playforms.errors import Invalid, NotFound, PlayformsError, Unauthorized
from playforms.integrations.credentials import Credentials
from playforms.resources import audit
from playforms.resources.kinds.general import General
from playforms.resources.kinds.sso import SsoProvider
from playforms.resources.store import Store

log = logging.getLogger(__name__)

ATTEMPT_SECONDS = 900
PROVIDERS: dict[str, type[Provider]] = {"oidc": OpenId, "azuread": Entra}
# The sign-in page gets a code, since anyone can write a text into an address.
REFUSALS = {
    "expired": "That sign-in took too long, or began in another browser. Try again.",
    "refused": "The provider did not sign you in.",
    "blocked": "Your account may not sign in here.",
    "failed": "Single sign-on failed. An administrator can find the cause in the audit trail.",
}


class SsoRefused(Unauthorized):
    def __init__(self, code: str, cause: str = "") -> None:
        super().__init__(REFUSALS[code], cause)
        self.code = code


@dataclass(frozen=True)
class Offer:
    name: str
    path: str
    auto_login: bool


class Sso:
    def __init__(
        self, settings: AuthSettings, store: Store, credentials: Credentials, sessions: Sessions
    ) -> None:
        self._settings, self._store = settings, store
        self._credentials, self._sessions = credentials, sessions
        self._cipher = Cipher(store.cipher.derive("single sign-on").hex())

    def enabled(self) -> dict[str, SsoProvider]:
        records = (each.record for each in self._store.all(SsoProvider) if each.values["enable"])
        return {each.provider: each for each in records if each.provider in PROVIDERS}

    def offers(self) -> list[Offer]:
        return [Offer(p.name, _path(kind), p.auto_login) for kind, p in self.enabled().items()]

    def provider(self, record: SsoProvider) -> Provider:
        if record.provider not in PROVIDERS:
            raise Invalid(f"The provider of '{record.name}' is neither oidc nor entraid")
        return PROVIDERS[record.provider](record, self._credentials, self._settings)

    def begin(self, kind: str, site: str, onward: str, ip: str | None) -> tuple[str, str]:
        """Where to send the browser, and the cookie that it must come back with."""
        record = self._enabled(kind)
        site = self._store.get(General).record.url.rstrip("/") or site
        try:
            provider = self.provider(record)
            attempt = Attempt(provider.setting("redirect_uri") or f"{site}{_path(kind)}/callback")
            address = provider.client.authorization_url(attempt, provider.scope)
        except PlayformsError as error:
            raise self._noted(SsoRefused("failed", str(error)), record, ip) from None
        kept = [kind, time.time() + ATTEMPT_SECONDS, onward, asdict(attempt)]
        return address, self._cipher.encrypt(json.dumps(kept))

    def finish(
        self, kind: str, cookie: str, answer: Mapping[str, str], ip: str | None
    ) -> tuple[Identity, str]:
        """The new session, and the page that the user had asked for."""
        record, name = self._enabled(kind), None
        try:
            attempt, onward = self._attempt(kind, cookie, answer.get("state", ""))
            if "code" not in answer:
                raise SsoRefused("refused", answer.get("error", "")[:60])
            provider = self.provider(record)
            account = provider.account(provider.client.redeem(attempt, answer["code"]))
            name = account.principal.username
            return self._sessions.open(account, ip, provider.client.logout_url()), onward
        except SsoRefused as refusal:
            raise self._noted(refusal, record, ip) from None
        except PlayformsError as error:
            failure = SsoRefused("blocked" if name else "failed", str(error))
            raise self._noted(failure, record, ip, name) from None

    def _enabled(self, kind: str) -> SsoProvider:
        if not (record := self.enabled().get(kind)):
            raise NotFound(f"No {kind} provider is enabled")
        return record

    def _attempt(self, kind: str, cookie: str, state: str) -> tuple[Attempt, str]:
        with suppress(Undecryptable, ValueError):
            began_for, until, onward, values = json.loads(self._cipher.decrypt(cookie))
            is_same = hmac.compare_digest(values["state"].encode(), state.encode())
            if is_same and began_for == kind and time.time() < until:
                return Attempt(**values), onward
        raise SsoRefused("expired", "The state does not match the browser's")

    def _noted(
        self, refusal: SsoRefused, record: SsoProvider, ip: str | None, name: str | None = None
    ) -> SsoRefused:
        log.warning("Sign-in through '%s' failed: %s", record.name, refusal.details)
        actor, detail = audit.Actor(name, record.provider, ip), {"reason": refusal.details}
        audit.note(self._store.database, actor, "auth.login", record.name, detail, "failure")
        return refusal


def _path(kind: str) -> str:
    return f"/api/v2/auth/{'azureadoauth2' if kind == 'azuread' else kind}"
