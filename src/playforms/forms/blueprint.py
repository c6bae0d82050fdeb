"""A form's fields in the order in which they can be evaluated."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from hashlib import blake2b

from playforms.errors import Invalid, Position
from playforms.forms.definition import Form
from playforms.forms.fields import FormField
from playforms.forms.placeholders.template import Placeholder, template
from playforms.yaml12 import Document, KeyPath

PARENT = "__parent__"
_RULES_WITH_A_FIELD = ("valid_if", "valid_if_not", "in_", "not_in")
BOUNDS = ("min_length", "max_length", "min_value", "max_value", "min_size", "max_size")


@dataclass(frozen=True, slots=True)
class Place:
    """Where something is written. Its position is only worked out when asked for."""

    document: Document
    path: KeyPath = ()

    def at(self, *steps: str | int) -> "Place":
        return Place(self.document, (*self.path, *steps))

    @property
    def parent(self) -> "Place":
        return Place(self.document, self.path[:-1])

    @property
    def position(self) -> Position:
        return self.document.locate(self.path)


def value_texts(field: FormField) -> dict[str, str]:
    """The keys whose placeholders decide its value."""
    default = field.default if isinstance(field.default, str) else ""
    texts = {"expression": field.expression, "query": field.query, "default": default}
    return {key: text for key, text in texts.items() if text}


def all_texts(field: FormField) -> dict[str, str]:
    """Every key that takes placeholders, as YAML spells it."""
    texts = value_texts(field)
    for name in ("label", "help", "placeholder", "title_add", "title_edit", "regex"):
        written = getattr(field, name)
        texts[_key(name)] = getattr(written, "description", written) or ""
    texts |= {_key(n): rule.description for n in _RULES_WITH_A_FIELD if (rule := getattr(field, n))}
    return texts | {_key(n): bound for n in BOUNDS if isinstance(bound := getattr(field, n), str)}


def named_by_rules(field: FormField) -> dict[str, str]:
    """The other fields that its rules compare it with, by key."""
    named = {_key(n): rule.field for n in _RULES_WITH_A_FIELD if (rule := getattr(field, n))}
    return named | ({"sameAs": field.same_as} if field.same_as else {})


def dependency_root(name: str) -> str:
    return name.removeprefix("!").partition(".")[0]


def _key(name: str) -> str:
    return FormField.model_fields[name].alias or name


class Blueprint:
    """Of a form, a subform or a table's row. Of two fields with one name, the first counts."""

    def __init__(
        self,
        form: Form,
        fields: list[FormField],
        place: Place,
        subforms: Mapping[str, "Blueprint"],
    ) -> None:
        self.form, self.listed, self.place, self._subforms = form, fields, place, subforms
        self._tables: dict[str, Blueprint] = {}

    @cached_property
    def fields(self) -> dict[str, FormField]:
        fields: dict[str, FormField] = {}
        for field in self.listed:
            fields.setdefault(field.name, field)
        return fields

    @cached_property
    def fingerprint(self) -> str:
        return blake2b(repr(self.form).encode(errors="replace"), digest_size=8).hexdigest()

    def place_of(self, field: FormField) -> Place:
        return self.place.at(next(at for at, each in enumerate(self.listed) if each is field))

    def subform(self, name: str) -> "Blueprint":
        if (found := self._subforms.get(name)) is None:
            raise Invalid(f"The form '{self.form.name}' needs the subform '{name}'")
        return found

    def inner(self, field: FormField) -> "Blueprint":
        """Of the field's rows, or of its one record."""
        if field.type != "table":
            return self.subform(field.subform)
        if field.name not in self._tables:
            place = self.place_of(field).at("tableFields")
            self._tables[field.name] = Blueprint(self.form, field.table_fields, place, {})
        return self._tables[field.name]

    @cached_property
    def _graph(self) -> tuple[dict[str, set[str]], list[list[str]]]:
        needs = {
            name: ({*self._needed_by(field)} & self.fields.keys()) - {name}
            for name, field in self.fields.items()
        }
        for name, field in self.fields.items():
            for source in {column.from_ for column in field.table_fields} & needs.keys():
                # Options may well be made from the table, such as those not used yet.
                needs[name] |= set() if name in _reached(source, needs) else {source}
        cycles: list[list[str]] = []
        while True:
            try:
                order = list(TopologicalSorter(needs).static_order())
                return {name: needs[name] for name in order}, cycles
            except CycleError as error:
                cycles.append(cycle := error.args[1])
                # The field that is written first goes without the other.
                first = min(range(1, len(cycle)), key=lambda at: [*self.fields].index(cycle[at]))
                needs[cycle[first]].discard(cycle[first - 1])

    @property
    def needs(self) -> dict[str, set[str]]:
        """The fields that each waits for. Each comes after those."""
        return self._graph[0]

    @cached_property
    def dependents(self) -> dict[str, set[str]]:
        """The fields that are not hidden and that wait for each, directly or not."""
        found = {name: set[str]() for name in self.needs}
        for name, needed in reversed(self.needs.items()):
            for each in needed:
                found[each] |= found[name] if self.fields[name].hide else {name, *found[name]}
        return found

    @property
    def cycles(self) -> list[list[str]]:
        return self._graph[1]

    def _needed_by(self, field: FormField) -> Iterator[str]:
        for text in value_texts(field).values():
            yield from template(text).names
        for dependency in field.dependencies:
            yield (root := dependency_root(dependency.name))
            if dependency.is_valid is not None and (other := self.fields.get(root)):
                yield from named_by_rules(other).values()
                yield from (each.root for each in _placeholders(other))
        for column in field.table_fields:
            yield from named_by_rules(column).values()
            yield from (each.root for each in _placeholders(column))
        yield from self._read_from_inside(field, 1, set())

    def _read_from_inside(self, field: FormField, depth: int, seen: set[str]) -> Iterator[str]:
        """What a subform `depth` levels down reads here, through `__parent__`."""
        if field.subform in seen or (inner := self._subforms.get(field.subform)) is None:
            return
        for each in inner.listed:
            paths = [[found.root, *map(str, found.path)] for found in _placeholders(each)]
            paths += [item.name.removeprefix("!").split(".") for item in each.dependencies]
            yield from (p[depth] for p in paths if p[depth:] and {*p[:depth]} == {PARENT})
            yield from self._read_from_inside(each, depth + 1, seen | {field.subform})


def _reached(start: str, needs: dict[str, set[str]]) -> set[str]:
    reached, pending = {start}, [start]
    while pending:
        pending += (new := needs[pending.pop()] - reached)
        reached |= new
    return reached


def _placeholders(field: FormField) -> Iterator[Placeholder]:
    for text in all_texts(field).values():
        yield from template(text).placeholders
