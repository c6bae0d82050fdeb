"""The one evaluator: from a form and answers to each field's state, value and errors."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from playforms import yaml12
from playforms.errors import Invalid
from playforms.forms import inputs, rows, rules
from playforms.forms.blueprint import PARENT, Blueprint, value_texts
from playforms.forms.cells import NOTHING, Cell, Filling, Line, PageSheet, Sheet, gathered
from playforms.forms.choosing import ACCEPTED, Chooser
from playforms.forms.definition import WizardPage
from playforms.forms.drafts import Draft, Result
from playforms.forms.inputs import Unusable
from playforms.forms.placeholders.template import template
from playforms.forms.placeholders.values import (
    UNDEFINED,
    Origin,
    Unresolved,
    Value,
    as_text,
    is_truthy,
)
from playforms.forms.results import NotYet, Results
from playforms.forms.rows import Entry
from playforms.forms.sources.calls import Caller
from playforms.forms.sources.service import Sources, calls_outside
from playforms.forms.view import Edit, RuleError

_DEEPEST_SUBFORM = 10
_ABSENT = object()


@dataclass(frozen=True, slots=True)
class Surroundings:
    """All that an evaluation takes from outside the form."""

    sources: Sources
    threads: Executor
    caller: Caller
    constants: dict[str, Value]
    limits: yaml12.Limits
    most_rows: int
    find_upload: Callable[[str], dict[str, Any] | None]
    # Results to use in place of running these fields' sources.
    canned: Mapping[str, Any] = field(default_factory=dict)


class Evaluator:
    """Used once. Afterwards `draft` holds the answers and results that still count."""

    def __init__(
        self, around: Surroundings, earlier: Draft, given: Mapping[str, Any], edit: Edit
    ) -> None:
        self._around, self._earlier, self._given, self._edit = around, earlier, given, edit
        self._results = Results(earlier.results, around.threads)
        self._matches = partial(around.sources.matches, caller=around.caller)
        self._zone, self._rows_left = ZoneInfo(earlier.time_zone), around.most_rows
        self.draft = replace(earlier, answers={}, results=self._results.used)
        self._chooser = Chooser(self.draft.answers)

    def run(self, blueprint: Blueprint) -> Filling:
        filling = self._once(blueprint)
        if self._chooser.accept_late_choices():
            self.draft.answers.clear()
            self._rows_left = self._around.most_rows
            filling = self._once(blueprint)
            self._chooser.accept_late_choices()
        return filling

    def _once(self, blueprint: Blueprint) -> Filling:
        sheet = self._fill(Sheet(blueprint, "", dict(self._around.constants), self._given))
        filling, seen = Filling(sheet, []), dict(sheet.scope)
        for page in blueprint.form.wizard:
            if self._is_wanted(page, seen):
                filling.pages.append(shown := self._page(blueprint, page, gathered(dict(seen))))
                if not shown.is_skipped:
                    seen[page.key] = shown.sheet.record()
        return filling

    def _fill(self, sheet: Sheet) -> Sheet:
        if sheet.prefix.count("/") > 2 * _DEEPEST_SUBFORM:
            raise Invalid(f"Subforms are nested more than {_DEEPEST_SUBFORM} deep")
        needs, ended = sheet.blueprint.needs, set[Any]()
        for name in needs:  # a field hides a constant, even before it has a value
            sheet.scope.pop(name, None)
        while True:
            for name, needed in needs.items():
                if name not in sheet.cells and needed <= sheet.cells.keys():
                    with suppress(NotYet):
                        sheet.cells[name] = self._cell(sheet, name)
                        sheet.scope[name] = sheet.cells[name].value
            if len(sheet.cells) == len(needs):
                break
            self._results.wait(ended)
        for cell in sheet.cells.values():
            cell.errors = rules.errors(cell, sheet, self._matches)
        return sheet

    def _cell(self, sheet: Sheet, name: str) -> Cell:
        field = sheet.blueprint.fields[name]
        cell = Cell(field, sheet.prefix + name)
        is_fixed = field.readonly or (field.is_computed and not field.editable)
        cell.is_readonly = is_fixed or name in sheet.readonly
        default = self._default(sheet, cell)
        if name in sheet.left_out or not rules.is_on(field, sheet, self._matches):
            cell.state = "off"
            if field.is_computed or field.has_rows or field.values is not None:
                cell.value = default
        else:
            result = self._source(sheet, cell)
            try:
                self._settle(sheet, cell, result, default)
            except Unusable as problem:
                own = field.yaml_error.description if field.yaml_error else ""
                own = sheet.text(own) if problem.rule == "validYaml" else ""
                generated = f"{sheet.label(field)} {problem.description}"
                cell.fault, cell.value = RuleError(problem.rule, own or generated), NOTHING
        by_path = field.is_computed or field.has_rows
        cell.value = cell.value._replace(by_path=by_path, column=field.placeholder_column)
        return cell

    def _default(self, sheet: Sheet, cell: Cell) -> Value:
        field = cell.field
        if sheet.starts_with(field):
            return sheet.initial._replace(data=sheet.initial.data[field.name])
        is_open = not (sheet.mode or cell.is_readonly or field.has_rows or field.subform)
        if is_open and field.name in self._earlier.prefill:
            return Value(inputs.prefilled(field, self._earlier.prefill[field.name]))
        if not isinstance(field.default, str):
            is_set = "default" in field.model_fields_set
            return Value(field.default, Origin.AUTHOR) if is_set else NOTHING
        try:
            if not field.eval_default:
                return template(field.default).text(sheet.scope)
            filled = template(field.default).fill(sheet.scope)
        except Unresolved:
            return NOTHING
        run = partial(self._around.sources.expression, filled, self._around.caller, local=True)
        return self._results.get(f"default of {cell.path}", filled.values, run).value

    def _source(self, sheet: Sheet, cell: Cell) -> Result | None:
        """None without a source, and while it waits."""
        field, around = cell.field, self._around
        if not (text := field.expression or field.query):
            return None
        if field.is_markup:
            with suppress(Unresolved):
                return Result(template(text).text(sheet.scope))
        try:
            filled = template(text).fill(sheet.scope, ignore_incomplete=field.ignore_incomplete)
        except Unresolved as waiting:
            cell.state, cell.cause = "waiting", f"waits for {waiting}"
            return None
        if (
            canned := around.canned.get(cell.path, around.canned.get(field.name, _ABSENT))
        ) is not _ABSENT:
            return Result(Value(canned, Origin.OUTSIDE))
        if field.expression:
            run = partial(around.sources.expression, filled, around.caller, local=field.run_local)
        else:
            run = partial(around.sources.query, filled, field, around.caller)
        is_asked, is_slow = self._edit.refresh == cell.path, calls_outside(field)
        # Rows that ask an outside system the same thing share one call.
        owner = f"{sheet.blueprint.form.name}/{field.name}" if is_slow else cell.path
        result = self._results.get(
            f"{owner} {filled.texts}",
            filled.values,
            run,
            is_slow=is_slow,
            is_stale=lambda earlier: is_asked and bool(field.refresh or earlier.failure),
        )
        if result.failure:
            cell.state, cell.cause = "failed", result.failure
        return result

    def _settle(self, sheet: Sheet, cell: Cell, result: Result | None, default: Value) -> None:
        field = cell.field
        produced = result.value if result else NOTHING
        if result is None and "value" in field.model_fields_set:
            produced = Value(field.value, Origin.AUTHOR)
        basis = self._basis(sheet, cell)
        answer = self._answer(sheet, cell, basis)
        cell.is_answered = answer is not _ABSENT
        if cell.is_answered:
            earlier = self._earlier.answers.get(cell.path, (_ABSENT, None))
            is_accepted = earlier[0] is answer and earlier[1] == ACCEPTED
            self.draft.answers[cell.path] = (answer, ACCEPTED if is_accepted else basis)
        if field.is_choice:
            return self._chooser.choose(sheet, cell, result, default)
        # Real forms test for a pasted `null`, so it stays where there is no default to take.
        takes_default = not field.run_local and default.data is not UNDEFINED
        is_empty = produced.data is UNDEFINED or (produced.data is None and takes_default)
        default_wins = sheet.starts_with(field) and not field.is_computed
        default_wins |= field.has_rows and bool(field.expression) and bool(default.data)
        start = default if is_empty or default_wins else produced
        if field.has_rows:
            return self._rows(sheet, cell, start, answer, basis)
        if field.subform:
            return self._record(sheet, cell, start, answer, basis)
        if field.type == "file":
            return self._upload(cell, answer)
        return self._input(cell, start, answer)

    def _basis(self, sheet: Sheet, cell: Cell) -> str:
        """Changes with each value that the field's own starts from. Its answer is then dropped."""
        if cell.field.is_computed:
            return ""
        texts = value_texts(cell.field).values()
        read = [each.read(sheet.scope) for text in texts for each in template(text).placeholders]
        return self._results.digest("", [Value(each.data) for each in read]) if read else ""

    def _answer(self, sheet: Sheet, cell: Cell, basis: str) -> Any:
        if cell.is_readonly or self._edit.reset == cell.path:
            return _ABSENT
        answer = self._given.get(cell.path, sheet.given.get(cell.field.name, _ABSENT))
        if answer is _ABSENT and not (cell.field.has_rows or cell.field.subform):
            return self._remembered(sheet, cell.path, basis)
        return answer

    def _remembered(self, sheet: Sheet, path: str, basis: str) -> Any:
        answer, given_against = self._earlier.answers.get(path, (_ABSENT, None))
        return answer if sheet.remembers and given_against in (basis, None, ACCEPTED) else _ABSENT

    def _input(self, cell: Cell, start: Value, answer: Any) -> None:
        field = cell.field
        convert = partial(inputs.value_of, field, zone=self._zone, limits=self._around.limits)
        is_text = field.type in ("text", "textarea", "password")
        keeps_shape = field.is_computed or (is_text and start.origin is not Origin.TYPED)
        keeps_shape |= field.type == "yaml" and start.origin is Origin.OUTSIDE
        try:
            cell.value = start if keeps_shape else start._replace(data=convert(start.data))
        except Unusable:
            if not cell.is_answered:
                raise
        is_editable = isinstance(start.data, str | int | float) or start.data in (None, UNDEFINED)
        if cell.is_answered and (is_editable or not field.is_computed):
            cell.typed = answer if isinstance(answer, str) else None
            cell.is_changed = True
            data = convert(answer)
            if field.is_computed and type(start.data) in (int, float):
                data = inputs.number(data)
            before = cell.value.data
            is_same = as_text(data) == as_text(before) and (is_text or type(data) is type(before))
            cell.is_changed = not is_same or (data is UNDEFINED) != (before is UNDEFINED)
            if cell.is_changed:
                cell.value = Value(
                    data, Origin.AUTHOR if field.type == "checkbox" else Origin.TYPED
                )
        if field.type == "password" and cell.value.data:
            text = as_text(cell.value.data)
            cell.value = cell.value._replace(data=text, secrets=frozenset([text]))

    def _upload(self, cell: Cell, answer: Any) -> None:
        name = answer.get("filename") if isinstance(answer, dict) else answer
        if name not in (_ABSENT, None, ""):
            if (record := self._around.find_upload(as_text(name))) is None:
                raise Unusable("upload", "must be uploaded first")
            cell.value, cell.is_changed = Value(record), True

    def _record(self, sheet: Sheet, cell: Cell, start: Value, answer: Any, basis: str) -> None:
        """A yaml field with a subform."""
        given = inputs.from_yaml(answer, self._around.limits) if cell.is_answered else {}
        if not isinstance(given := given or {}, dict):
            raise Unusable("type", "must be a record")
        remembers = not cell.is_answered and self._remembered(sheet, cell.path, basis) is None
        self.draft.answers[cell.path] = (None, basis)
        inner = self._inner(sheet, cell, f"{cell.path}/", gathered(dict(sheet.scope)), given)
        inner.initial, inner.remembers, inner.mode = start, remembers, "edit"
        cell.inner = self._fill(inner)
        cell.is_changed = any(each.is_changed for each in inner.cells.values())
        cell.value = inner.record()
        if not inner.is_valid:
            cell.fault = RuleError("subform", f"{sheet.label(cell.field)} is not complete")

    def _rows(self, sheet: Sheet, cell: Cell, start: Value, answer: Any, basis: str) -> None:
        field, limits = cell.field, self._around.limits
        listed = start.data if isinstance(start.data, list) else [start.data]
        originals = [row for row in listed if isinstance(row, dict)]
        kept = self._remembered(sheet, cell.path, basis)
        # A refreshed source may give other rows than those that were edited.
        source = self._results.digest("", [Value(start.data)])
        remembers = isinstance(kept, dict) and kept.get("source") == source
        remembers &= not cell.is_answered and self._edit.reset != cell.path
        given: dict[Entry, dict[str, Any]] = {}
        self.draft.answers.pop(cell.path, None)
        if cell.is_answered:
            names = list(sheet.blueprint.inner(field).fields)
            given = rows.matched(field, names, originals, inputs.from_yaml(answer, limits) or [])
        untouched = [Entry(str(at), at) for at in range(len(originals))]
        entries = list(given) if cell.is_answered else untouched
        entries = [Entry(*each) for each in kept["rows"]] if remembers else entries
        if not cell.is_readonly:
            entries = rows.edited(field, cell.path, entries, self._edit)
        self._rows_left -= len(entries)
        if self._rows_left < 0:
            raise Unusable("rows", "has more rows than FORM_MAX_ROWS allows")
        self.draft.answers[cell.path] = ({"source": source, "rows": entries}, basis)
        parent = gathered(dict(sheet.scope))
        for entry in entries:
            inner = self._inner(sheet, cell, f"{cell.path}/{entry.key}/", parent, given.get(entry))
            inner.remembers, inner.mode = remembers, "add"
            if entry.source_index is not None:
                inner.initial = start._replace(data=originals[entry.source_index])
                inner.mode = "edit"
                inner.readonly |= frozenset(field.readonly_columns)
            elif field.insert_columns:
                inner.left_out = frozenset(inner.blueprint.fields).difference(field.insert_columns)
            line = Line(entry.key, entry.source_index, entry.is_deleted, self._fill(inner))
            if line.is_deleted or (line.index is not None and not line.is_updated):
                for _, each in inner.every_cell():
                    each.errors = []
            cell.rows.append(line)
        cell.is_changed = entries != untouched or any(line.is_updated for line in cell.rows)
        cell.is_answered |= cell.is_changed
        cell.value = rows.value(cell, start)
        if not all(line.sheet.is_valid for line in cell.rows):
            cell.fault = RuleError("rows", f"{sheet.label(field)} has a row that is not valid")

    def _inner(self, sheet: Sheet, cell: Cell, prefix: str, parent: Value, given: Any) -> Sheet:
        blueprint, is_table = sheet.blueprint.inner(cell.field), cell.field.type == "table"
        scope = (sheet.scope if is_table else self._around.constants) | {PARENT: parent}
        inner = Sheet(blueprint, prefix, scope, given or {}, outer=sheet if is_table else None)
        inner.readonly = frozenset(blueprint.fields if cell.is_readonly else ())
        return inner

    def _is_wanted(self, page: WizardPage, seen: dict[str, Value]) -> bool:
        if isinstance(page.when, bool) or not page.when.strip():
            return page.when is not False
        scope = seen | {PARENT: gathered(seen)}
        filled = template(page.when).fill(scope, ignore_incomplete=True)
        run = partial(self._around.sources.expression, filled, self._around.caller, local=True)
        return is_truthy(
            self._results.get(f"{page.key} {filled.texts}", filled.values, run).value.data
        )

    def _page(self, blueprint: Blueprint, page: WizardPage, parent: Value) -> PageSheet:
        """Its answers come under its key; null there skips it."""
        key, edit = page.key, self._edit
        given = self._given.get(key, _ABSENT)
        was_skipped = key in self._earlier.answers and given is _ABSENT and edit.include_page != key
        is_skipped = page.optional and (was_skipped or given is None or edit.skip_page == key)
        scope = self._around.constants | {PARENT: parent}
        own = given if isinstance(given, dict) else {}
        sheet = self._fill(Sheet(blueprint.subform(page.subform), f"{key}/", scope, own))
        if is_skipped:
            self.draft.answers[key] = (None, "")
            for _, cell in sheet.every_cell():
                cell.errors = []
        return PageSheet(page, sheet, is_skipped)
