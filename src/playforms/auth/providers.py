"""How each kind of provider is reached, and how it names a user and their groups."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any
from urllib.parse import quote

from playforms.auth.accounts import Account
from playforms.auth.oidc import DISCOVERY, Claims, Client, Grant
from playforms.auth.roles import Principal, filtered_groups
from playforms.auth.settings import AuthSettings
from playforms.errors import Unauthorized, Unavailable
from playforms.integrations.credentials import Credentials
from playforms.integrations.http import tls_of
from playforms.resources.kinds.sso import SsoProvider
from playforms.resources.validation import is_storable

_SCOPE = "openid profile email"
_ANY_TENANT = ("common", "organizations")
_MAX_GRAPH_PAGES = 200


class Provider(ABC):
    def __init__(self, record: SsoProvider, credentials: Credentials, own: AuthSettings) -> None:
        self._record, self._settings = record, own
        self._login = credentials.named(record.credential) if record.credential else None

    @property
    @abstractmethod
    def issuer(self) -> str: ...

    @abstractmethod
    def _principal(self, grant: Grant) -> Principal: ...

    @property
    def scope(self) -> str:
        return " ".join(dict.fromkeys(["openid", *(self._record.scope or _SCOPE).split()]))

    @cached_property
    def client(self) -> Client:
        record, login = self._record, self._login
        if login:
            return Client(
                self.issuer, login.user or record.client_id, login.password, tls_of(login)
            )
        return Client(self.issuer, record.client_id, record.client_secret, tls_of())

    def setting(self, name: str) -> str:
        """From the provider's record, or else from its credential."""
        return str(getattr(self._record, name) or getattr(self._login, name, "")).strip()

    def account(self, grant: Grant) -> Account:
        principal = self._principal(grant)
        if not principal.username:
            raise Unauthorized("The provider gave no user name", "check its claims and the scope")
        return Account(principal, f"{_text(grant.claims, 'iss')} {_text(grant.claims, 'sub')}")


class OpenId(Provider):
    @property
    def issuer(self) -> str:
        return self.setting("issuer").removesuffix(DISCOVERY).rstrip("/")

    def _principal(self, grant: Grant) -> Principal:
        claims = grant.claims
        if claims["iss"].rstrip("/") != self.issuer:
            raise Unauthorized("The provider names another issuer", claims["iss"])
        if not {"preferred_username", "groups"} <= claims.keys():
            claims = self.client.user_info(grant) | claims
        email = _text(claims, "email")
        verified = email if claims.get("email_verified") is True else ""
        listed = claims.get("groups")
        names = [str(n) for n in (listed if isinstance(listed, list) else [listed]) if _is_name(n)]
        groups = filtered_groups("oidc", names, self._record.groupfilter)
        return Principal(_text(claims, "preferred_username") or verified, "oidc", groups, email)


class Entra(Provider):
    @property
    def issuer(self) -> str:
        return f"{self._settings.azure_login_uri.rstrip('/')}/{quote(self._tenant)}/v2.0"

    @property
    def scope(self) -> str:
        # Whatever an admin has granted the registration in Graph.
        return f"{_SCOPE} {self._graph}/.default"

    @property
    def takes_any_tenant(self) -> bool:
        return self._tenant.lower() in _ANY_TENANT

    @property
    def _tenant(self) -> str:
        return self.setting("tenant_id") or "common"

    @property
    def _graph(self) -> str:
        return self._settings.azure_graph_uri.rstrip("/")

    def _principal(self, grant: Grant) -> Principal:
        claims, pattern = grant.claims, self._record.groupfilter
        # Not `preferred_username`, which Microsoft warns against deciding anything by.
        username = _text(claims, "upn") or _text(
            self.client.get(f"{self._graph}/v1.0/me", "the user", grant), "userPrincipalName"
        )
        kept = [
            (f"azuread/{_text(group, 'id')}", names[0])
            for group in self._groups(grant)
            if (names := filtered_groups("azuread", [_text(group, "displayName")], pattern))
        ]
        ids = tuple(each for each, _ in kept)
        # Anyone can found a tenant, and there a group of any name. Only ids are ours alone.
        groups = ids if self.takes_any_tenant else tuple(n for _, n in kept if n != "azuread/")
        email = _text(claims, "email")
        return Principal(username, "azuread", groups, email, _text(claims, "oid"), ids)

    def _groups(self, grant: Grant) -> Iterator[Claims]:
        url = f"{self._graph}/v1.0/me/transitiveMemberOf?$select=id,displayName&$top=999"
        for _ in range(_MAX_GRAPH_PAGES):
            page = self.client.get(url, "the user's groups", grant)
            yield from (each for each in page.get("value") or () if isinstance(each, dict))
            if not (url := _text(page, "@odata.nextLink")):
                return
            if not url.startswith(f"{self._graph}/"):
                raise Unavailable("Graph's next page is not at AZURE_GRAPH_URI")
        raise Unavailable(f"Graph lists more than {_MAX_GRAPH_PAGES} pages of groups")


def _is_name(value: Any) -> bool:
    return isinstance(value, str) and is_storable(value)


def _text(claims: Claims, key: str) -> str:
    return str(claims[key]) if _is_name(claims.get(key)) else ""
