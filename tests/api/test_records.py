from playforms.resources.kinds import KINDS
from playforms.resources.record import MASK, attributes
from tests.harness.seeds import LEAST_OF_A_RECORD


def test_every_kind_has_working_routes_and_masks_its_secrets(any_server):
    server = any_server.start()
    server.post("credential", {"name": "base"})
    for kind in KINDS:
        route, key = kind.kind.route, kind.kind.key
        secrets = [
            a.name for a in attributes(kind).values() if a.is_secret and a.name != "private_key"
        ]
        body = dict.fromkeys(secrets, "s3cret-marker") | LEAST_OF_A_RECORD.get(route, {})
        one = route
        if key:
            name = 7 if key == "version" else "thing"
            assert server.api.post(route, json={}).status_code == 400
            server.post(route, body | {key: name})
            assert server.api.post(route, json=body | {key: name}).status_code == 409
            found = server.get(f"{route}?{key}={name}")
            one = f"{route}/{name if route == 'repository' else found['id']}"
        assert server.api.put(one, json=body).is_success, route
        record = server.get(one)
        assert all(record[secret] == MASK for secret in secrets)
        stored = server.sql(f'SELECT * FROM "{kind.kind.table}"')
        assert "s3cret-marker" not in str(stored)
        assert server.api.put(one, json=record).is_success, route
        if route != "repository":
            assert server.sql(f'SELECT * FROM "{kind.kind.table}"') == stored
        assert server.anonymous.get(one).status_code == 401
        if key:
            assert server.api.delete(one).is_success
            assert server.api.get(one).status_code == 404


def test_bad_edits_are_refused_with_their_cause(server):
    server.start()
    login = server.post("credential", {"name": "db"})["id"]
    server.post("database", {"name": "cmdb", "credential": "db"})
    for answer, status, text in [
        (server.api.delete(f"credential/{login}"), 409, "database:cmdb"),
        (server.api.put(f"credential/{login}", json={"name": "other"}), 409, "database:cmdb"),
        (server.api.put(f"credential/{login}", json={"port": 70000}), 422, "from 1 to 65535"),
        (server.api.put(f"credential/{login}", json={"host": ["x"]}), 422, "/host must be string"),
        (server.api.post("repository", json={"name": "../up", "uri": "u"}), 422, "folder name"),
        (server.api.post("credential", content=b"{"), 400, "not valid JSON"),
        (server.api.get(f"awx/{10**30}"), 404, "No runner"),
    ]:
        assert (answer.status_code, text in answer.text) == (status, True), answer.text


def test_the_document_describes_parameters_and_bodies(server):
    paths = server.start().get("openapi.json")["paths"]
    for path, methods in paths.items():
        for operation in methods.values():
            named = {f"{{{p['name']}}}" for p in operation["parameters"] if p["in"] == "path"}
            assert named == {part for part in path.split("/") if "{" in part}
    body = paths["/api/v2/awx"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert body["required"] == ["name"] and "uri" in body["properties"]
    assert server.api.post("settings/mailcheck", json={"to": "a@example.org"}).status_code == 422


def test_a_host_name_that_cannot_be_encoded_fails_its_test_cleanly(server):
    made = server.start().post("syslogserver", {"name": "odd", "host": "é..", "enabled": False})
    answer = server.api.post(f"syslogserver/{made['id']}/check")
    assert answer.json()["error"] == "The syslog server 'odd' failed"
