"""What a field may say, in every generation's spelling."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

# The last four are other spellings, and are gone once a field has loaded.
FieldType = Literal[
    "text", "textarea", "password", "number", "checkbox", "radio", "enum", "expression", "html",
    "datetime", "file", "yaml", "table", "list", "query", "local", "local_out", "credential",
]  # fmt: skip
DateType = Literal["date", "datetime", "time", "week", "month", "year"]
# A number, or a placeholder that gives one.
Bound = int | float | str | None
Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Code = Annotated[str, BeforeValidator(lambda v: str(v).lower() if isinstance(v, bool) else v)]

_ALIASES: dict[str, dict[str, Any]] = {
    "query": {"type": "enum"},
    "html": {"runLocal": True},
    "local": {"type": "expression", "runLocal": True},
    "local_out": {"type": "expression", "runLocal": True},
    "credential": {"type": "expression", "runLocal": True, "asCredential": True},
}


class Definition(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        extra="allow",
        frozen=True,
        defer_build=True,
        coerce_numbers_to_str=True,
    )


class Message(Definition):
    description: str = ""


class Pattern(Message):
    expression: str


class FieldRule(Message):
    field: str
    # In a table's rows: only on new rows, or only on existing ones.
    when: Literal["add", "edit"] | None = None


class Dependency(Definition):
    name: str
    values: list[Any] | None = None
    is_valid: bool | None = None


class DbConfig(Definition):
    name: str
    type: str = ""


class FormField(Definition):
    name: str
    type: FieldType

    # How it is drawn.
    label: str = ""
    help: str = ""
    placeholder: str = ""
    icon: str = ""
    group: str = ""
    line: str = ""
    width: str = ""
    hide: bool = False
    keydown: bool = False
    switch: bool = False
    is_html: bool = False
    readonly: bool = False
    show_load_button: bool = False
    show_download_button: bool = False

    # Where its value comes from.
    default: Any = None
    eval_default: bool = False
    value: Any = None
    values: list[Any] | None = None
    expression: Code = ""
    run_local: bool = False
    query: str = ""
    db_config: str | DbConfig | list[str | DbConfig] = ""
    jq: str = ""
    refresh: bool | Annotated[str, Field(pattern=r"^\d+s$")] = False
    ignore_incomplete: bool = False
    editable: bool = False
    no_log: bool = False
    dependencies: list[Dependency] = Field(default_factory=list)
    dependency_fn: Literal["and", "or", "nand", "nor"] = "and"

    # Where its value goes.
    no_output: bool = False
    output: bool = True
    model: Names = Field(default_factory=list)
    output_object: bool = False
    as_credential: bool = False

    # Rules.
    required: bool = False
    min_length: Bound = None
    max_length: Bound = None
    min_value: Bound = None
    max_value: Bound = None
    min_size: Bound = None
    max_size: Bound = None
    regex: Pattern | None = None
    valid_if: FieldRule | None = None
    valid_if_not: FieldRule | None = None
    in_: FieldRule | None = Field(None, alias="in")
    not_in: FieldRule | None = None
    same_as: str = ""
    yaml_error: Message | None = None

    # Enum.
    multiple: bool = False
    columns: list[str] = Field(default_factory=list)
    preview_column: str = ""
    value_column: str = ""
    placeholder_column: str = ""
    filter_columns: list[str] = Field(default_factory=list)
    pct_columns: list[str] = Field(default_factory=list)
    sticky: bool = False
    horizontal: bool = False
    from_: str = Field("", alias="from")

    # Datetime and file.
    date_type: DateType = "datetime"
    convert_to_utc: bool = False
    accept: Names = Field(default_factory=list)

    # Table, list, and yaml with a subform.
    table_fields: list["FormField"] = Field(default_factory=list)
    subform: str = ""
    allow_insert: bool = True
    allow_delete: bool = True
    insert_marker: str = ""
    update_marker: str = ""
    delete_marker: str = ""
    readonly_columns: list[str] = Field(default_factory=list)
    insert_columns: list[str] = Field(default_factory=list)
    table_title_add: str = ""
    table_title_edit: str = ""
    title_add: str = ""
    title_edit: str = ""
    sortable: bool = False

    # Accepted, with no effect.
    size: str = ""
    icon_size: str = ""
    icon_color: str = ""

    @model_validator(mode="before")
    @classmethod
    def _one_spelling(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        kind = str(given.get("type"))
        # `label:` with nothing after it is no label.
        keys = {k: v for k, v in given.items() if v is not None or k in ("default", "value")}
        if kind in ("local", "local_out", "credential"):
            keys.setdefault("hide", True)
        if kind == "local" and "output" not in keys:
            keys.setdefault("noOutput", True)
        if isinstance(keys.get("regex"), str):
            description = keys.pop("regexDescription", "")
            keys["regex"] = {"expression": keys["regex"], "description": description}
        return keys | _ALIASES.get(kind, {})

    @property
    def is_output(self) -> bool:
        return self.output and not self.no_output

    @property
    def is_computed(self) -> bool:
        """Its value is the server's, unless it is `editable`."""
        return self.type in ("expression", "html")

    @property
    def is_markup(self) -> bool:
        """Its `expression` is HTML with placeholders, and not JavaScript."""
        return self.type == "html" and self.expression.lstrip().startswith("<")

    @property
    def is_choice(self) -> bool:
        return self.type in ("enum", "radio")

    @property
    def has_rows(self) -> bool:
        return self.type in ("table", "list")

    @property
    def refresh_seconds(self) -> int:
        return int(self.refresh[:-1]) if isinstance(self.refresh, str) else 0
