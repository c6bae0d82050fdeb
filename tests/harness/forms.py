"""The form evaluator in this process, with no HTTP."""

from itertools import count

from playforms.auth.roles import Principal, resolve
from playforms.forms.view import Edit
from playforms.resources.audit import SYSTEM
from playforms.resources.kinds.credential import Credential
from tests.harness.server import write_file

ROLES = [{"name": "admin", "groups": ["local/admins"]}, {"name": "public", "groups": []}]
_numbers = count()


def text(name, **keys):
    return {"name": name, "type": "text", **keys}


def computed(name, expression, **keys):
    return {"name": name, "type": "expression", "expression": expression, **keys}


def local(name, expression, **keys):
    return computed(name, expression, runLocal=True, **keys)


class Desk:
    """Writes forms into an instance's folder, and fills them in."""

    def __init__(self, instance):
        self.instance, self.forms, self.data = instance, instance.forms, instance.settings.data_dir

    def user(self, name="kim", *groups):
        return resolve(Principal(name, "local", groups), self.forms.site().config.roles)

    def write(self, path, content):
        written = write_file(self.data / path, content)
        self.instance.database.changes.committed()
        return written

    def constants(self, **constants):
        self.write("config.yaml", {"roles": ROLES, "constants": constants})

    def credential(self, name, **values):
        self.instance.editor.create(Credential, {"name": name, **values}, SYSTEM)

    def subform(self, name, *fields):
        self.write(f"forms/{name}.yaml", {"name": name, "type": "subform", "fields": fields})

    def form(self, *fields, **keys):
        name = f"form-{next(_numbers)}"
        form = {"name": name, "type": "ansible", "playbook": "p.yaml", "roles": ["public"]}
        self.write("forms/form.yaml", form | {"fields": fields} | keys)
        assert name in self.forms.site().forms, self.forms.site().errors
        return Open(self, self.forms.site().forms[name])

    def result(self, expression, *, is_local=False, **typed):
        """What an expression gives for these typed texts, or else why it failed."""
        fields = [{"name": name, "type": "textarea"} for name in typed]
        view = self.form(*fields, computed("out", expression, runLocal=is_local)).answer(**typed)[
            "out"
        ]
        return view.value if view.state == "ready" else f"{view.state}: {view.diagnostic.cause}"


class Open:
    """A form with its draft."""

    def __init__(self, desk, form):
        self.forms, self.form, self.user, self.draft = desk.forms, form, desk.user(), ""

    def answer(self, answers=None, /, *, options=None, **named):
        given = (answers or {}) | named
        self.now = self.forms.evaluate(
            self.form, self.user, given, draft=self.draft, **options or {}
        )
        self.draft = self.now.draft
        return self

    def edit(self, **edit):
        return self.answer(options={"edit": Edit(**edit)})

    def __getitem__(self, path):
        return self.now.fields[path]

    @property
    def broken(self):
        return {
            path: " ".join(each.type for each in errors) for path, errors in self.now.errors.items()
        }

    def labels(self, path):
        return [option.label for option in self[path].options.items]

    def submit(self, answers=None, /, **options):
        return self.forms.submit(self.form, self.user, answers, draft=self.draft, **options)

    @property
    def extravars(self):
        return self.submit({}).extravars
