from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from playforms.resources.kinds.credential import Credential
from playforms.resources.record import (
    CredentialName,
    Exclusive,
    Finder,
    Kind,
    Lines,
    Name,
    Record,
    Secret,
    Values,
)

_SIGNS_IN_WITH = {"awx": {"aap", "ascender", "userpass"}, "jenkins": {"userpass"}}
_ONE_DEFAULT = Exclusive(
    "Seed file declares is_default on more than one runner of type {group}: {names}", per="type"
)
_RTE_ONLY = "AnsibleForms' RTE protocol; stored only."


class Runner(Record):
    """Where jobs run: an AWX or AAP server, or a named queue that workers serve."""

    kind = Kind("runners", "runner", "Runners", "runners", "runner")

    name: Name = Field(description="What a form's `runner` or `awx` calls it.")
    type: Literal["rte", "awx", "semaphore", "rundeck", "jenkins"] = Field(
        description="`awx`, or `rte` for a queue served by `playforms worker --runner NAME`."
    )
    description: str = Field("", description="A note for admins.")
    uri: str = Field("", description="Its address, unless the credential has one.")
    is_default: Annotated[bool, _ONE_DEFAULT] = Field(
        False, description="Takes the jobs of forms that name no runner. One per type."
    )
    enabled: bool = Field(True, description="False: no job goes to it.")
    credential: CredentialName = Field("", description="A credential to sign in with.")
    token: Secret = Field("", description="Token, when there is no credential.")
    use_credentials: bool = Field(False, description="Use `username` and `password`, not `token`.")
    username: str = Field("", description="User name.")
    password: Secret = Field("", description="Password.")
    ignore_certs: bool = Field(False, description="Do not check the server's certificate.")
    ca_bundle: Lines = Field("", description="Certificates to trust, in PEM.")
    flavour: Literal["", "aap", "ascender"] = Field("", description="Which AWX product it is.")
    project: str = Field("", description="Semaphore or Rundeck project; stored only.")
    rte_mode: Literal["database", "outbound", "inbound"] = Field("database", description=_RTE_ONLY)
    rte_max_jobs: int = Field(0, ge=0, le=10000, description="Jobs at once per worker. 0: default.")
    rte_cache_mb: int = Field(0, ge=0, le=1048576, description=_RTE_ONLY)
    rte_files: Literal["transfer", "local"] = Field("transfer", description=_RTE_ONLY)
    rte_drain_seconds: int = Field(0, ge=0, le=86400, description=_RTE_ONLY)

    @classmethod
    def normalize(cls, given: Values, before: Mapping[str, Any]) -> Values:
        if "uri" in given:
            given["uri"] = given["uri"].rstrip("/")
        return given

    def problems(self, find: Finder) -> Iterator[tuple[str, str]]:
        login = find("credentials", self.credential)
        if isinstance(login, Credential):
            if login.credential_type not in {self.type, "api", *_SIGNS_IN_WITH.get(self.type, ())}:
                wanted = f"A {self.type} runner signs in with a {self.type} credential"
                yield "credential", f"{wanted}: '{login.name}' is {login.credential_type}"
        elif self.credential:
            return  # the missing reference is reported already
        if self.type != "rte" and not (self.uri or getattr(login, "url", "")):
            yield "uri", f"A runner of type {self.type} needs an address"
        if self.type in ("semaphore", "rundeck") and not self.project:
            yield "project", f"A runner of type {self.type} needs a project"
