"""What form files and `config.yaml` may say. Keys are camelCase in YAML and snake_case here."""

from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

from playforms.auth.roles import Role


class Definition(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, extra="allow", frozen=True, defer_build=True
    )


class Category(Definition):
    name: str
    icon: str = ""
    items: list["Category"] = Field(default_factory=list)


class Config(Definition):
    categories: list[Category] = Field(default_factory=list)
    roles: list[Role]
    constants: dict[str, Any] | None = None
    forms: list[Any] | None = None


class Pattern(Definition):
    expression: str
    description: str = ""


class FormField(Definition):
    name: str
    type: Literal["text", "textarea", "password", "number", "checkbox", "radio", "enum"]
    label: str = ""
    help: str = ""
    placeholder: str = ""
    icon: str = ""
    group: str = ""
    line: str | int = ""
    width: str = ""
    default: Any = None
    hide: bool = False
    no_output: bool = False
    output: bool = True
    model: str | list[str] = ""
    values: list[Any] = Field(default_factory=list)
    multiple: bool = False
    value_column: str = ""
    switch: bool = False
    required: bool = False
    min_length: int | None = None
    max_length: int | None = None
    min_value: int | float | None = None
    max_value: int | float | None = None
    regex: Pattern | None = None
    same_as: str = ""


class Approval(Definition):
    message: str
    roles: list[str]
    title: str = ""
    notifications: list[str] = Field(default_factory=list)
    channels: list[str] = Field(default_factory=list)
    allow_self: bool = False


class Notifications(Definition):
    recipients: list[str] = Field(default_factory=list)
    channels: list[str] = Field(default_factory=list)
    on_status: list[str] = Field(["any"], validation_alias=AliasChoices("onStatus", "on"))
    on_event: list[str] = Field(default_factory=list)


class Launchable(Definition):
    """The keys that a form and a step share."""

    name: str
    type: str
    playbook: str = ""
    playbook_sub_path: str = ""
    playbook_repository: str = ""
    template: str = Field("", validation_alias=AliasChoices("template", "job"))
    runner: str = Field("", validation_alias=AliasChoices("runner", "awx"))
    inventory: str | list[str] = ""
    tags: str = ""
    limit: str = ""
    check: bool = False
    diff: bool = False
    verbose: bool = False
    keep_extravars: bool = False
    credentials: dict[str, str] = Field(default_factory=dict)
    ansible_credentials: str = ""
    vault_credentials: str = ""
    awx_credentials: list[str] = Field(default_factory=list)
    execution_environment: str = ""
    instance_groups: str | list[str] = ""
    scm_branch: str = Field("", validation_alias=AliasChoices("scmBranch", "scm_branch"))
    abortable: bool = True
    approval: Approval | None = None
    notifications: Notifications | None = None


class Step(Launchable):
    key: str = ""
    if_extra_var: str = ""
    continue_: bool = Field(False, alias="continue")
    always: bool = False


class Form(Launchable):
    roles: list[str]
    fields: list[FormField] = Field(default_factory=list)
    steps: list[Step] = Field(default_factory=list)
    description: str = ""
    help: str = ""
    show_help: bool = False
    categories: list[str] = Field(["Default"])
    order: int | float = 2**53 - 1
    icon: str = ""
    image: str = ""
    tile_class: str = ""
    disable_relaunch: bool = False
    allow_relaunch: bool = True
    allow_jinja_in_extravars: bool = False
    # At most this many of the form's runs at once; 0 sets no limit.
    max_concurrent_jobs: int = Field(0, ge=0)
