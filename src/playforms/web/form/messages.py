"""What passes between the form page and the server."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Command = Literal[
    "", "refresh", "reset", "choose_all", "preview",
    "add_row", "edit_row", "close_row", "delete_row", "restore_row", "move_row_up", "move_row_down",
    "go_to_page", "next_page", "skip_page",
    "launch", "check", "store", "schedule",
]  # fmt: skip


class Message(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Screen(Message):
    """Where the user is. The browser only hands it back, so any replica can carry on."""

    draft: str = ""
    # A wizard page's path, or `REVIEW`.
    page: str = ""
    # The rows whose editors are open.
    editing: list[str] = Field(default_factory=list, max_length=100)
    # Errors show in these pages and rows even where nothing was typed. "" is the whole form.
    checked: list[str] = Field(default_factory=list, max_length=1000)
    preview: bool = False


class Step(Message):
    """What the user did since the last answer. Without a draft, it opens the form."""

    screen: Screen = Field(default_factory=Screen)
    answers: dict[str, Any] = Field(default_factory=dict)
    command: Command = ""
    path: str = ""
    # The entries of the command's dialog.
    details: dict[str, str] = Field(default_factory=dict)
    # The fingerprints of the fields that the browser shows.
    known: set[str] = Field(default_factory=set)
    # The answers of an earlier draft, to open the form with.
    kept: dict[str, Any] | None = None
    zone: str = Field("", max_length=100)
    locale: str = Field("", max_length=100)


class Search(Message):
    draft: str
    path: str
    text: str = Field("", max_length=1000)
    offset: int = Field(0, ge=0, lt=2**31)
