from typing import Annotated, Literal

from pydantic import Field

from playforms.resources.record import (
    CredentialName,
    Exclusive,
    Kind,
    Lines,
    Name,
    Number,
    Record,
    Secret,
    SecretLines,
    TextOrInteger,
)

_ONE_ACTIVE = Exclusive(
    "Seed file declares is_active on more than one {group} channel: {names}", per="type"
)


class Channel(Record):
    """Where notifications go."""

    kind = Kind(
        "notifications",
        "notification channel",
        "Notification channels",
        "notification_channels",
        "notificationchannel",
        "notification_channels",
    )

    name: Name = Field(description="What a form's `channels` call it.")
    type: Literal["mail", "slack", "teams", "telegram", "webhook"] = Field(
        description="The service."
    )
    description: str = Field("", description="A note for admins.")
    enabled: bool = Field(True, description="False: nothing is sent.")
    is_active: Annotated[bool, _ONE_ACTIVE] = Field(
        False, description="The mail channel that serves `recipients`."
    )
    credential: CredentialName = Field(
        "", description="An `smtp` credential, or a webhook's login."
    )
    server: str = Field("", description="Mail relay, when there is no credential.")
    port: Number = Field(None, description="Its port.")
    secure: bool = Field(False, description="TLS from the start; otherwise STARTTLS if offered.")
    from_address: str = Field("", description="Sender of mail.")
    send_through: Literal["graph", "smtp"] = Field(
        "graph", description="Microsoft 365; stored only."
    )
    webhook_url: Secret = Field("", description="Slack or Teams webhook.")
    chat_id: TextOrInteger = Field("", description="Telegram chat.")
    api_url: str = Field("", description="Telegram API, if not the public one.")
    token_credential: CredentialName = Field("", description="A credential with the bot's token.")
    url: str = Field("", description="Address of a webhook.")
    method: Literal["POST", "PUT"] = Field("POST", description="Method of a webhook.")
    headers: SecretLines = Field("", description="Headers of a webhook.")
    verify_tls: bool = Field(True, description="Check the server's certificate.")
    payload: Lines = Field("", description="Body of a webhook.")
