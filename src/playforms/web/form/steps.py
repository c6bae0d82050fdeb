"""Carries out one step of the form page."""

from dataclasses import fields
from typing import Any

from playforms.api.access import Call
from playforms.forms.definition import Form
from playforms.forms.view import Edit, Evaluation
from playforms.web.form import outcomes
from playforms.web.form.drawing import REVIEW, Drawing, current_page, element_id, is_within
from playforms.web.form.messages import Step
from playforms.web.render import text

_EDITS = {field.name for field in fields(Edit)}
_FIRST_ERROR, _PAGE_TITLE = "[data-invalid]", "#page-title"
_ALL_OPTIONS = 2**31


class Stepper:
    evaluation: Evaluation

    def __init__(self, call: Call, form: Form, step: Step) -> None:
        self.call, self.form, self.step, self.screen = call, form, step, step.screen
        self.forms = call.instance.forms
        self.reply: dict[str, Any] = {}

    def run(self) -> dict[str, Any]:
        step = self.step
        if not self.screen.draft:
            self._open()
        if step.command in _EDITS:
            self._evaluate(step.answers, Edit(**{step.command: step.path}))
        elif step.answers or not hasattr(self, "evaluation"):
            self._evaluate(step.answers)
        self._obey(step.command, step.path)
        drawing = Drawing(self.evaluation, self.screen, step.known)
        return self.reply | {
            "html": text(self.call, "form/body.html", draw=drawing, form=self.form),
            "screen": self.screen.model_dump(),
            "kept": self.evaluation.answers,
            "timers": drawing.timers(),
        }

    def _open(self) -> None:
        query, step = self.call.request.query_params, self.step
        kept = outcomes.earlier_answers(self.call, self.form) if step.kept is None else step.kept
        self.evaluation = self.forms.evaluate(
            self.form,
            self.call.user,
            kept or {},
            prefill={name: query.getlist(name) for name in query if name != "form"},
            time_zone=step.zone,
            locale=step.locale,
        )
        self.screen.draft = self.evaluation.draft

    def _evaluate(self, answers: dict[str, Any], edit: Edit | None = None) -> None:
        user, draft = self.call.user, self.screen.draft
        self.evaluation = self.forms.evaluate(self.form, user, answers, draft=draft, edit=edit)

    def _obey(self, command: str, path: str) -> None:
        match command:
            case "preview":
                self.screen.preview = not self.screen.preview
            case "choose_all":
                self._choose_all(path)
            case "add_row" if (view := self.evaluation.fields.get(path)) and view.rows:
                self._edit_row(view.rows[-1].path)
            case "edit_row":
                self._edit_row(path)
            case "close_row" if self._passes(path):
                self._close_row(path)
            case "delete_row":
                self._close_row(path)
            case "go_to_page":
                self._go_to(path)
            case "next_page":
                self._evaluate({}, Edit(include_page=path))
                if self._passes(path):
                    self._go_past(path)
            case "skip_page":
                self._go_past(path)
            case "launch" | "check" | "schedule" if not self._passes(""):
                self._show_first_error()
            case "launch" | "check" | "schedule" | "store":
                self.reply |= outcomes.carry_out(self.call, self.evaluation, self.step)

    def _passes(self, outer: str) -> bool:
        """Whether a page, a row or the whole form is valid. If not, its errors now show."""
        if not any(is_within(path, outer) for path in self.evaluation.errors):
            return True
        self.screen.checked = list({*self.screen.checked, outer})
        self.reply["focus"] = _FIRST_ERROR
        return False

    def _show_first_error(self) -> None:
        # A list can have an error because its row has one, and the row says more.
        first = next(iter(self.evaluation.errors))
        first = max((path for path in self.evaluation.errors if is_within(path, first)), key=len)
        rows = (row for view in self.evaluation.fields.values() for row in view.rows)
        self.screen.editing = [r.path for r in rows if is_within(first, r.path)] or (
            self.screen.editing
        )
        pages = (page.path for page in self.evaluation.pages if is_within(first, page.path))
        self.screen.page = next(pages, self.screen.page)

    def _choose_all(self, path: str) -> None:
        search = self.step.details.get("search", "")
        found = self.forms.options(
            self.form, self.call.user, self.screen.draft, path, search=search, limit=_ALL_OPTIONS
        )
        self._evaluate({path: list({option.key: 0 for option in found.selected + found.items})})

    def _edit_row(self, path: str) -> None:
        self.screen.editing = [row for row in self.screen.editing if is_within(path, row)] + [path]
        self.reply["focus"] = f'[id="{element_id(path)}-editor"]'

    def _close_row(self, path: str) -> None:
        self.screen.editing = [row for row in self.screen.editing if not is_within(row, path)]
        field = element_id(path.rpartition("/")[0])
        self.reply["focus"] = f'[id="{element_id(path)}"], [id="{field}-tools"]'

    def _go_past(self, path: str) -> None:
        paths = [page.path for page in self.evaluation.pages]
        self._go_to([*paths, REVIEW][paths.index(path) + 1] if path in paths else REVIEW)

    def _go_to(self, wanted: str) -> None:
        """No further than the first page that is not valid."""
        self.screen.page, self.reply["focus"] = wanted, _PAGE_TITLE
        target = current_page(self.evaluation, self.screen)
        for page in self.evaluation.pages:
            if page is target:
                return
            if not page.is_skipped and not self._passes(page.path):
                self.screen.page = page.path
                return
