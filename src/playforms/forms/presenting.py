"""What of an evaluated form its user may see."""

from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from playforms.forms import dates, rows
from playforms.forms.blueprint import value_texts
from playforms.forms.cells import Cell, Filling, Line, Sheet
from playforms.forms.choices import cell_text
from playforms.forms.inputs import as_yaml
from playforms.forms.placeholders.values import MASK, UNDEFINED, Origin
from playforms.forms.view import (
    OPTIONS_PER_PAGE,
    Diagnostic,
    FieldView,
    Group,
    Page,
    Row,
    Section,
)


class Presenter:
    def __init__(self, zone: ZoneInfo, *, explains: bool) -> None:
        self._zone, self._explains = zone, explains
        self.fields: dict[str, FieldView] = {}

    def pages(self, filling: Filling) -> list[Page]:
        return [
            Page(
                p.page, p.page.key, p.page.title or p.page.key, self.section(p.sheet), p.is_skipped
            )
            for p in filling.pages
        ]

    def section(self, sheet: Sheet) -> Section:
        views = {cell.field.name: self._view(sheet, cell) for cell in sheet.in_order}
        groups: dict[str, dict[object, list[FieldView]]] = {"": {}}
        for view in views.values():
            lines = groups.setdefault(view.field.group, {})
            if view.is_drawn:
                lines.setdefault(view.field.line or id(view), []).append(view)
        classes = sheet.blueprint.form.field_group_classes
        drawn = [Group(t, classes.get(t, ""), [*ls.values()]) for t, ls in groups.items() if ls]
        return Section(views, drawn, sheet.is_valid)

    def _view(self, sheet: Sheet, cell: Cell) -> FieldView:
        field = cell.field
        view = self.fields[cell.path] = FieldView(field, cell.path, cell.state, field.hide)
        view.errors, view.label = cell.errors, field.name
        if self._explains and cell.cause:
            at = sheet.blueprint.place_of(field).position
            view.diagnostic = Diagnostic(cell.path, cell.state, cell.cause, at.file, at.line)
        if cell.errors or view.is_drawn:
            view.label = sheet.text(field.label) if field.type == "html" else sheet.label(field)
        if not view.is_drawn:
            return view
        view.help, view.placeholder = sheet.text(field.help), sheet.text(field.placeholder)
        if not cell.is_readonly or field.refresh:
            # They only show that they are loading, so a screenful will do.
            some = islice(sheet.blueprint.dependents[field.name], 200)
            view.dependents = [sheet.prefix + name for name in some]
        view.is_answered, view.readonly = cell.is_answered, cell.is_readonly
        view.has_value = cell.value.data not in (UNDEFINED, None, "")
        view.value, view.text = self._shown(cell), self._text(cell)
        if (field.type == "html" or field.is_html) and not cell.is_answered:
            is_plain = cell.value.secrets or not view.has_value
            view.html = MASK * view.has_value if is_plain else cell.value.html()
        if cell.choices:
            limit = len(cell.choices.items) if field.type == "radio" else OPTIONS_PER_PAGE
            view.options = cell.choices.page(cell.selected, "", 0, limit)
        if cell.inner:
            view.section = self.section(cell.inner)
        if field.has_rows:
            self._add_rows(view, sheet, cell)
        return view

    def _add_rows(self, view: FieldView, sheet: Sheet, cell: Cell) -> None:
        field, inner = cell.field, sheet.blueprint.inner(cell.field).fields
        wanted = field.columns or [name for name, each in inner.items() if each.type != "html"]
        columns = [inner[name] for name in wanted if name in inner and not inner[name].hide]
        view.columns = [sheet.label(column) for column in columns]
        view.may_insert = field.allow_insert and not cell.is_readonly
        view.title_add = sheet.text(field.title_add or field.table_title_add)
        view.title_edit = sheet.text(field.title_edit or field.table_title_edit)
        for line in cell.rows:
            is_new = line.index is None
            row = Row(
                f"{cell.path}/{line.key}",
                [self._summary(line.sheet.cells[column.name]) for column in columns],
                self.section(line.sheet),
                is_new,
                line.is_updated,
                line.is_deleted,
                may_delete=not cell.is_readonly and (is_new or field.allow_delete),
            )
            view.rows.append(row)

    def _shown(self, cell: Cell) -> Any:
        if cell.value.data is UNDEFINED or cell.field.type == "password":
            return None
        if cell.choices and cell.selected:
            return cell.choices.answer(cell.selected)
        if cell.field.has_rows:
            return [self._row(cell, line) for line in cell.rows]
        if cell.field.type == "file":
            return {key: cell.value.data[key] for key in ("filename", "originalname", "size")}
        return self.answers(cell.inner) if cell.inner else cell.value.shown()

    def _text(self, cell: Cell) -> str:
        field, data = cell.field, cell.value.data
        if field.type == "password" or (field.has_rows and not field.show_download_button):
            return ""
        if cell.typed is not None:
            return cell.typed
        if field.type == "yaml" or field.has_rows:
            return as_yaml(self._shown(cell))
        if cell.choices and cell.selected:
            return ", ".join(map(cell.choices.label, cell.selected))
        if field.type == "datetime" and data:
            return dates.text(field, data, self._zone)
        return (
            data["originalname"] if field.type == "file" and data else cell_text(cell.value.shown())
        )

    def _summary(self, cell: Cell) -> str:
        if not cell.is_on:
            return ""
        if cell.field.type == "password":
            return MASK * bool(cell.value.data)
        if cell.field.type == "checkbox":
            return "✓" * (cell.value.data is True)
        return str(len(cell.rows)) if cell.field.has_rows else self._text(cell)

    def all_answers(self, filling: Filling) -> dict[str, Any]:
        pages = {p.page.key: None if p.is_skipped else self.answers(p.sheet) for p in filling.pages}
        return self.answers(filling.sheet) | pages

    def answers(self, sheet: Sheet) -> dict[str, Any]:
        """What fills it in like this again, without passwords, files and what the server hides."""
        kept = {}
        for cell in sheet.in_order:
            field, is_nested = cell.field, bool(cell.inner or cell.field.has_rows)
            is_the_users = cell.is_answered or cell.value.origin is Origin.TYPED
            if field.is_computed or (field.hide and not (is_the_users and not value_texts(field))):
                is_kept = cell.is_changed
            else:
                is_kept = cell.is_answered or cell.value.data not in (UNDEFINED, None)
            is_secret = field.type in ("password", "file") or (cell.value.secrets and not is_nested)
            if cell.is_on and is_kept and not is_secret:
                is_text = cell.fault or (isinstance(cell.value.data, str) and field.type == "yaml")
                kept[field.name] = (
                    self._text(cell) if is_text and not is_nested else self._shown(cell)
                )
        return kept

    def _row(self, cell: Cell, line: Line) -> dict[str, Any]:
        return self.answers(line.sheet) | rows.markers(cell.field, line)
