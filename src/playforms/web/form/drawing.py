"""Tells the templates what to show of an evaluated form, and what the browser has already."""

import json
from collections.abc import Collection
from hashlib import blake2b
from itertools import takewhile
from urllib.parse import quote

from playforms.forms.view import Evaluation, FieldView, Page, Row, RuleError
from playforms.web.form.messages import Screen

# No page has this path.
REVIEW = "/"


def element_id(path: str) -> str:
    return f"field-{quote(path)}"


def is_within(path: str, outer: str) -> bool:
    return not outer or f"{path}/".startswith(f"{outer}/")


def current_page(evaluation: Evaluation, screen: Screen) -> Page | None:
    """None on the review page, and without a wizard."""
    if screen.page == REVIEW or not evaluation.pages:
        return None
    return next((p for p in evaluation.pages if p.path == screen.page), evaluation.pages[0])


class Drawing:
    id = staticmethod(element_id)

    def __init__(self, evaluation: Evaluation, screen: Screen, known: Collection[str]) -> None:
        self.evaluation, self.screen, self.known = evaluation, screen, known
        self.page = current_page(evaluation, screen)
        self.earlier_pages = list(takewhile(lambda page: page is not self.page, evaluation.pages))
        self.review = REVIEW

    def extravars(self) -> str:
        return json.dumps(self.evaluation.extravars, indent=2, ensure_ascii=False)

    def errors(self, view: FieldView) -> list[RuleError]:
        if not view.errors or view.is_answered or self._is_checked(view.path):
            return view.errors
        return [error for error in view.errors if error.shows_at_once]

    def unseen_errors(self) -> list[FieldView]:
        """The fields that stop a launch, and have no place of their own to say so."""
        fields = self.evaluation.fields
        wrong = (fields[path] for path in self.evaluation.errors if path in fields)
        return [view for view in wrong if not view.is_drawn and self._is_checked(view.path)]

    def open_row(self, view: FieldView) -> Row | None:
        editing = self.screen.editing
        return next((row for row in view.rows if row.path in editing and not row.is_deleted), None)

    def fingerprint(self, view: FieldView) -> str:
        """Changes with all that is drawn of a field. Empty where it holds other fields."""
        if view.section or self.open_row(view):
            return ""
        rows = [
            (r.path, r.cells, r.is_new, r.is_updated, r.is_deleted, r.section.is_valid)
            for r in view.rows
        ]
        chosen = view.options and [option.key for option in view.options.selected]
        return _digest(
            view.path, view.field.type, view.state, view.label, view.help, view.placeholder,
            view.text, view.html, view.value is True, view.has_value, view.is_answered,
            view.readonly, self.errors(view), self.options_version(view), chosen, rows,
            view.columns, view.may_insert, view.diagnostic,
        )  # fmt: skip

    def options_version(self, view: FieldView) -> str:
        if (options := view.options) is None:
            return ""
        texts = [text for option in options.items for text in (option.key, *option.cells)]
        return _digest(options.total, options.columns, "\0".join(texts))

    def timers(self) -> dict[str, int]:
        """The seconds after which each field's source is to run again."""
        periodic = (view for view in self.evaluation.fields.values() if view.field.refresh)
        return {
            v.path: seconds for v in periodic if v.is_on and (seconds := v.field.refresh_seconds)
        }

    def _is_checked(self, path: str) -> bool:
        return any(is_within(path, outer) for outer in self.screen.checked)


def _digest(*parts: object) -> str:
    return blake2b(repr(parts).encode(errors="replace"), digest_size=6).hexdigest()
