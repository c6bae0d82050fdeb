import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Annotated, Any
from urllib.parse import unquote

from pydantic import Field, create_model

from playforms import cron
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

# What AnsibleForms 7.8 can keep in a repository and write back to it.
_SYNCED = (
    "schedules", "general", "defaults", "logo", "icon", "name", "links", "labels",
    "announcements", "disclaimer", "ldap", "sso", "repositories", "credentials", "secret_stores",
    "runners", "notifications", "chat_assistant", "mcp", "syslog", "users", "groups", "databases",
    "ssh",
)  # fmt: skip
TWO_WAY_FLAGS = tuple(f"use_for_{subject}" for subject in _SYNCED)

_ONE_HOLDER = Exclusive("Seed file declares {field} on more than one repository: {names}")
_OnlyOne = Annotated[bool, _ONE_HOLDER]
_LOGIN_IN_URL = re.compile(r"(?P<scheme>https?://)(?P<login>[^/]*)@(?P<rest>.*)", re.IGNORECASE)


class _Repository(Record):
    kind = Kind(
        "repositories",
        "repository",
        "Repositories",
        "repositories",
        "repository",
        state=("status", "output", "head", "head_source"),
    )

    name: Name = Field(description="Also the name of the clone's folder.")
    uri: Annotated[str, Field(min_length=1)] = Field(description="A file, HTTP(S) or SSH address.")
    description: str = Field("", description="A note for admins.")
    branch: str = Field("", description="Branch or tag. Default: the remote's own.")
    user: str = Field("", description="User name for HTTP(S).")
    password: Secret = Field("", description="Password or token for HTTP(S).")
    credential: CredentialName = Field("", description="A credential with the login or SSH key.")
    rebase_on_start: bool = Field(False, description="Pull at each start.")
    cron: str = Field("", description="When to pull, in `LOG_TZ`.")
    use_for_config: bool = Field(False, description="Read `config.yaml` from it.")
    use_for_roles: _OnlyOne = Field(False, description="Take the roles of its `config.yaml`.")
    use_for_categories: _OnlyOne = Field(False, description="Take its categories.")
    use_for_constants: _OnlyOne = Field(False, description="Take its constants.")
    use_for_forms: bool = Field(False, description="Read forms from `forms/`, else its root.")
    use_for_playbooks: bool = Field(False, description="Run from `playbooks/`, else its root.")
    use_for_vars_files: bool = Field(False, description="Read `varsFiles` from `vars/`, else root.")
    use_for_inventories: bool = Field(False, description="Look for inventories in it too.")
    use_for_workflows: bool = Field(False, description="Stored only: no `workflow` forms.")

    @classmethod
    def normalize(cls, given: Values, before: Mapping[str, Any]) -> Values:
        # A login written into the address would show wherever the address does.
        if match := _LOGIN_IN_URL.fullmatch(given.get("uri", "")):
            user, _, password = match["login"].partition(":")
            given["uri"] = match["scheme"] + match["rest"]
            given["user"] = given.get("user") or unquote(user)
            if password:
                given["password"] = given.get("password") or unquote(password)
        return given

    def problems(self, find: Finder) -> Iterator[tuple[str, str]]:
        if self.name.startswith(".") or "/" in self.name or len(self.name.encode()) > 200:
            yield "name", "A repository's name is a folder name: short, no '/', no leading '.'"
        if self.cron and not cron.is_valid(self.cron):
            yield "cron", "A repository's cron must be a cron expression of five or six fields"
        if self.uri.lower().startswith("http") and re.match(r"[^/]*//[^/]*:\D.*@", self.uri):
            yield "uri", "Give a repository's login in user and password, not in its uri"


if TYPE_CHECKING:
    Repository = _Repository
else:
    Repository = create_model(
        "Repository",
        __base__=_Repository,
        __doc__="A git repository that holds config, forms or playbooks.",
        **dict.fromkeys(TWO_WAY_FLAGS, (_OnlyOne, Field(False, description="Not supported."))),
    )
