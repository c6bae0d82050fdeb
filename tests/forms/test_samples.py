"""Forms that people have published."""

import json
import re
import shutil

import pytest

from playforms.forms.drafts import Draft
from playforms.forms.placeholders.template import Template
from playforms.forms.placeholders.values import UNDEFINED, Origin, Value, as_text
from playforms.forms.sources.calls import ANYONE
from tests.harness.catalog import ANSWERS, service_catalog
from tests.harness.forms import Desk
from tests.harness.instances import open_instance
from tests.harness.server import playbook
from tests.harness.tools import shared


def test_every_sample_loads_and_passes_the_check(server):
    index, total = json.loads(shared("samples/forms/index.json").read_text()), 0
    for name, expected in index.items():
        done = server.run("forms", "check", shared(f"samples/forms/{name}"), "--json")
        found = json.loads(done.stdout)
        assert (done.returncode, found["errors"]) == (0, [])
        assert sorted(found["forms"]) == sorted(expected["forms"])
        total += len(found["forms"])
    assert total == 70


@pytest.mark.parametrize(
    "site", ["storage-lab", "upstream-docker", "upstream-example-2021", "aws-aap"]
)
def test_samples_evaluate_without_outside_systems(tmp_path, monkeypatch, site):
    monkeypatch.setenv("REST_DENIED_HOSTS", "*")
    shutil.copytree(shared(f"samples/forms/{site}"), tmp_path / "data")
    with open_instance(tmp_path) as instance:
        user, forms = Desk(instance).user("admin", "local/admins"), instance.forms
        evaluations = [forms.evaluate(form, user, {}) for form in forms.site().forms.values()]
        forms.stop()
    # "Expression Queries" of upstream-docker lists the forms of a forms.yaml that has none.
    causes = {
        each.cause for done in evaluations for each in done.diagnostics if each.state == "failed"
    }
    assert not [
        cause
        for cause in causes
        if not re.search("No credential|rules out|no file|only under|iterate over null", cause)
    ]


def test_the_largest_forms_run_end_to_end_and_give_what_pasting_would(server, mariadb, monkeypatch):
    with service_catalog(server, mariadb):
        save = {
            "copy": {
                "content": "{{ hostvars.localhost | dict2items | map(attribute='key') | to_json }}",
                "dest": str(server.folder / "keys"),
            }
        }
        server.start()
        launched = {}
        for name, answers in ANSWERS.items():
            evaluated = server.post("form/evaluate", {"formName": name, "rawFormData": answers})
            assert [each for each in evaluated["diagnostics"] if each["state"] == "failed"] == []
            server.write(
                f"playbooks/{server.get(f'config/form?name={name}')['forms'][0]['playbook']}",
                playbook(save),
            )
            job = server.finish(
                server.post("job", {"formName": name, "draft": evaluated["draft"]})["id"]
            )
            assert job["status"] == "success", job["output"]
            assert evaluated["extravars"].items() <= job["extravars"].items()
            assert evaluated["extravars"].keys() <= set(
                json.loads((server.folder / "keys").read_text())
            )
            launched[name] = evaluated["fields"]
        assert launched["Resize Existing Service Volume"]["size"]["value"] == 150
        assert launched["Create SVMs For Service"]["dr1_svm"]["value"] == "hr_dr1"
        server.stop()
        monkeypatch.setenv("REST_HOST_CAS", server.environment["REST_HOST_CAS"])
        with open_instance(server.folder) as instance:
            compared = sum(compare_with_pasting(Desk(instance), *each) for each in ANSWERS.items())
            instance.forms.stop()
        assert compared > 150


def compare_with_pasting(desk, name, answers):
    site, user = desk.forms.site(), desk.user("admin", "local/admins")
    filling, _ = desk.forms.filler.fill(site, site.forms[name], user, Draft(), answers)
    sheet, compared = filling.sheet, 0
    for cell in sheet.cells.values():
        if cell.field.expression and cell.state == "ready":
            as_authors = {
                key: Value(v.data, Origin.AUTHOR, v.by_path, v.column)
                for key, v in sheet.scope.items()
            }
            pasted = Template(cell.field.expression.replace("\n", "")).text(as_authors).data
            expected = desk.forms.sources.expression(
                Template(pasted).fill({}), ANYONE, local=False
            ).data
            got = cell.choices.source.data if cell.choices else cell.value.data
            assert expected in (None, UNDEFINED) or as_text(got) == as_text(expected), (
                name,
                cell.path,
            )
            compared += 1
    return compared
