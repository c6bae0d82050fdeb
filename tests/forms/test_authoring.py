import json

import jsonschema
import pytest

from playforms import yaml12
from playforms.forms.authoring.schema import form_schema
from tests.harness.tools import ROOT, shared

FAULTY = """\
name: VM
type: ansible
playbook: vm.yaml
roles: [public]
fields:
  - {name: size, type: enum, values: [s, m], refresh: true}
  - {name: a, type: expression, expression: "$(b) + $(sise)"}
  - {name: b, type: expression, expression: "$(a)"}
  - {name: js, type: expression, expression: "[1, 2].map(x => "}
  - {name: jq, type: expression, expression: "fn.fnJq($(a), '.[] | select(.a == \\"$(b)\\"')"}
  - {name: re, type: text, regex: {expression: "(a"}}
  - {name: t, type: text, lable: T}
"""


def check(server):
    done = server.run("forms", "check", "data")
    return done.returncode, done.stdout.replace("data/forms/", "").splitlines()


def test_f2_check_names_each_problem_once_with_its_place(server):
    server.write("forms/vm.yaml", FAULTY)
    status, lines = check(server)
    assert status == 1
    assert [line.partition(": form")[0] for line in lines[:3]] == [
        "vm.yaml:9:34: error",
        "vm.yaml:10:34: error",
        "vm.yaml:11:28: error",
    ]
    assert lines[3:] == [
        "vm.yaml:6:46: warning: form 'VM', field 'size': 'refresh' needs an expression or a query to run again",
        "vm.yaml:7:5: warning: form 'VM': these fields wait for each other: a → b → a",
        "vm.yaml:7:33: warning: form 'VM', field 'a': 'sise' is no field and no constant (did you mean 'size'?)",
        "vm.yaml:12:27: warning: unknown key 'lable' (did you mean 'label'?)",
        "1 form(s) load; 3 error(s), 4 warning(s)",
    ]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("type: jenkins", "the type 'jenkins' is not supported"),
        ("type: awx", "the type 'awx' needs 'template'"),
        (
            "type: multistep\nsteps: [{name: s, type: workflow}]",
            "step 's': the type 'workflow' is not supported",
        ),
        ("type: subform\nfields: [{name: f, type: list, subform: x}]", "no subform named 'x'"),
        (
            "type: subform\nfields: [{name: f, type: text, refresh: often}]",
            "form 'A', field 'f': 'refresh' should be",
        ),
        ("type: subform\nfields: [{name: f}]", "form 'A', field 'f': 'type' is missing"),
        ("type: subform\nfields: [{name: f, type: text, maxvalue: 1}]", "did you mean 'maxValue'"),
        ("#@ load('@ytt:data', 'data')\ntype: subform", "ytt is not supported"),
    ],
)
def test_a_form_that_cannot_work_does_not_load(desk, written, message):
    desk.write("forms/a.yaml", f"name: A\n{written}\n")
    (error,) = desk.forms.site().errors
    assert message in str(error)
    assert not desk.forms.site().blueprints


def test_the_examples_pass_their_check_and_tests(server):
    assert server.run("forms", "check", ROOT / "examples").stdout.endswith(
        "0 error(s), 0 warning(s)\n"
    )
    done = server.run("forms", "test", ROOT / "examples")
    assert (done.returncode, done.stdout.endswith(" passed, 0 failed\n")) == (0, True), done.stdout


def test_a_failing_form_test_prints_a_diff(server):
    hosts = {
        "name": "host",
        "type": "enum",
        "query": "select 1",
        "dbConfig": "db",
        "required": True,
    }
    server.form("vm", fields=[hosts])
    case = {"form": "vm", "sources": {"host": ["a", "b"]}, "answers": {"host": "b"}}
    server.write(
        "tests/vm.yaml",
        [
            case | {"extravars": {"host": "b"}},
            case | {"answers": {"host": "c"}, "errors": {"host": "choice"}},
            case | {"extravars": {"host": "a"}},
            {"form": "vm", "answers": {"hots": "a"}},
        ],
    )
    done = server.run("forms", "test", "data")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "2 passed, 2 failed")
    for said in (
        "-  host: a\n     +  host: b",
        "no field is named 'hots'",
        "give its result under `sources`",
    ):
        assert said in done.stdout


def test_the_schema_accepts_real_forms_and_no_unknown_key():
    validator = jsonschema.Draft202012Validator(json.loads(json.dumps(form_schema())))
    files = [
        *(ROOT / "examples/forms").glob("*.yaml"),
        *shared("samples/forms").glob("*/forms/*.y*ml"),
    ]
    for file in files:
        form = yaml12.read(file, yaml12.Limits()).value
        assert not (error := jsonschema.exceptions.best_match(validator.iter_errors(form))), (
            file,
            error.message[:200],
        )
    assert not validator.is_valid(yaml12.Document(FAULTY.encode(), "", yaml12.Limits()).value)


def test_an_empty_config_and_accents_in_a_plain_locale(server):
    server.write("config.yaml", "")
    server.write("forms/a.yaml", "name: Zoë\ntype: nope\n")
    done = server.run("forms", "check", server.data, LC_ALL="C", PYTHONUTF8="0")
    assert "config.yaml:1:1: error: the entry should be a mapping of keys" in done.stdout
    assert "form 'Zoë'" in done.stdout
