from tests.harness.tools import wait_for

FIELDS = [
    {"name": "note", "type": "text", "minLength": 3},
    {
        "name": "host",
        "type": "text",
        "model": "vm.name",
        "default": "a",
        "regex": {"expression": "^[a-z]+$", "description": "Letters"},
    },
    {"name": "gb", "type": "number", "model": "vm.disks[0].gb", "default": 20, "maxValue": 50},
    {"name": "tier", "type": "enum", "values": ["dev", "test"], "default": "__auto__"},
    {"name": "size", "type": "radio", "values": [{"label": "Small", "value": "s"}], "default": "s"},
    {"name": "sure", "type": "checkbox"},
]


def test_f1_a_broken_file_hides_only_its_own_forms(server):
    server.form("good", {"debug": {}})
    server.form("odd", fields=[{"name": "a", "type": "text", "lable": "A"}])
    server.form("unguarded", aproval={"message": "m", "roles": ["admin"]})
    server.write("forms/broken.yaml", "name: [")
    server.write("forms/..data/hidden.yaml", "name: [")
    listed = server.start().get("config/formlist")
    assert [form["name"] for form in listed["forms"]] == ["good", "odd"]
    assert [problem.partition(":")[0] for problem in listed["errors"]] == [
        "broken.yaml",
        "unguarded.yaml",
    ]
    (warning,) = listed["warnings"]
    assert warning.startswith("odd.yaml:")
    assert "did you mean 'label'?" in warning
    assert server.add_user("kim").get("config/formlist").json()["errors"] == []
    assert server.finish(server.launch("good"))["status"] == "success"
    server.form("new")
    wait_for(lambda: len(server.get("config/formlist")["forms"]) == 3)


def test_f5_rules_and_models_are_applied_on_the_server(server):
    server.form("vm", {"debug": {}}, fields=FIELDS)
    server.form("private", roles=["admin"])
    server.start()
    extravars = server.get(f"job/{server.launch('vm', note='')}")["extravars"]
    assert {key: value for key, value in extravars.items() if "_" not in key} == {
        "note": "",
        "vm": {"name": "a", "disks": [{"gb": 20}]},
        "tier": "dev",
        "size": "s",
        "sure": False,
    }
    for name, value in [("note", "ab"), ("host", "a\n"), ("gb", 51), ("gb", "x"), ("tier", "prod")]:
        answer = server.api.post("job", json={"formName": "vm", "rawFormData": {name: value}})
        assert (answer.status_code, answer.json()["details"]["invalid"]) == (422, [name])
    for extravars in ({"__playbook__": "other.yaml"}, {"vm": {"name": "UPPER"}}):
        assert (
            server.api.post("job", json={"formName": "vm", "extravars": extravars}).status_code
            == 422
        )
    assert server.add_user("kim").post("job", json={"formName": "private"}).status_code == 403
    assert server.get("job")["count"] == 1
