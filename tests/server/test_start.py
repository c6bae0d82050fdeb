import pytest

from tests.harness.server import ADMIN_PASSWORD, write_file


def test_with_no_settings_secrets_are_generated_into_private_files(server):
    server.start(ADMIN_PASSWORD="", ENCRYPTION_SECRET="").restart()
    keys = list((server.data / "keys").iterdir())
    assert [key.stat().st_mode & 0o777 for key in keys] == [0o600, 0o600]
    password = (server.data / "keys/admin_password").read_text().strip()
    assert server.sign_in("admin", password).get("health").json()["status"] == "ok"
    assert password not in server.log


def test_a_secret_may_come_from_a_file(server):
    file = write_file(server.folder / "password", ADMIN_PASSWORD + "\n")
    assert (
        server.start(ADMIN_PASSWORD="", ADMIN_PASSWORD_FILE=str(file)).get("profile")["username"]
        == "admin"
    )


@pytest.mark.parametrize("variable", ["ENCRYPTION_SECRET", "ADMIN_PASSWORD"])
def test_postgresql_needs_its_secrets(server, postgres, variable):
    assert f"{variable} is required" in server.refusal(
        DATABASE_URL=postgres.create_database(), **{variable: ""}
    )


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("DB_HOST", "127.0.0.1"),
        ("USE_YTT", "1"),
        ("PORT", "eighty"),
        ("LOG_TZ", "Mars/Base"),
        ("DATABASE_URL", "mysql://a:hunter2@127.0.0.1/x"),
    ],
)
def test_a_bad_setting_is_named(server, variable, value):
    printed = server.refusal(**{variable: value})
    assert variable in printed
    assert "hunter2" not in printed


def test_probes_limits_and_unsupported_variables(server):
    server.start(ENABLE_BYPASS="1", REQUEST_MAX_MB="1")
    assert "have no effect here: ENABLE_BYPASS" in server.log
    assert server.anonymous.get("live/").json() == {"status": "live"}
    assert server.anonymous.get("version").json() == server.run("version").stdout.strip()
    assert server.anonymous.get("health").status_code == 401
    assert server.anonymous.get("nope").json() == {"error": "Not Found", "details": None}
    for body in (b" " * 1_100_000, iter([b" " * 600_000] * 2)):
        answer = server.api.post("credential", content=body)
        assert (answer.status_code, "REQUEST_MAX_MB" in answer.text) == (413, True)
    server.stop()
    assert "Playforms stopped" in server.log
