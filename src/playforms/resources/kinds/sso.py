from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import Field

from playforms.resources.kinds.patterns import pattern_problems
from playforms.resources.record import (
    CredentialName,
    Exclusive,
    Finder,
    Kind,
    Name,
    Record,
    Secret,
    Values,
)

_ONE_ENABLED = Exclusive(
    "Seed file enables more than one '{group}' oauth2 provider: {names}", per="provider"
)


class SsoProvider(Record):
    """Single sign-on through OpenID Connect or Microsoft Entra ID."""

    kind = Kind("sso", "oauth2", "Single sign-on", "oauth2_providers", "oauth2", "oauth2")

    name: Name = Field(description="Shown on the sign-in button.")
    provider: Annotated[str, Field(min_length=1)] = Field(
        description="`oidc`, or `entraid` (stored as `azuread`)."
    )
    description: str = Field("", description="A note for admins.")
    enable: Annotated[bool, _ONE_ENABLED] = Field(
        False, description="Offer it at sign-in. One per provider."
    )
    client_id: str = Field("", description="Client ID, when there is no credential.")
    client_secret: Secret = Field("", description="Client secret, when there is no credential.")
    credential: CredentialName = Field("", description="An `oidc` or `entraid` credential.")
    issuer: str = Field("", description="OpenID Connect issuer.")
    tenant_id: str = Field("", description="Entra ID tenant.")
    redirect_uri: str = Field("", description="Callback address registered with the provider.")
    groupfilter: str = Field("", description="Keep only the groups that match this regex.")
    auto_login: bool = Field(False, description="Go straight to the provider at sign-in.")
    scope: str = Field("", description="Scopes to ask for. Default: `openid profile email`.")
    auth_url: str = Field("", description="Stored only: discovery gives it.")
    token_url: str = Field("", description="Stored only: discovery gives it.")
    userinfo_url: str = Field("", description="Stored only: discovery gives it.")
    extra: str = Field("", description="Stored only.")

    @classmethod
    def normalize(cls, given: Values, before: Mapping[str, Any]) -> Values:
        if given.get("provider") == "entraid":
            given["provider"] = "azuread"
        return given

    def problems(self, find: Finder) -> Iterator[tuple[str, str]]:
        if not (self.credential or self.client_id):
            yield "client_id", "A provider needs client_id with client_secret, or a credential"
        yield from pattern_problems("groupfilter", self.groupfilter)
