import pytest

from playforms.resources.kinds import BY_SECTION
from playforms.seed.model import SeedError
from tests.harness.instances import read_seed
from tests.harness.seeds import credentials

INVALID = "Seed file validation failed: "


def declared(seed, section, name=""):
    return seed.sections[BY_SECTION[section]].items[name].values


def refusal(folder, content, **environment):
    with pytest.raises(SeedError) as caught:
        read_seed(folder, content, **environment)
    return caught.value


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("${A}-${A}", "a$b${B}-a$b${B}"),
        ("${EMPTY}", ""),
        ("${UNSET:-x y}", "x y"),
        ("${EMPTY:-x}", "x"),
        ("$${A} $HOME 100$", "${A} $HOME 100$"),
        ("${file:secret.txt}", "from a file"),
        ("${DIGITS}", "0123"),
    ],
)
def test_references(tmp_path, written, value):
    (tmp_path / "secret.txt").write_bytes(b"\xef\xbb\xbffrom a file\r\n")
    content = credentials({"name": "c", "password": written})
    seed = read_seed(tmp_path, content, A="a$b${B}", EMPTY="", DIGITS="0123")
    assert declared(seed, "credentials", "c")["password"] == value


def test_a_lone_reference_fills_a_number_or_a_boolean(tmp_path):
    seed = read_seed(tmp_path, "ldap:\n  port: ${PORT}\n  enable: ${ON}", PORT="636", ON="true")
    assert declared(seed, "ldap") == {"port": 636, "enable": True}


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("${hunter-2}", "a reference is"),
        ("${ENCRYPTION_SECRET}", "server's own keys"),
        ("${file:data/keys/encryption_secret}", "server's own keys"),
        ("${file:/proc/self/environ}", "server's own keys"),
        ("${file:absent}", "No such file"),
    ],
)
def test_refused_references(tmp_path, written, cause):
    error = refusal(
        tmp_path, credentials({"name": "c", "password": written}), ENCRYPTION_SECRET="x"
    )
    assert cause in str(error)
    assert "hunter" not in str(error)


@pytest.mark.parametrize(
    ("content", "headline"),
    [
        ("- a", "Seed file must contain a yaml mapping at the top level"),
        ("version: 2", INVALID + "/version must be equal to one of the allowed values"),
        ("ldap:", INVALID + "/ldap must be object"),
        ("ldap: {enable: yes}", INVALID + "/ldap/enable must be boolean"),
        ("ldap: {port: true}", INVALID + "/ldap/port must be string,integer"),
        ("labels: {prune: true}", INVALID + "/labels must have required property 'items'"),
        (
            "credentials: {items: [{password: 1234, x: 1}]}",
            INVALID + "/credentials/items/0 must have required property 'name'"
            " ; /credentials/items/0 must NOT have additional properties 'x'"
            " ; /credentials/items/0/password must be string",
        ),
        (
            "sso: {items: []}\noauth2: {items: []}",
            INVALID + "sso: and oauth2: are the same section, give it once as sso:",
        ),
        (
            "sso: {items: [{name: a, provider: oidc, client_id: x}]}",
            INVALID + "/sso/items/0 must have required property 'client_secret'"
            " ; /sso/items/0 must have required property 'credential'"
            " ; /sso/items/0 must match a schema in anyOf",
        ),
        (
            "awx: {items: [{name: a, uri: u}]}\nrunners: {items: [{name: a, type: rte}]}",
            "Seed file declares duplicate runners names: a",
        ),
        (
            "awx: {items: [{name: b, uri: u, is_default: true}, {name: a, uri: u, is_default: true}]}",
            "Seed file declares is_default on more than one runner of type awx: a, b",
        ),
        (
            "disclaimer: {items: [{version: 2}, {version: 2}]}",
            "Seed file declares disclaimer version 2 more than once",
        ),
        (
            'name: {app_name: "a\\0"}',
            INVALID + "/name/app_name must be UTF-8 text without NUL characters",
        ),
    ],
)
def test_headlines_are_those_of_ansibleforms(tmp_path, content, headline):
    assert refusal(tmp_path, content).headline == headline


def test_every_problem_is_reported_at_once_with_its_place(tmp_path):
    text = "credentials:\n  items:\n    - name: a\n      user: ${B}${A}\n    - name: a\n      pasword: x\n"
    error = refusal(tmp_path, text)
    assert error.headline == "Seed file references undefined environment variables: A, B"
    assert [(p.position.line, p.position.column) for p in error.problems] == [
        (4, 7),
        (4, 7),
        (5, 7),
        (6, 7),
    ]
    assert error.problems[-1].hint == "did you mean 'password'?"


def test_older_spellings_become_one_model(tmp_path):
    seed = read_seed(
        tmp_path,
        """
        awx: {prune: true, items: [{name: tower, uri: "http://127.0.0.1/"}]}
        oauth2: {items: [{name: corp, provider: entraid, client_id: i, client_secret: s}]}
        credentials: {items: [{name: c, vault_path: a/b, is_database: false}]}
        repositories: {items: [{name: r, uri: "https://me:p%40ss@127.0.0.1/r.git"}]}
        """,
    )
    assert seed.sections[BY_SECTION["runners"]].prune
    assert declared(seed, "runners", "tower") == {
        "name": "tower",
        "type": "awx",
        "uri": "http://127.0.0.1",
    }
    assert declared(seed, "sso", "corp")["provider"] == "azuread"
    login = declared(seed, "credentials", "c")
    assert (login["secret_store"], login["secret_ref"], login["credential_type"]) == (
        "vault",
        "a/b",
        "userpass",
    )
    repository = declared(seed, "repositories", "r")
    assert (repository["uri"], repository["password"]) == ("https://127.0.0.1/r.git", "p@ss")
