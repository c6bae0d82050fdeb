from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field

from playforms.errors import Invalid
from playforms.resources.record import Finder, Kind, Lock, Record, SecretLines


def load_private_key(text: str, passphrase: str = "") -> Any:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives import serialization

    data, password = text.strip().replace("\r\n", "\n").encode(), passphrase.encode() or None
    try:
        if b"BEGIN OPENSSH" in data:
            return serialization.load_ssh_private_key(data, password)
        return serialization.load_pem_private_key(data, password)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise Invalid("Not a private key in PEM or OpenSSH format, or a wrong passphrase") from None


class Ssh(Record):
    """The server's own SSH key, and the hosts that it trusts."""

    kind = Kind("ssh", "ssh", "SSH", "ssh", "ssh", key="", lock=Lock.NOTHING)

    private_key: Annotated[SecretLines, Field(min_length=1)] = Field(
        "", description="Without a passphrase. Default: one is generated."
    )
    known_hosts: list[str] = Field(
        default_factory=list,
        description="`known_hosts` lines. Once declared, no other host is trusted.",
    )

    def problems(self, find: Finder) -> Iterator[tuple[str, str]]:
        try:
            if self.private_key:
                load_private_key(self.private_key)
        except Invalid as error:
            yield "private_key", error.message
        if any("\n" in line.strip() for line in self.known_hosts):
            yield "known_hosts", "Each entry of known_hosts is one line"
