from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from playforms.resources.record import Finder, Kind, Lock, Mark, Name, Record, Refers

ADMINS = "admins"


class Group(Record):
    """A group of local users, which roles name as `local/NAME`."""

    kind = Kind("groups", "group", "Groups", "groups", "group", lock=Lock.NOTHING)

    name: Name = Field(description="Its name.")
    description: str = Field("", description="A note for admins.")
    users: Annotated[list[str], Refers("users")] = Field(
        default_factory=list, description="User names of its members."
    )


class User(Record):
    """A local account, or a note on an outside one."""

    kind = Kind("users", "user", "Users", "users", "user", key="username", lock=Lock.NOTHING)

    username: Name = Field(description="Sign-in name.")
    type: Literal["local", "ldap", "entraid", "oidc"] = Field(
        "local", description="Outside users take only `description` and `blocked`."
    )
    email: str = Field("", description="Mail address.")
    description: str = Field("", description="A note for admins.")
    password: Annotated[str, Mark.HASHED] = Field(
        "", repr=False, description="Without one, the user cannot sign in."
    )
    blocked: bool = Field(False, description="Refuse sign-in, and end the user's sessions.")

    def problems(self, find: Finder) -> Iterator[tuple[str, str]]:
        if self.type != "local" and self.password:
            yield "password", f"A user of type {self.type} has no password here"
