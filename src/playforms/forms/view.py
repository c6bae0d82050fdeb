"""An evaluated form, ready to draw. Nothing here is secret from the user it was made for.

A field is addressed by its `path`: its name, or `disks/<row key>/size` in a row, `<page>/size` in
a wizard and `<yaml field>/size` in a yaml field's subform.
"""

import dataclasses
from dataclasses import dataclass
from typing import Any, Literal

from playforms.forms.definition import Form, WizardPage
from playforms.forms.fields import FormField

# `waiting`: its source needs a value that is not there yet. `failed`: its source gave an error.
State = Literal["ready", "waiting", "failed", "off"]
OPTIONS_PER_PAGE = 100


@dataclass(frozen=True, slots=True)
class RuleError:
    # The rule's name, such as `required`.
    type: str
    description: str
    # Whether the form's author wrote the description; if not, a page may use its own words.
    is_authored: bool = False
    bound: str = ""

    def as_json(self) -> dict[str, str]:
        return {"type": self.type, "description": self.description}

    @property
    def shows_at_once(self) -> bool:
        """The others wait until the field is touched or the form is submitted."""
        return self.type in ("validIf", "validIfNot")


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """Why a field waits or failed. Only for users with `showDebugButtons`."""

    path: str
    state: State
    cause: str
    file: str
    line: int


@dataclass(frozen=True, slots=True)
class Option:
    # Send this back as the answer (a list of them with `multiple`; "" or [] for nothing).
    key: str
    # For the closed box, or beside a radio button.
    label: str
    # One text for each of `Options.columns`; for plain values, the label alone.
    cells: list[str]
    selected: bool


@dataclass(frozen=True, slots=True)
class Options:
    """One page of a field's options. `Forms.options` searches and turns pages."""

    # Empty for plain values. `FormField.pct_columns` names those to draw as bars.
    columns: list[str]
    items: list[Option]
    # All that are selected, on this page or not.
    selected: list[Option]
    # How many match the search.
    total: int
    offset: int = 0


@dataclass(slots=True)
class Row:
    # `<field path>/<row key>`, for `Edit.delete_row` and the like.
    path: str
    # One text for each of `FieldView.columns`.
    cells: list[str]
    # The row's own fields, to edit it.
    section: "Section"
    is_new: bool
    is_updated: bool
    # Marked deleted: draw it struck out, and offer `Edit.restore_row`.
    is_deleted: bool
    may_delete: bool


@dataclass(slots=True)
class FieldView:
    # For keys that only steer drawing: type, icon, width, keydown, switch, sticky, horizontal,
    # multiple, pct_columns, date_type, accept, editable, refresh, refresh_seconds, sortable,
    # required, show_load_button, show_download_button. Never send it to a browser whole.
    field: FormField
    path: str
    state: State
    hidden: bool
    # Plain text, placeholders filled in.
    label: str = ""
    help: str = ""
    placeholder: str = ""
    # As JSON. None for no value, a hidden field and a password.
    value: Any = None
    # What its control shows: the text, number, YAML, file name, the value of an HTML date input,
    # or an expression's result. For a table or list with `showDownloadButton`, its YAML.
    text: str = ""
    # Cleaned markup, for `html` fields and `isHtml`; otherwise None.
    html: str | None = None
    # True also for a password, whose value is never sent back.
    has_value: bool = False
    # The user gave it. For an `editable` expression: it is in edit mode (leave by `Edit.reset`).
    is_answered: bool = False
    readonly: bool = False
    errors: list[RuleError] = dataclasses.field(default_factory=list)
    # Enum and radio.
    options: Options | None = None
    # Table and list: the column titles, the rows, and the titles of the row editor.
    columns: list[str] = dataclasses.field(default_factory=list)
    rows: list[Row] = dataclasses.field(default_factory=list)
    may_insert: bool = False
    title_add: str = ""
    title_edit: str = ""
    # A yaml field with a `subform`.
    section: "Section | None" = None
    diagnostic: Diagnostic | None = None
    # The paths of the drawn fields that may change with it.
    dependents: list[str] = dataclasses.field(default_factory=list)

    @property
    def is_on(self) -> bool:
        return self.state != "off"

    @property
    def is_drawn(self) -> bool:
        return self.is_on and not self.hidden


@dataclass(slots=True)
class Group:
    # Empty for the fields without a group, which come first.
    title: str
    classes: str
    lines: list[list[FieldView]]


@dataclass(slots=True)
class Section:
    """The fields of a form, a wizard page or a row."""

    # All of them, by name.
    fields: dict[str, FieldView]
    # Those that are drawn, laid out.
    groups: list[Group]
    is_valid: bool


@dataclass(slots=True)
class Page:
    """A wizard page whose `when` holds. Its `help` is Markdown."""

    page: WizardPage
    path: str
    title: str
    section: Section
    is_skipped: bool


@dataclass(slots=True)
class Evaluation:
    form: Form
    # Pass it to the next call, and to `Forms.submit`.
    draft: str
    section: Section
    pages: list[Page]
    # Every field by its path, those of rows and pages included.
    fields: dict[str, FieldView]
    # By path; hidden fields can have errors too. With none, the form can be launched.
    errors: dict[str, list[RuleError]]
    # Masked. None without `showExtravars`.
    extravars: dict[str, Any] | None
    # What to store for later, or to open the form with again. No passwords or files.
    answers: dict[str, Any]
    diagnostics: list[Diagnostic]

    @property
    def is_valid(self) -> bool:
        return not self.errors


@dataclass(frozen=True, slots=True)
class Edit:
    """What a user can do besides answering. Each names a path."""

    # Run this field's source again.
    refresh: str = ""
    # Forget this field's answer.
    reset: str = ""
    # A table or list: the new row is its last.
    add_row: str = ""
    # These name a row.
    delete_row: str = ""
    restore_row: str = ""
    move_row_up: str = ""
    move_row_down: str = ""
    # An optional wizard page.
    skip_page: str = ""
    include_page: str = ""
