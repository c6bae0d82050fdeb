import ssl

import httpx

from tests.harness.jobs import script
from tests.harness.seeds import credentials
from tests.harness.server import ADMIN_PASSWORD, ENCRYPTION_SECRET, Server
from tests.harness.tools import wait_for
from tests.harness.web import certificate

ADMIN, PUBLIC = {"name": "admin", "groups": ["local/admins"]}, {"name": "public", "groups": []}


def test_guessing_is_throttled_by_name_and_address_across_replicas(tmp_path, postgres):
    shared = {"DATABASE_URL": postgres.create_database(), "TRUST_PROXY": "loopback"}
    shared |= {"LOGIN_MAX_FAILURES": "2", "LOGIN_MAX_FAILURES_PER_IP": "3"}
    with Server(tmp_path / "a", **shared) as one, Server(tmp_path / "b", **shared) as other:

        def attempt(server, name, password, address):
            return server.anonymous.post(
                "auth/login",
                auth=(name, password),
                headers={"X-Forwarded-For": f"9.9.9.9, {address}"},
            )

        one.start().add_user("kim")
        other.start()
        for name in ("kim", "nobody"):
            answers = [
                attempt(each, name, "x", f"10.0.0.{at}") for at, each in enumerate((one, other))
            ]
            answers.append(attempt(one, name.upper(), "kim-password", "10.0.0.9"))
            assert [answer.status_code for answer in answers] == [401, 401, 429]
            assert int(answers[2].headers["retry-after"]) > 0
        assert attempt(other, "third", "x", "10.0.0.0").status_code == 401
        assert attempt(one, "admin", ADMIN_PASSWORD, "10.0.0.0").status_code == 429
        assert attempt(one, "admin", ADMIN_PASSWORD, "10.0.0.7").status_code == 200


def test_api_tokens_and_changes_that_take_effect_at_once(server):
    ops = {"name": "ops", "groups": ["local/ops"], "options": {"allowApiTokens": True}}
    server.write("config.yaml", {"roles": [ADMIN, ops, PUBLIC]})
    kim = server.start().add_user("kim", "ops")
    user_id = server.get("user?username=kim")["id"]

    def token(**body):
        made = kim.post("profile/tokens", json={"name": "ci", **body}).raise_for_status().json()
        return made, lambda: server.anonymous.get(
            "profile", headers={"Authorization": f"Bearer {made['token']}"}
        )

    assert server.add_user("lee").post("profile/tokens", json={"name": "x"}).status_code == 403
    assert not kim.post("profile/tokens", json={"name": "x", "expiryDays": "never"}).is_success
    made, use = token(expiryDays=1)
    assert (use().json()["username"], made["token"] in kim.get("profile/tokens").text) == (
        "kim",
        False,
    )
    kim.delete(f"profile/tokens/{made['sid']}")
    assert use().status_code == 401
    _, use = token()
    server.sql("UPDATE api_tokens SET expires_at = '2020-01-01 00:00:00.000000'")
    wait_for(lambda: use().status_code == 401)
    _, use = token()
    server.api.put(f"group/{server.get('group?name=ops')['id']}", json={"users": []})
    assert kim.get("profile").json()["roles"] == ["public"]
    assert (
        kim.put("profile", json={"password": "a-new-password", "currentPassword": "x"}).status_code
        == 403
    )
    kim.put(
        "profile", json={"password": "a-new-password", "currentPassword": "kim-password"}
    ).raise_for_status()
    assert (kim.get("profile").status_code, use().status_code) == (401, 401)
    kim = server.sign_in("kim", "a-new-password")
    server.api.put(f"user/{user_id}", json={"blocked": True})
    assert kim.get("profile").status_code == 401


def test_the_allow_lists_of_a_role(server):
    server.write(
        "config.yaml", {"roles": [ADMIN, PUBLIC | {"credentials": ["dev.*"], "runners": []}]}
    )
    for name in ("dev-db", "prod-db"):
        script(
            server,
            name,
            "true",
            credentials={"login": name},
            fields=[
                {
                    "name": "f",
                    "type": "expression",
                    "expression": f"fn.fnCredentials('{name}').user",
                }
            ],
        )
    script(server, "far", "true", runner="edge")
    script(server, "own", "true", credentials={"login": "__self__"})
    server.seed(
        credentials("dev-db", "prod-db") | {"runners": {"items": [{"name": "edge", "type": "rte"}]}}
    )
    kim = server.start().add_user("kim")
    forms = ("dev-db", "prod-db", "far", "own")
    assert [kim.post("job", json={"formName": name}).status_code for name in forms] == [
        200,
        403,
        403,
        403,
    ]
    assert [server.api.post("job", json={"formName": name}).status_code for name in forms] == [
        200,
        200,
        200,
        403,
    ]
    assert (
        kim.post("form/evaluate", json={"formName": "prod-db"}).json()["fields"]["f"]["state"]
        == "failed"
    )


def test_reinit_admin(server):
    server.start().api.put(
        "profile", json={"password": "forgotten-since", "currentPassword": ADMIN_PASSWORD}
    )
    assert (
        server.restart().anonymous.post("auth/login", auth=("admin", ADMIN_PASSWORD)).status_code
        == 401
    )
    assert server.restart(REINIT_ADMIN="1").get("profile")["roles"] == ["admin", "public"]


def test_a_change_of_key_keeps_every_secret(any_server):
    server, approval = any_server, {"message": "?", "roles": ["admin"]}
    script(
        server,
        "held",
        'grep -h marker "${1#*@}" "${2#*@}" | wc -l',
        approval=approval,
        credentials={"login": "db"},
        fields=[{"name": "pin", "type": "password"}],
    )
    server.start().post("credential", {"name": "db", "password": "db-marker"})
    job_id = server.launch("held", pin="pin-marker")
    server.stop()
    assert "not the key" in server.refusal(ENCRYPTION_SECRET="the-new-key")
    server.start(ENCRYPTION_SECRET_PREVIOUS=ENCRYPTION_SECRET).restart(
        ENCRYPTION_SECRET_PREVIOUS=""
    )
    server.post(f"job/{job_id}/approve")
    assert "\n2\r\nok: " in server.finish(job_id)["output"]
    server.stop()
    assert "not the key" in server.refusal(ENCRYPTION_SECRET=ENCRYPTION_SECRET)


def test_https(server):
    assert "not a certificate" in server.refusal(HTTPS="1")
    cert, _ = certificate(server.data / "certificates")
    server.spawn()
    wait_for(lambda: "listening on https" in server.stderr)
    url = server.stderr.split("listening on ")[1].split()[0]
    answer = httpx.get(
        f"{url}login", verify=ssl.create_default_context(cafile=cert), trust_env=False
    )
    assert (answer.status_code, "Secure" in answer.headers["set-cookie"]) == (200, True)


def test_a_token_that_has_been_used_still_expires(server):
    server.start(ACCESS_TOKEN_EXPIRATION="5s")
    assert server.api.get("profile").status_code == 200
    wait_for(lambda: server.api.get("profile").status_code == 401)
