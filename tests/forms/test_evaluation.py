import threading

import pytest

from playforms.errors import Invalid, NotFound
from playforms.forms.drafts import DraftExpired
from tests.harness.forms import Desk, computed, local, text
from tests.harness.instances import open_instance
from tests.harness.web import Web

HOSTS = [{"id": 7, "name": "web", "x": {"y": 1}, "z": None}, {"id": 8, "name": "db"}]
# The table of section 7.1 in the specification. None: unresolved.
PLACEHOLDERS = {
    "$(n)+1": "3+1",
    "'$(t)'": "'o'k'",
    "$(h)": "7",
    "$(h.nope)": "7",
    "$(h.name)": "web",
    "$(h.x)": '{"y":1}',
    "$(h.x.y)": "1",
    "'$(h.z)'": "null",
    "'$(c.z)'": "'null'",
    "$(y)": "1",
    "$(hs)": "[7,8]",
    "$(hs.name)": '["web","db"]',
    "$(hs[1].name)": '["web","db"]',
    "$(e[0].b)": "x",
    "$(e.length)": "1",
    "$(e.b)": None,
    "$(c.nope)": None,
    "'$(u)'": None,
    "$(c.s)": "C:\\\\x",
    "$(cs)": "C:\\x",
}


@pytest.fixture
def given(desk):
    desk.constants(c={"s": "C:\\x", "z": None}, cs="C:\\x")
    return [
        text("t"),
        text("u"),
        {"name": "n", "type": "number", "default": 3},
        {"name": "h", "type": "enum", "values": HOSTS, "default": "__auto__"},
        {"name": "hs", "type": "enum", "values": HOSTS, "default": "__all__", "multiple": True},
        {"name": "e", "type": "expression", "value": [{"b": "x"}]},
        {"name": "y", "type": "yaml", "default": {"a": 1, "b": 2}},
    ]


def test_placeholders_paste_as_the_specification_says(desk, given):
    fields = [text(f"f{at}", default=written) for at, written in enumerate(PLACEHOLDERS)]
    form = desk.form(*given, *fields).answer(t="o'k")
    assert {w: form[f"f{at}"].value for at, w in enumerate(PLACEHOLDERS)} == PLACEHOLDERS


def test_placeholders_mean_the_same_in_javascript(desk, given):
    expected = {
        "$(n)+1": 4,
        "'$(t)'": "o'k",
        "'$(n)'": "3",
        "JSON.parse('$(h.x)').y": 1,
        "'$(h.z)' === null": True,
        "'$(c.z)'": "null",
        "$(hs).length": 2,
        "'$(c.s)'": "C:\\x",
        "typeof '$(u)'": "undefined",
        '"$(u)"': "undefined",
        "var a=1;\na+1": 2,
        "{a: $(n)}": {"a": 3},
        "`${$(n) * 2} $(t)`": "6 o'k",
    }
    fields = [local(f"f{at}", code, ignoreIncomplete=True) for at, code in enumerate(expected)]
    form = desk.form(*given, *fields).answer(t="o'k")
    assert {code: form[f"f{at}"].value for at, code in enumerate(expected)} == expected


def test_only_the_authors_text_is_code(desk):
    desk.constants(formula="1 + 1")
    choice = {"name": "op", "type": "enum", "values": ["*", "+"], "default": "*"}
    form = desk.form(choice, text("t"), local("a", "$(formula) $(op) 5"), local("b", "$(t)+1"))
    assert (form.answer(t="3")["a"].value, form["b"].value) == (6, 4)
    assert form.answer(t="1 + 1")["b"].value == "1 + 11"


def test_f3_valid_if_and_valid_if_not(desk):
    form = desk.form(
        {"name": "n", "type": "number"},
        computed("ok", "$(n) > 2"),
        text("a", validIf={"field": "ok", "description": "Too few: $(n)"}),
        text("b", validIfNot={"field": "ok", "description": "Too many"}),
    )
    assert form.answer(n="3", a="x", b="x").broken == {"b": "validIfNot"}
    assert form["b"].errors[0].description == "Too many"
    assert form.answer(n=1).broken == {"a": "validIf"}
    assert form["a"].errors[0].description == "Too few: 1"


def test_f4_a_field_that_waits_for_one_that_is_off(desk):
    extra = {"name": "extra", "type": "checkbox"}
    gb = {"name": "gb", "type": "number", "dependencies": [{"name": "extra", "values": [True]}]}
    assert desk.form(extra, gb, local("mb", "$(gb)*1024", hide=True)).extravars == {"extra": False}
    with pytest.raises(Invalid) as refusal:
        desk.form(extra, gb, local("mb", "$(gb)*1024", hide=True, required=True)).submit({})
    assert (refusal.value.details["missing"], refusal.value.details["waiting"]) == (["mb"], ["mb"])
    relaxed = local("mb", "($(gb) ?? 1)*1024", required=True, ignoreIncomplete=True)
    assert desk.form(extra, gb, relaxed).submit({"gb": 5}).extravars == {"extra": False, "mb": 1024}


@pytest.mark.parametrize(
    ("field", "good", "bad", "rule"),
    [
        ({"required": True}, "0", " ", "required"),
        ({"type": "checkbox", "required": True}, "true", False, "required"),
        ({"type": "number", "required": True}, 0, "", "required"),
        ({"type": "number"}, " 1.5 ", "1,5", "type"),
        ({"type": "number", "minValue": "$(low)"}, 2, 1, "minValue"),
        ({"type": "number", "maxValue": 5}, "5", "5.1", "maxValue"),
        ({"minLength": 2}, "", "a", "minLength"),
        ({"maxLength": 2}, "éé", "abc", "maxLength"),
        ({"regex": {"expression": "^(?<d>\\d)$"}}, "1", "1\n", "regex"),
        ({"regex": "b", "regexDescription": "Needs a b"}, "abc", "ac", "regex"),
        ({"regex": "^(a+)+$"}, "aa", "a" * 60 + "b", "regex"),
        ({"in": {"field": "names"}}, "a", "c", "in"),
        ({"notIn": {"field": "names"}}, "c", "a", "notIn"),
        ({"sameAs": "low"}, "2", "3", "sameAs"),
        ({"type": "yaml"}, "a: 1", "a: [", "validYaml"),
        ({"type": "datetime", "dateType": "date"}, "2030-04-09", "2030-02-30", "type"),
        ({"type": "radio", "values": [{"label": "A", "value": 1}]}, "1", 2, "choice"),
        ({}, "a", ["a"], "type"),
        ({}, "a", "a\0", "type"),
    ],
)
def test_each_rule(desk, field, good, bad, rule):
    desk.constants(low=2, names=["a", "b"])
    form = desk.form(text("f") | field)
    assert form.answer(f=good).broken == {}
    assert form.answer(f=bad).broken == {"f": rule}


def test_dependencies_switch_fields_off_in_chains(desk):
    def shown_if(name, *dependencies, **keys):
        return text(name, default=name, dependencies=list(dependencies), **keys)

    web, valid = {"name": "host.name", "values": ["web"]}, {"name": "code", "isValid": True}
    form = desk.form(
        shown_if("chained", {"name": "a", "values": ["a"]}),
        {"name": "host", "type": "enum", "values": HOSTS, "valueColumn": "id"},
        text("code", minLength=2, required=True),
        shown_if("a", web),
        shown_if("not_a", web | {"name": "!host.name"}),
        shown_if("strict", {"name": "host", "values": ["7"]}),
        shown_if("either", web, valid, dependencyFn="or"),
        shown_if("neither", web, valid, dependencyFn="nor"),
        shown_if("not_both", web, valid, dependencyFn="nand"),
    )

    def on():
        return " ".join(name for name in form.now.extravars if name not in ("host", "code"))

    assert (form.answer(host=7, code="ok"), on())[1] == "chained a either"
    form.answer(a="typed")
    assert (form.answer(host=8, code="x"), on())[1] == "not_a neither not_both"
    assert form.answer(host=7)["a"].value == "a"


def test_a_change_resets_what_depends_on_it_but_not_an_edited_result(desk):
    form = desk.form(
        text("host"),
        text("note"),
        text("fqdn", default="$(host).example"),
        local("size", "'$(host)'.length", editable=True),
        text("upper", default="'$(host)'.toUpperCase()", evalDefault=True),
    )
    form.answer(host="a").answer(fqdn="mine", size="9").answer(note="n")
    assert form.extravars == {"host": "a", "note": "n", "fqdn": "mine", "size": 9, "upper": "A"}
    form.answer(host="bb")
    assert (form["fqdn"].value, form["size"].value) == ("bb.example", 9)
    assert form.edit(reset="size")["size"].value == 2


def test_enum_columns_defaults_and_search(desk):
    many = local(
        "many",
        "[...Array(10000).keys()].map(n => ({id: n, name: 'n' + n, key: 'hidden-' + n}))",
        hide=True,
        noOutput=True,
    )
    options = {"type": "enum", "expression": "$(many)", "runLocal": True, "columns": ["name"]}
    form = desk.form(
        many,
        options | {"name": "one", "default": "n5", "placeholderColumn": "name"},
        options
        | {"name": "some", "multiple": True, "valueColumn": "name", "default": ["n2", "n1"]},
        options | {"name": "whole", "outputObject": True, "noOutput": True, "default": {"id": 3}},
        text("copy", default="$(one) $(one.id) $(whole.name)"),
    ).answer()
    assert form.extravars == {"one": 5, "some": ["n1", "n2"], "copy": "n5 5 n3"}
    assert (form["one"].options.total, len(form["one"].options.items)) == (10000, 100)
    assert "hidden-" not in repr(form.now.answers) + repr(
        [v.options for v in form.now.fields.values()]
    )
    found = desk.forms.options(form.form, form.user, form.draft, "one", search="N999", offset=1)
    assert (found.total, found.items[0].label) == (11, "n9990")
    assert form.answer(one=found.items[0].key).extravars["one"] == 9990
    with pytest.raises(NotFound):
        desk.forms.options(form.form, form.user, form.draft, "many")


@pytest.mark.parametrize(
    ("keys", "answer", "extravar"),
    [
        ({"dateType": "date"}, "2030-04-09", "2030-04-09"),
        ({"dateType": "datetime"}, "2030-04-09T14:00", "2030-04-09T14:00:00"),
        (
            {"dateType": "datetime", "convertToUtc": True},
            "2030-04-09T14:00",
            "2030-04-09T12:00:00.000Z",
        ),
        ({"dateType": "year"}, "2030", 2030),
        ({"dateType": "time"}, "9:05", {"hours": 9, "minutes": 5, "seconds": 0}),
        ({"dateType": "month"}, "2030-04", {"month": 4, "year": 2030}),
        (
            {"dateType": "week"},
            "2030-W15",
            ["2030-04-07T22:00:00.000Z", "2030-04-13T22:00:00.000Z"],
        ),
        ({"dateType": "date"}, "", None),
    ],
)
def test_dates_there_and_back(desk, keys, answer, extravar):
    form, zone = desk.form({"name": "d", "type": "datetime", **keys}), "Europe/Brussels"
    submission = form.submit({"d": answer}, time_zone=zone)
    assert submission.extravars == {"d": extravar}
    assert form.submit(submission.answers, time_zone=zone).extravars == {"d": extravar}
    assert form.submit(None, extravars={"d": extravar}, time_zone=zone).extravars == {"d": extravar}


def test_models_aliases_credentials_and_vars_files(desk):
    desk.constants(site={"dns": 1}, kept=1)
    desk.write("vars/a.yaml", {"site": {"ntp": [1, 2], "a": 1}})
    desk.write("vars/b.yaml", "\ufeffsite:\r\n  ntp: [3]\r\n")
    submission = desk.form(
        local("vm", "{site: $(site), kept: $(kept), by: '$(__user__.username)'}"),
        text("name", default="a", model=["vm . name", "names[1]"]),
        text("absent", model="empty.key"),
        {"name": "l", "type": "local", "expression": "1"},
        {"name": "login", "type": "credential", "expression": "'pr' + 'od'"},
        varsFiles=["a.yaml", "missing.yaml", "b.yaml"],
        credentials={"other": "x"},
    ).submit({})
    assert submission.extravars == {
        "vm": {"site": {"ntp": [3, 2], "a": 1}, "kept": 1, "by": "kim", "name": "a"},
        "names": [None, "a"],
        "empty": {},
        "login": "prod",
    }
    assert submission.credentials == {"other": "x", "login": "prod"}


def test_prefill_replaces_defaults_literally_and_never_a_computed_value(desk):
    form = desk.form(
        text("t", default="d"),
        {"name": "n", "type": "number"},
        {"name": "c", "type": "checkbox", "default": True},
        {"name": "e", "type": "enum", "values": ["a", "b", "c"], "multiple": True},
        local("sum", "$(absent)", default="server's"),
    )
    prefill = {
        "t": ["$(n)"],
        "n": ["4"],
        "c": ["FALSE"],
        "e": ["c", "a"],
        "sum": ["x"],
        "odd": [""],
    }
    form.answer(options={"prefill": prefill})
    assert form.extravars == {"t": "$(n)", "n": 4, "c": False, "e": ["a", "c"], "sum": "server's"}


def test_f6_nothing_can_be_forced(desk):
    with Web(lambda _: ["dev", "test"]) as web:
        form = desk.form(
            {
                "name": "env",
                "type": "enum",
                "expression": f"fn.fnRestBasic('get','{web.url}','','')",
            },
            local("size", "2 * 2", model="vm.size"),
            {"name": "fixed", "type": "yaml", "readonly": True, "default": {"a": 1}},
        )
        for forced in ("prod", ["dev", "test"], {"name": "prod"}, "~5-00000000"):
            with pytest.raises(Invalid, match="not valid: env"):
                form.submit({"env": forced})
        expected = {"env": "dev", "vm": {"size": 4}, "fixed": {"a": 1}}
        assert (
            form.submit({"env": "dev", "size": 99, "fixed": "b: 2", "__playbook__": "x"}).extravars
            == expected
        )
        assert form.submit(None, extravars=expected).extravars == expected
        with pytest.raises(Invalid, match="other values for: size"):
            form.submit(None, extravars={"vm": {"size": 99}})
        with pytest.raises(Invalid, match=r"produces these extravars: __playbook__, vm\.root"):
            form.submit(None, extravars={"vm": {"root": True}, "__playbook__": "x"})


def test_a_source_runs_once_per_change_and_what_was_seen_is_what_runs(desk, tmp_path):
    both = threading.Barrier(2, timeout=20)

    def answer(request):
        if len(web.received) <= 2:
            both.wait()  # fails unless the two sources run side by side
        return (500, "") if request.path == "/down" else f"{request.path} {len(web.received)}"

    with Web(answer) as web:
        form = desk.form(
            text("t", default="a"),
            text("other"),
            computed("a", f"fn.fnRestBasic('get','{web.url}/$(t)','','')", refresh=True),
            computed("b", f"fn.fnRestBasic('get','{web.url}/down','','')", default="fallback"),
            local("dice", "Math.random()"),
        ).answer()
        seen = form.now.extravars
        assert (seen["a"], seen["b"], form["b"].state) == ("/a 2", "fallback", "failed")
        assert (form["b"].diagnostic.file, "answered 500" in form["b"].diagnostic.cause) == (
            "form.yaml",
            True,
        )
        form.answer(other="x")
        with open_instance(tmp_path) as replica:
            carried_on = replica.forms.submit(form.form, form.user, {}, draft=form.draft)
        assert carried_on.extravars == seen | {"other": "x"}
        assert form.edit(refresh="a")["a"].value == "/a 3"
        assert form.answer(t="b")["a"].value == "/b 4"


def test_a_draft_is_its_owners_and_ends_with_a_change_of_the_form(desk):
    form = desk.form({"name": "pin", "type": "password"}).answer(pin="Zq7-marker")
    with pytest.raises(DraftExpired):
        desk.forms.evaluate(form.form, desk.user("other"), {}, draft=form.draft)
    assert b"Zq7-marker" not in b"".join(f.read_bytes() for f in desk.data.glob("playforms.db*"))
    desk.write(
        "forms/form.yaml", form.form.model_dump(exclude_unset=True) | {"playbook": "other.yaml"}
    )
    with pytest.raises(DraftExpired):
        form.submit({})


def test_secrets_and_hidden_values_are_in_no_view(desk):
    desk.credential("api", user="svc", password="stored-marker")
    form = desk.form(
        {"name": "pin", "type": "password"},
        local("encoded", "btoa('u:$(pin)')"),
        local("strength", "'$(pin)'.length > 3 ? 'good' : 'weak'"),
        computed("login", "fn.fnCredentials('api')"),
        text("copy", default="pin is $(pin)", help="$(login.user) $(login.password)"),
        local("throws", "throw new Error('$(pin)')"),
        {"name": "inner", "type": "local", "expression": "'hidden-marker'"},
    ).answer(pin="typed-marker")
    views = [
        {k: getattr(v, k) for k in v.__slots__ if k != "field"} for v in form.now.fields.values()
    ]
    shown = repr([views, form.now.answers, form.now.extravars])
    assert "marker" not in shown
    assert "dTp0eXBlZC1tYXJrZXI" not in shown
    assert (form["strength"].value, form["copy"].help) == ("good", "svc ********")
    assert form.extravars["encoded"] == "dTp0eXBlZC1tYXJrZXI="
    assert {"typed-marker", "stored-marker"} <= set(form.submit({}).secrets)


def test_a_cycle_does_not_hang_and_a_long_chain_does_not_overflow(tmp_path):
    with open_instance(tmp_path) as instance:
        chain = [text(f"f{n}", default=f"$(f{n + 1})") for n in range(1500)]
        form = Desk(instance).form(*chain, text("f1500"), local("a", "$(b)"), local("b", "$(a)"))
        assert (form.answer(f1500="x")["f0"].value, form["a"].state) == ("x", "waiting")
