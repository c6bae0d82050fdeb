from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from playforms.resources.record import (
    Finder,
    Kind,
    Lines,
    Mark,
    Name,
    Number,
    Record,
    Refers,
    Secret,
    SecretLines,
    Values,
)

CredentialType = Literal[
    "userpass", "ssh", "git", "api", "database", "cyberark", "smtp", "ldap", "entraid", "oidc",
    "rte", "awx", "aap", "ascender", "semaphore", "rundeck", "jenkins", "vault",
]  # fmt: skip

_NEEDS = {
    "smtp": ("host", "An smtp credential needs its mail server (host)"),
    "ldap": ("host", "An ldap credential needs its directory servers (host)"),
    "entraid": ("tenant_id", "A Microsoft Entra ID credential needs its tenant ID (tenant_id)"),
    "oidc": ("issuer", "An Open ID credential needs its issuer (the provider's address)"),
}


class Credential(Record):
    """A login that forms hand to playbooks, and that other records sign in with."""

    kind = Kind("credentials", "credential", "Credentials", "credentials", "credential")

    name: Name = Field(description="What forms and other records call it.")
    description: str = Field("", description="A note for admins.")
    credential_type: CredentialType = Field("database", description="What it signs in to.")
    user: str = Field("", description="User name or client ID.")
    password: Secret = Field("", description="Password, token or client secret.")
    host: str = Field("", description="Server name or address.")
    port: Number = Field(None, description="Server port.")
    url: str = Field("", description="Address of an HTTP service.")
    is_database: bool = Field(
        True, description="Without `credential_type`: false means `userpass`, true `database`."
    )
    db_type: str = Field("", description="mysql (default), postgres, mssql, oracle or mongodb.")
    db_name: str = Field("", description="Database to open.")
    secure: bool = Field(False, description="Use TLS to a database, mail or directory server.")
    ignore_certs: bool = Field(False, description="Do not check the server's certificate.")
    ca_bundle: Lines = Field("", description="Certificates to trust, in PEM.")
    client_cert: Lines = Field("", description="Client certificate, in PEM.")
    client_key: SecretLines = Field("", description="Private key, for TLS or SSH.")
    key_passphrase: Secret = Field("", description="Passphrase of `client_key`.")
    tenant_id: str = Field("", description="Entra ID tenant.")
    issuer: str = Field("", description="OpenID Connect issuer.")
    redirect_uri: str = Field("", description="Callback address registered with the provider.")
    secret_store: Annotated[str, Refers("secret_stores", implied="vault")] = Field(
        "", description="Read the user and password from this store at each use."
    )
    secret_ref: str = Field("", description="Path of the secret in that store.")
    vault_path: Annotated[str, Mark.SPELLING] = Field(
        "", description="Short for `secret_store: vault` with this `secret_ref`."
    )

    @classmethod
    def normalize(cls, given: Values, before: Mapping[str, Any]) -> Values:
        if (path := given.pop("vault_path", "")) and not given.get("secret_store"):
            given |= {"secret_store": "vault", "secret_ref": path}
        if "is_database" in given and "credential_type" not in given:
            plain = "userpass" if before.get("is_database", True) else before["credential_type"]
            given["credential_type"] = "database" if given["is_database"] else plain
        if "credential_type" in given:
            given["is_database"] = given["credential_type"] == "database"
        if "url" in given:
            given["url"] = given["url"].rstrip("/")
        return given

    def problems(self, find: Finder) -> Iterator[tuple[str, str]]:
        if self.credential_type in _NEEDS:
            field, message = _NEEDS[self.credential_type]
            if not getattr(self, field):
                yield field, message
