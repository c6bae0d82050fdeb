from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from playforms.resources.kinds.credential import Credential
from playforms.resources.record import CredentialName, Finder, Kind, Name, Record


class NamedDatabase(Record):
    """A database that form queries name in `dbConfig`."""

    kind = Kind("databases", "database", "Databases", "databases", "database")

    name: Name = Field(description="What `dbConfig` calls it.")
    credential: Annotated[CredentialName, Field(min_length=1)] = Field(
        description="A credential of type `database`."
    )
    description: str = Field("", description="A note for admins.")

    def problems(self, find: Finder) -> Iterator[tuple[str, str]]:
        login = find("credentials", self.credential)
        if isinstance(login, Credential) and not login.is_database:
            found = f"'{login.name}' is {login.credential_type}"
            yield "credential", f"A database needs a credential of type database: {found}"
