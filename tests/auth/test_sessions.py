from playforms.auth.roles import Principal, Role, resolve
from tests.harness.server import ADMIN_PASSWORD
from tests.harness.tools import wait_for


def test_tokens_refresh_once_and_do_not_stand_in_for_each_other(any_server):
    api = any_server.start().anonymous
    refusals = [api.post("auth/login", auth=(name, "wrong")) for name in ("admin", "nobody")]
    assert [each.status_code for each in [*refusals, api.post("auth/login")]] == [401] * 3
    assert refusals[0].text == refusals[1].text
    pair = api.post("auth/login", auth=("admin", ADMIN_PASSWORD)).json()

    def profile(token):
        return api.get("profile", headers={"Authorization": f"Bearer {token}"})

    assert profile(pair["refreshtoken"]).status_code == 401
    assert api.post("token", json={"refreshtoken": pair["token"]}).status_code == 401
    renewed = api.post("token", json=pair).json()
    assert profile(renewed["token"]).json()["groups"] == ["local/admins"]
    assert api.post("token", json=pair).status_code == 401


def test_changes_to_an_account_take_effect_at_once(any_server):
    server = any_server.start()
    kim = server.add_user("kim", "ops")
    user = f"user/{kim.get('profile').json()['id']}"
    assert kim.get("credential").status_code == 403
    server.api.put(user, json={"group_id": server.get("group?name=admins")["id"]})
    assert kim.get("credential").status_code == 200
    server.api.put(user, json={"password": "another"})
    assert kim.get("profile").status_code == 401
    kim = server.sign_in("kim", "another")
    kim.post("auth/logout")
    assert kim.get("profile").status_code == 401


def test_a_broken_config_leaves_the_last_good_one_even_over_a_restart(server):
    server.write(
        "config.yaml",
        {
            "roles": [
                {"name": "admin", "users": ["local/admin"]},
                {"name": "ops", "groups": ["local/admins"]},
            ]
        },
    )
    assert "ops" in server.start().get("profile")["roles"]
    server.write("config.yaml", "roles: [")
    wait_for(lambda: server.check("forms")["status"] == "error")
    assert "ops" in server.restart().get("profile")["roles"]


def test_among_own_roles_false_wins_and_public_fills_the_rest():
    roles = [
        Role(name="a", groups=["local/g"], options={"showLogs": True, "showExtraVars": False}),
        Role(name="b", users=["local/kim"], options={"showLogs": False, "showJobs": True}),
        Role(name="default", options={"showJobs": False, "allowJobRelaunch": True}),
    ]
    kim = resolve(Principal("kim", "local", ("local/g",)), roles)
    assert kim.roles == ("a", "b", "public")
    options = ("showLogs", "showExtravars", "showJobs", "allowJobRelaunch", "showSettings")
    assert [kim.may(option) for option in options] == [False, False, True, True, False]
