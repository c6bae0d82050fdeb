"""What form files and `config.yaml` may say. Keys are camelCase in YAML and snake_case here."""

from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, Field

from playforms.auth.roles import Role
from playforms.forms.fields import Definition, FormField, Names

AWX_TYPES = ("awx", "aap", "ascender")
UNSUPPORTED_TYPES = ("semaphore", "rundeck", "jenkins", "workflow")

# One key, such as `reload`, with a delay in seconds; `load` takes "3,Next form".
Action = dict[Literal["clear", "reload", "hide", "show", "home", "load"], int | float | str]
CommaList = Annotated[
    str, BeforeValidator(lambda v: ",".join(map(str, v)) if isinstance(v, list) else v)
]


class Category(Definition):
    name: str
    icon: str = ""
    items: list["Category"] = Field(default_factory=list)


class Config(Definition):
    categories: list[Category] = Field(default_factory=list)
    roles: list[Role]
    constants: dict[str, Any] | None = None
    forms: list[Any] | None = None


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
    tags: CommaList = ""
    limit: CommaList = ""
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
    has_approval: bool = False
    vars_files: Names = Field(default_factory=list)
    key: str = ""
    approval: Approval | None = None
    notifications: Notifications | None = None


class Step(Launchable):
    if_extra_var: str = ""
    continue_: bool = Field(False, alias="continue")
    always: bool = False


class WizardPage(Definition):
    subform: str
    name: str = ""
    title: str = ""
    description: str = ""
    help: str = ""
    show_help: bool = False
    optional: bool = False
    when: str | bool = ""
    default_model: str = ""

    @property
    def key(self) -> str:
        return self.name or self.subform


class Tile(Definition):
    """What the list of forms shows of each."""

    description: str = ""
    categories: list[str] = Field(["Default"])
    order: int | float = 2**53 - 1
    image: str = ""
    icon: str = ""
    icon_size: str = "3x"
    icon_color: str = ""
    overlay_icon: str = ""
    overlay_icon_color: str = "success"
    overlay_icon_circle: bool = True
    overlay_icon_transform: str = "shrink-6 up-7 right-7"
    overlay_icon_text: str = ""
    overlay_icon_text_color: str = ""
    overlay_icon_text_position: str = "bottom-left"
    tile_class: str = ""


class Form(Tile, Launchable):
    # Without any, admins alone.
    roles: list[str] = Field(default_factory=list)
    fields: list[FormField] = Field(default_factory=list)
    steps: list[Step] = Field(default_factory=list)
    wizard: list[WizardPage] = Field(default_factory=list)
    # Markdown.
    help: str = ""
    show_help: bool = False
    field_group_classes: dict[str, str] = Field(default_factory=dict)
    on_submit: list[Action] = Field(default_factory=list)
    on_finish: list[Action] = Field(default_factory=list)
    on_success: list[Action] = Field(default_factory=list)
    on_failure: list[Action] = Field(default_factory=list)
    on_abort: list[Action] = Field(default_factory=list)
    disable_relaunch: bool = False
    allow_relaunch: bool = True
    allow_jinja_in_extravars: bool = False
    # `all`, `none`, or the keys to keep in `ansibleforms_user`. Empty: as the server is set.
    user_extravars: CommaList = ""
    # At most this many of the form's runs at once; 0 sets no limit.
    max_concurrent_jobs: int = Field(0, ge=0)
    # The form's file, set by the loader.
    source: str = ""
    # Accepted, with no effect: every launch is checked.
    launch_validation: Literal["off", "log", "enforce"] = "enforce"
    enable_for_chat: bool = False
    allow_stored_job_sharing: bool = False
    repository: str = ""

    @property
    def may_relaunch(self) -> bool:
        return self.allow_relaunch and not self.disable_relaunch
