import pytest

from tests.harness.slapd import BASE, slapd
from tests.harness.tools import wait_for

ZOE, OPS = f"cn=Dupont\\, Zoé (*),{BASE}", f"cn=Ops\\, Île (1),{BASE}"
ROLES = [
    {"name": "admin", "groups": ["local/admins"]},
    {"name": "ops", "users": ["ldap/pat@example.org"]},
    {"name": "island", "groups": ["ldap/Ops, Île (1)"]},
    {"name": "public", "groups": []},
]


def person(name, uid, **more):
    return {
        "objectClass": "inetOrgPerson",
        "cn": name,
        "sn": "x",
        "uid": uid,
        "userPassword": "pässword-marker",
        **more,
    }


@pytest.fixture
def directory(tmp_path):
    entries = {
        ZOE: person(
            "Dupont, Zoé (*)", "zoé(*)\\", seeAlso=[OPS, f"cn=Other,{BASE}"], mail="zoe@example.org"
        ),
        f"cn=Pat,{BASE}": person("Pat", "pat@example.org"),
        OPS: {"objectClass": "groupOfNames", "cn": "Ops, Île (1)", "member": ZOE},
        f"cn=Other,{BASE}": {"objectClass": "groupOfNames", "cn": "Other", "member": ZOE},
    }
    with slapd(tmp_path / "ldap", entries) as running:
        yield running


def start(server, directory, **more):
    server.write("config.yaml", {"roles": ROLES})
    account = {"bind_user_dn": f"cn=root,{BASE}", "bind_user_pw": "root-marker"}
    ldap = {
        "enable": True,
        "server": "127.0.0.1",
        "port": directory.port,
        "search_base": BASE,
        "username_attribute": "uid",
        **account,
    }
    return server.seed({"ldap": ldap | more}).start(LDAP_RECHECK_SECONDS="1")


@pytest.mark.parametrize(
    "mode",
    [{"groups_attribute": "seeAlso"}, {"groups_search_base": BASE, "group_class": "groupOfNames"}],
)
def test_both_group_modes_with_awkward_names(server, directory, mode):
    start(server, directory, groupfilter="^Ops", mail_attribute="mail", **mode)
    zoe = server.sign_in("ZOÉ(*)\\", "pässword-marker")
    profile = zoe.get("profile").json()
    assert (profile["username"], profile["type"], profile["email"]) == (
        "zoé(*)\\",
        "ldap",
        "zoe@example.org",
    )
    assert (profile["groups"], profile["roles"]) == (["ldap/Ops, Île (1)"], ["island", "public"])
    wrong = [
        ("zo*", "pässword-marker"),
        ("*)(uid=*", "pässword-marker"),
        ("zoé(*)\\", ""),
        ("zoé(*)\\", "x"),
        ("nobody", "x"),
    ]
    answers = [server.anonymous.post("auth/login", auth=login) for login in wrong]
    assert {(answer.status_code, answer.text) for answer in answers} == {(401, answers[0].text)}
    directory.delete(ZOE)
    wait_for(lambda: zoe.get("profile").status_code == 401)
    assert "-marker" not in server.log


def test_a1_a_role_with_users_alone(server, directory):
    server.form("for-ops", roles=["ops"])
    server.form("for-all")
    server.form("for-islanders", roles=["island"])
    pat = start(server, directory).sign_in("pat@example.org", "pässword-marker")
    assert pat.get("profile").json()["roles"] == ["ops", "public"]
    assert [form["name"] for form in pat.get("config/formlist").json()["forms"]] == [
        "for-all",
        "for-ops",
    ]


def test_the_certificate_is_checked(server, directory):
    start(server, directory, port=directory.tls_port, enable_tls=True)
    assert not server.anonymous.post(
        "auth/login", auth=("pat@example.org", "pässword-marker")
    ).is_success
    assert "certificate" in server.api.post("ldap/check", json={}).text.lower()
    assert server.api.post("ldap/check", json={"ca_bundle": directory.ca}).status_code == 422
    tried = {
        "ca_bundle": directory.ca,
        "bind_user_pw": "root-marker",
        "testuser": "pat@example.org",
    }
    assert server.post("ldap/check", tried)["dn"] == f"cn=Pat,{BASE}"
    server.stop()
    start(server, directory, port=directory.tls_port, enable_tls=True, ca_bundle=directory.ca)
    assert server.sign_in("pat@example.org", "pässword-marker").get("profile").is_success
