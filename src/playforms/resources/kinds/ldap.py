from collections.abc import Iterator

from pydantic import Field

from playforms.resources.kinds.patterns import pattern_problems
from playforms.resources.record import CredentialName, Finder, Kind, Lines, Number, Record, Secret


class Ldap(Record):
    """Sign-in through LDAP or Active Directory."""

    kind = Kind("ldap", "ldap", "LDAP", "ldap", "ldap", key="")

    enable: bool = Field(False, description="Try the directory for names with no local account.")
    description: str = Field("", description="A note for admins.")
    server: str = Field("", description="Server name or address.")
    port: Number = Field(None, description="Its port. Default: 389, or 636 with TLS.")
    enable_tls: bool = Field(False, description="Use `ldaps://`.")
    ignore_certs: bool = Field(False, description="Do not check the server's certificate.")
    cert: Lines = Field("", description="The server's certificate, in PEM.")
    ca_bundle: Lines = Field("", description="Certificates to trust, in PEM.")
    credential: CredentialName = Field("", description="An `ldap` credential to search with.")
    bind_user_dn: str = Field("", description="Account to search with.")
    bind_user_pw: Secret = Field("", description="Its password.")
    search_base: str = Field("", description="Where users are.")
    username_attribute: str = Field("sAMAccountName", description="Attribute of the sign-in name.")
    mail_attribute: str = Field("", description="Attribute of the mail address.")
    groups_attribute: str = Field("memberOf", description="Attribute that lists a user's groups.")
    groups_search_base: str = Field("", description="With `group_class`: search groups here.")
    group_class: str = Field("", description="Object class of groups.")
    group_member_attribute: str = Field("", description="Lists members. Default: `member`.")
    group_member_user_attribute: str = Field("", description="What it lists. Default: `dn`.")
    groupfilter: str = Field("", description="Keep only the groups that match this regex.")

    def problems(self, find: Finder) -> Iterator[tuple[str, str]]:
        yield from pattern_problems("groupfilter", self.groupfilter)
