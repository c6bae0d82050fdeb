from pydantic import Field

from playforms.resources.record import Kind, Lock, Number, Record, Secret


class General(Record):
    """The public address, and the mail server to use when no mail channel is active."""

    kind = Kind(
        "settings", "settings", "Settings", "settings", "settings", key="", lock=Lock.FIELDS
    )

    url: str = Field("", description="Public address, for links in notifications.")
    mail_server: str = Field("", description="Mail server.")
    mail_port: Number = Field(None, description="Its port.")
    mail_secure: bool = Field(
        False, description="TLS from the start; otherwise STARTTLS if offered."
    )
    mail_username: str = Field("", description="User name; empty for a relay.")
    mail_password: Secret = Field("", description="Password.")
    mail_from: str = Field("", description="Sender of mail.")
