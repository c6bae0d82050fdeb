"""Roles and their options, from `config.yaml`. Pure."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from playforms.errors import Forbidden
from playforms.integrations.allow_lists import UNRESTRICTED, AllowLists
from playforms.resources.audit import Actor
from playforms.resources.kinds.patterns import pattern_problems

ADMIN, PUBLIC = "admin", "public"

_FOR_ALL = (
    "showJobs", "showDebugButtons", "showExtravars", "showArtifacts", "allowVerboseMode",
    "allowStoredJobs", "allowPlannedJobs", "allowLogin", "allowJobDeletion", "allowFileUploads",
)  # fmt: skip
_FOR_ADMINS = (
    "showSettings", "showDesigner", "showLogs", "showAllJobLogs", "allowBackupOps",
    "allowJobRelaunch", "allowScheduledJobs", "showAuditLog", "manageAllJobs", "allowApiTokens",
)  # fmt: skip
_FOR_NOBODY = ("extendedTokenExpiration", "admin")
_OTHER_SPELLINGS = {"showExtraVars": "showExtravars", "enableLogin": "allowLogin"}


def role_name(name: str) -> str:
    """AnsibleForms 7 calls the role that everyone has `default`."""
    return PUBLIC if name == "default" else name


class Role(BaseModel):
    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    name: str
    description: str = ""
    groups: list[str] = Field(default_factory=list)
    users: list[str] = Field(default_factory=list)
    options: dict[str, bool] = Field(default_factory=dict)
    credentials: list[str] | None = None
    secretStores: list[str] | None = None
    runners: list[str] | None = None

    @field_validator("credentials")
    @classmethod
    def _patterns(cls, patterns: list[str] | None) -> list[str] | None:
        for pattern in patterns or ():
            for _, problem in pattern_problems(f"'{pattern}'", pattern):
                raise ValueError(problem)
        return patterns

    @field_validator("name")
    @classmethod
    def _one_name(cls, name: str) -> str:
        return role_name(name)

    @field_validator("groups", "users")
    @classmethod
    def _one_prefix(cls, names: list[str]) -> list[str]:
        return [f"azuread/{n[8:]}" if n.startswith("entraid/") else n for n in names]

    def option(self, name: str) -> bool | None:
        given = [on for key, on in self.options.items() if _OTHER_SPELLINGS.get(key, key) == name]
        return all(given) if given else None


@dataclass(frozen=True, slots=True)
class Principal:
    """Someone who has proved who they are. Groups carry their source: `local/ops`."""

    username: str
    type: str
    groups: tuple[str, ...] = ()
    email: str = ""
    id: int | str | None = None
    # Other names of those groups, which roles may use: Entra ID's object ids.
    aliases: tuple[str, ...] = ()

    @classmethod
    def load(cls, stored: dict[str, Any]) -> "Principal":
        """From its `asdict`, which has been through JSON."""
        lists: dict[str, Any] = {key: tuple(stored[key]) for key in ("groups", "aliases")}
        return cls(**stored | lists)


@dataclass(frozen=True, slots=True)
class Identity:
    """A principal with the roles and options that the config gives them now."""

    principal: Principal
    roles: tuple[str, ...]
    options: Mapping[str, bool]
    session_id: str = ""
    allowed: AllowLists = UNRESTRICTED
    owes_disclaimer: bool = False

    @property
    def username(self) -> str:
        return self.principal.username

    @property
    def owner(self) -> str:
        """What marks a job, an upload or a draft as theirs."""
        return f"{self.principal.type}/{self.username}"

    @property
    def is_admin(self) -> bool:
        return ADMIN in self.roles

    def may(self, option: str) -> bool:
        return self.options.get(option, False)

    def require(self, option: str) -> None:
        if not self.may(option):
            subject = "settings" if option == "showSettings" else f"this (it needs {option})"
            raise Forbidden("No access", f"You do not have access to {subject}")

    def has_any(self, roles: Sequence[str]) -> bool:
        return self.is_admin or any(role_name(role) in self.roles for role in roles)

    def actor(self, ip: str | None = None) -> Actor:
        return Actor(self.username, self.principal.type, ip)

    def as_json(self) -> dict[str, Any]:
        """The `user` of tokens, `__user__` of forms and `ansibleforms_user` of playbooks."""
        who = self.principal
        known = {key: value for key, value in (("email", who.email), ("id", who.id)) if value}
        options = {**self.options, **{old: self.may(new) for old, new in _OTHER_SPELLINGS.items()}}
        lists = {"groups": list(who.groups), "roles": list(self.roles)}
        return {"username": who.username, "type": who.type, **known, **lists, "options": options}


def filtered_groups(source: str, names: Iterable[str], pattern: str) -> tuple[str, ...]:
    """The groups that pass a `groupfilter`, as roles name them."""
    return tuple(dict.fromkeys(f"{source}/{name}" for name in names if re.search(pattern, name)))


def resolve(principal: Principal, roles: Sequence[Role], session_id: str = "") -> Identity:
    groups = {*principal.groups, *principal.aliases}
    user = f"{principal.type}/{principal.username}"
    own = [r for r in roles if r.name != PUBLIC and (user in r.users or groups & set(r.groups))]
    public = [role for role in roles if role.name == PUBLIC]

    def decide(option: str, default: bool) -> bool:
        # Among the user's own roles a false wins; `public` fills what they leave unset.
        for tier in (own, public):
            if votes := [vote for role in tier if (vote := role.option(option)) is not None]:
                return all(votes)
        return default

    names = [role.name for role in own]
    if any(role.option("admin") for role in own) and decide("admin", False):
        names.append(ADMIN)
    defaults = {
        **{_OTHER_SPELLINGS.get(name, name): False for r in own + public for name in r.options},
        **dict.fromkeys(_FOR_ALL, True),
        **dict.fromkeys(_FOR_ADMINS, ADMIN in names),
        **dict.fromkeys(_FOR_NOBODY, False),
    }
    options = {option: decide(option, default) for option, default in defaults.items()}
    allowed = UNRESTRICTED if ADMIN in names else _allow_lists(own + public)
    return Identity(principal, tuple(dict.fromkeys([*names, PUBLIC])), options, session_id, allowed)


def _allow_lists(roles: Sequence[Role]) -> AllowLists:
    """Lists add up. A role without one lifts no other's, or `public` would lift them all."""

    def union(key: str) -> tuple[str, ...] | None:
        lists = [given for role in roles if (given := getattr(role, key)) is not None]
        return tuple(name for given in lists for name in given) if lists else None

    return AllowLists(union("credentials"), union("secretStores"), union("runners"))
