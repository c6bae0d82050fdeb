from typing import Annotated, Literal

from pydantic import Field

from playforms.resources.record import (
    CredentialName,
    JsonObject,
    Kind,
    Lines,
    Name,
    Number,
    Record,
    Secret,
    SecretLines,
)


class SecretStore(Record):
    """A vault that credentials read their secrets from."""

    kind = Kind("secret_stores", "secret store", "Secret stores", "secret_stores", "secretstore")

    name: Name = Field(description="What credentials call it.")
    type: Annotated[str, Field(min_length=1)] = Field(description="`vault` for HashiCorp Vault.")
    description: str = Field("", description="A note for admins.")
    url: str = Field("", description="Its address, unless the credential has one.")
    credential: CredentialName = Field("", description="A credential with the address and token.")
    token: Secret = Field("", description="Token, when there is no credential.")
    namespace: str = Field("", description="Vault namespace.")
    kv_version: Number = Field(None, description="Version of the KV engine: 1, or 2 (default).")
    default_mount: str = Field("", description="Mount of paths that name none.")
    ignore_certs: bool = Field(False, description="Do not check the server's certificate.")
    ca_bundle: Lines = Field("", description="Certificates to trust, in PEM.")
    client_cert: Lines = Field("", description="Client certificate, in PEM.")
    client_key: SecretLines = Field("", description="Its private key.")
    cache_ttl_seconds: Number = Field(None, description="How long a secret is kept in memory.")
    extra: JsonObject = Field(default_factory=dict, description="Options of the store's type.")
    write_enabled: bool = Field(False, description="Stored only: Playforms never writes secrets.")
    write_prefix: str = Field("", description="Stored only.")
    app_id: str = Field("", description="CyberArk; stored only.")
    pvwa_url: str = Field("", description="CyberArk; stored only.")
    pvwa_credential: CredentialName = Field("", description="CyberArk; stored only.")
    pvwa_auth: Literal["cyberark", "ldap", "radius", "windows"] = Field(
        "cyberark", description="CyberArk; stored only."
    )
    platform_id: str = Field("", description="CyberArk; stored only.")
