import json

import jsonschema
import pytest

from playforms import yaml12
from playforms.seed.check import check
from playforms.seed.schema import json_schema, reference
from playforms.settings import Settings
from tests.harness.seeds import sample_seed
from tests.harness.server import write_file
from tests.harness.tools import ROOT, shared

ACCEPTED = [
    *("docker-7.2", "docker-7.3", "helm-default", "manual-6.5", "manual-7.1", "manual-7.3"),
    *("manual-7.8", "manual-prune", "test-empty-list", "refused-prerelease-manual"),
]
BROKEN = """\
credentials:
  items:
    - name: a
      pasword: hunter2
    - name: mail
      credential_type: smtp
      password: ${PW}
labels:
  items: [{name: x, color: pink}]
"""


def fits_schema(text):
    value = yaml12.Document(text.encode(), "seed", yaml12.Limits()).value
    return jsonschema.Draft7Validator(json_schema()).is_valid(value)


@pytest.mark.parametrize("name", ACCEPTED)
def test_check_and_the_schema_accept_real_seeds(tmp_path, name):
    text, variables = sample_seed(f"{name}.yaml", tmp_path)
    for environment in (variables, None):
        verdict = check(write_file(tmp_path / "seed.yaml", text), environment, Settings())
        assert verdict.errors == []
        assert ("chat" in text) == ("the chat assistant" in str(verdict.warnings))
    assert fits_schema(text)


@pytest.mark.parametrize("name", ["typo", "section"])
def test_check_and_the_schema_refuse_real_mistakes(name):
    path = shared(f"samples/seeds/refused-test-{name}.yaml")
    assert "additional properties" in check(path, {}, Settings()).errors[0].message
    assert not fits_schema(path.read_text())


def test_the_schema_lets_a_reference_stand_for_any_type():
    jsonschema.Draft7Validator.check_schema(json_schema())
    assert fits_schema(
        "ldap: {enable: '${ON}'}\nlabels: {items: [{name: a, color: '${C}', position: '${N}'}]}"
    )
    assert not fits_schema("ldap: {enable: 'yes'}")


def test_the_command_prints_every_problem_with_its_place(server):
    write_file(server.folder / "seed.yaml", BROKEN)
    write_file(server.folder / "yaml.yaml", "password: 'hunter2\n")
    result = server.run("seed", "check", "seed.yaml", "yaml.yaml")
    assert result.returncode == 1
    assert result.stdout.splitlines() == [
        "seed.yaml:4:7: /credentials/items/0 must NOT have additional properties 'pasword' (did you mean 'password'?)",
        "seed.yaml:5:7: An smtp credential needs its mail server (host) (credential:mail)",
        "seed.yaml:7:7: the environment variable PW is not set",
        "seed.yaml:9:21: /labels/items/0/color must be equal to one of the allowed values (allowed: 'blue', 'green', 'amber', 'orange', 'red' or 'grey')",
        "yaml.yaml:2:1: invalid YAML: found unexpected end of stream",
    ]
    skipping = json.loads(
        server.run("seed", "check", "--json", "--skip-variables", "seed.yaml").stdout
    )
    assert [error["line"] for error in skipping["errors"]] == [4, 5, 9]
    assert list(server.data.iterdir()) == []


def test_the_pre_commit_hook_passes_on_the_example(server):
    (hook,) = yaml12.read(ROOT / ".pre-commit-hooks.yaml", yaml12.Limits()).value
    assert server.run(*hook["entry"].split()[1:], ROOT / "examples/seed.yaml").returncode == 0


def test_the_reference_page_is_current():
    stale = "run: playforms seed reference > docs/seed-reference.md"
    assert (ROOT / "docs/seed-reference.md").read_text() == reference(), stale
