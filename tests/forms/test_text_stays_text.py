"""Any text goes through every place where a placeholder can stand, and comes back the same."""

import json
from html import unescape
from urllib.parse import parse_qs, unquote

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from playforms.forms.placeholders.javascript import program_of
from playforms.forms.placeholders.template import Template
from playforms.forms.placeholders.values import ExpressionError
from playforms.web.markup import sanitize
from tests.harness.forms import computed, local
from tests.harness.web import Web

_TRICKS = [
    *"'\"`\\/$(){}[]<>&;#%?=:.*-_ \n\r\t",
    "$(t)",
    "${1}",
    "\\(1)",
    "--",
    "/*",
    "*/",
    "{{ 1 }}",
    "{% x %}",
    "\u2028",
    "é",
    "🔑",
    "null",
    "007",
    "$&",
    "undefined",
    "__auto__",
]
_ANY = st.characters(exclude_categories=["Cs"], exclude_characters="\0")
TEXTS = st.lists(st.sampled_from(_TRICKS) | _ANY, max_size=12).map("".join)
TYPED = {"name": "t", "type": "textarea"}
IN_CODE = [
    "'<$(t)>'",
    '("<$(t)>").slice(0)',
    "`<$(t)>`",
    "`${'<' + `$(t)`}>`",
    "String.raw`<$(t)>`",
    "/* $(t) */ '<$(t)>' // $(t)",
    "'<$(t)>'.match(/^<$(t)>$/)[0]",
    'JSON.parse(\'{"a": "<$(t)>"}\').a',
    "JSON.parse('$(record)').a",
    "$(record).a",
    "$(framed)",
    "fn.fnJq(1, '\"<$(t)>\"')",
    "fn.fnJq(1, '\"<' + '$(t)' + '>\"')",
    "fn.fnJq({[$(framed)]: 1}, 'to_entries[] | select(.key == \"<$(t)>\") | .key')",
    "fn.fnJq($(record), '.a')",
    "fn.fnJq(1, '$(record) | .a')",
]
HELPERS = [TYPED, local("framed", "'<$(t)>'"), local("record", "{a: '<$(t)>'}")]


def test_javascript_and_jq(desk):
    form = desk.form(*HELPERS, *(computed(f"f{at}", code) for at, code in enumerate(IN_CODE)))

    @given(TEXTS)
    def check(typed):
        form.answer(t=typed)
        assert {code: form[f"f{at}"].value for at, code in enumerate(IN_CODE)} == dict.fromkeys(
            IN_CODE, f"<{typed}>"
        )

    check()


def test_html(desk):
    markups = [
        "'<b>$(t)</b>'",
        "'<b>' + $(record).a.slice(1, -1) + '</b>'",
        "$(bold)",
        "<b>$(t)</b>",
    ]
    fields = [
        {"name": f"f{at}", "type": "html", "expression": code} for at, code in enumerate(markups)
    ]
    form = desk.form(*HELPERS, local("bold", "['<b>', '$(t)', '</b>'].join('')"), *fields)

    @given(TEXTS.map(lambda typed: typed.replace("\r", "")))
    @example("<i>x</i>")
    def check(typed):
        form.answer(t=typed)
        for at in range(len(markups)):
            shown = str(sanitize(form[f"f{at}"].html))
            inner = shown.removeprefix("<b>").removesuffix("</b>")
            assert (shown.count("<"), unescape(inner)) == (2, typed), markups[at]

    check()
    form.answer(t="\uf73ci\uf73e")  # the private-use stand-ins for < and >
    assert not [view for view in form.now.fields.values() if "<i>" in (view.html or "")]


def test_addresses_and_bodies(desk):
    with Web(lambda r: [r.path, r.query, r.body.decode()]) as web:
        form = desk.form(
            TYPED,
            computed(
                "json",
                f"fn.fnRestBasic('post','{web.url}/a/x$(t)/b?q=$(t)&z=1','{{\"a\":\"$(t)\"}}','')",
            ),
            computed(
                "form",
                f"fn.fnRestBasic('post','{web.url}?q='+encodeURIComponent('$(t)'),'a=$(t)&b=1','')",
            ),
        )

        @settings(max_examples=60)
        @given(TEXTS)
        def check(typed):
            path, query, body = form.answer(t=typed)["json"].value
            assert [unquote(part) for part in path.split("/")] == ["", "a", f"x{typed}", "b"]
            assert (query, json.loads(body)) == ({"q": typed, "z": "1"}, {"a": typed})
            _, query, body = form["form"].value
            assert (query, parse_qs(body, True)) == ({"q": typed}, {"a": [typed], "b": ["1"]})

        check()


@pytest.fixture(params=["mysql", "postgres"])
def database(request, desk):
    if request.param == "mysql":
        server = request.getfixturevalue("mariadb")
        login = {
            "user": server.user,
            "password": server.password,
            "db_name": server.create_database(),
        }
    else:
        server = request.getfixturevalue("postgres")
        login = {"user": "test", "db_name": server.create_database().rpartition("/")[2]}
    desk.credential("db", host="127.0.0.1", port=server.port, db_type=request.param, **login)
    return request.param


def query(name, statement, **keys):
    return {"name": name, "type": "expression", "query": statement, "dbConfig": "db", **keys}


def test_sql(desk, database):
    other = '"<$(t)>"' if database == "mysql" else "E'<$(t)>'"
    statement = f"select '<$(t)>' as a, /* $(t) */ {other} as b, concat($(framed), '') as c -- $(t)"
    form = desk.form(*HELPERS, query("out", statement))

    @given(TEXTS)
    def check(typed):
        assert form.answer(t=typed)["out"].value == [dict.fromkeys("abc", f"<{typed}>")]

    check()


def test_queries_take_the_authors_clauses_and_give_numbers(desk, database, monkeypatch):
    desk.constants(SOURCE="(select 1 as id, 2.50 as size, date '2030-04-09' as day) t where 1 = 1")
    form = desk.form(
        TYPED,
        query("rows", "select * from $(SOURCE) and id = $(t)", dbConfig=["db", "db"]),
        query("first", "select 7 as n", jq=".[0].n"),
        local("sum", "$(rows[0].size) + 1"),
        query("named", "select 1 from $(t)"),
    )
    assert form.answer(t="1")["rows"].value == [{"id": 1, "size": 2.5, "day": "2030-04-09"}] * 2
    assert (form["first"].value, form["sum"].value) == (7, 3.5)
    assert form.answer(t="0 or 1 = 1")["rows"].value in ([], None)
    assert "cannot be placed safely as SQL code" in form["named"].diagnostic.cause


def test_a_slow_query_is_cut_short(server, postgres, mariadb):
    logins = [
        {"name": "postgres", "port": postgres.port, "user": "test", "db_name": "postgres"},
        {"name": "mysql", "port": mariadb.port, "user": mariadb.user, "password": mariadb.password},
    ]
    sleeps = {"postgres": "select pg_sleep(30)", "mysql": "select sleep(30)"}
    server.form("slow", fields=[query(name, text, dbConfig=name) for name, text in sleeps.items()])
    items = [login | {"host": "127.0.0.1", "db_type": login["name"]} for login in logins]
    server.seed({"credentials": {"items": items}}).start(REST_TIMEOUT_SECONDS="1")
    causes = [
        each["cause"] for each in server.post("form/evaluate", {"formName": "slow"})["diagnostics"]
    ]
    assert ["timeout" in causes[0], "timed out" in causes[1]] == [True, True]
    for login in server.records("credential").values():
        assert server.get(f"credential/testdb/{login['id']}")["message"] == "Database connection ok"


def test_a_real_playbook(server):
    texts = []

    @settings(max_examples=150)
    @given(TEXTS)
    def collect(typed):
        texts.append(typed)

    collect()
    file, columns = server.folder / "received.json", [TYPED]
    save = {
        "copy": {
            "content": "{{ [rows | map(attribute='t'), copies] | to_json }}",
            "dest": str(file),
        }
    }
    fields = [
        {"name": "rows", "type": "table", "tableFields": columns},
        local("copies", "$(rows).map(r => r.t)"),
    ]
    server.form("echo", save, fields=fields)
    job = server.start().finish(server.launch("echo", rows=[{"t": typed} for typed in texts]))
    assert job["status"] == "success", job["output"]
    assert json.loads(file.read_text()) == [texts, texts]


@given(
    st.lists(st.sampled_from([*_TRICKS, "fn.fnJq(", "a", "1", ",", "+", "\\u{", "\\x"]) | _ANY).map(
        "".join
    )
)
def test_the_scanner_reads_or_refuses_any_source(source):
    filled = Template(source).with_stand_ins()
    assert "".join(f"{t}$({n})" for t, n in zip(filled.texts, filled.names, strict=False)).replace(
        "\n", ""
    ) in source.replace("\n", "")
    try:
        program = program_of(filled)
        assert "\0" not in program.code(filled)
        assert program.whole
        assert program.possible_texts
    except ExpressionError as error:
        assert "Error" in str(error) or "nested" in str(error)
