import json
import socket
import subprocess
import threading

import dns.message
import dns.resolver
import dns.rrset
import pytest

from playforms.integrations.ssh import public_key
from tests.harness.forms import Desk, computed, text
from tests.harness.instances import open_instance
from tests.harness.sshd import sshd
from tests.harness.tools import program
from tests.harness.web import Web, certificate

ROWS = "[{n:'b',v:2},{n:'A',v:1},{n:'a',v:2}]"
LOCAL = {
    "fnGetNumberedName(['w01','w04'],'w##','w01')": "w05",
    "fnGetNumberedName(['w01','w04'],'w##','w01',true)": "w02",
    "fnGetNumberedName(null,'w##','none')": "none",
    f"fnArray.from({ROWS}).filterBy({{n:'*'}}).distinctBy('v').sortBy('-n').selectAttr({{x:'n'}})": [
        {"x": "b"},
        {"x": "A"},
    ],
    f"fnArray.from({ROWS}).regexBy({{n:'^[ab]$'}}).length": 2,
    "fnToTable([{a:'<'},{b:null}],{emptyCell:'-',includeHeader:false})": "<table><tbody><tr><td>&lt;</td><td>-</td></tr><tr><td>-</td><td>-</td></tr></tbody></table>",
    "atob(btoa('a:b'))": "a:b",
    "typeof fn + typeof process + typeof require + typeof fetch": "undefined" * 4,
}
SERVER = {
    f"fn.fnSort({ROWS},[{{v:{{direction:'desc'}}}},'n']).map(r => r.n)": ["a", "b", "A"],
    f"fn.fnJq({ROWS},'[.[].v]|add|.*1536|fn2KB|fnRound0')": 8,
    "fn.fnJq({a:{b:1}},'[leaf_paths]')": [["a", "b"]],
    "fn.fnJq(1,'[env, $ENV]')": [{}, {}],
    "fn.fnCidr('10.0.0.77','255.255.255.192').lastAddress": "10.0.0.126",
    "fn.fnCidr('10.0.0.77','255.255.255.192').contains('10.0.0.63')": False,
    "fn.fnTime('2030-01-31').add(1,'month').format('YYYY-MM-DD')": "2030-02-28",
    "fn.fnCopy([fnc.fnSum(1,2), fnc.fnMultiply(2,3)])": [3, 6],
    "fn.fnCredentials('absent')": None,
}
_DAY = "new Date(Date.UTC(2030,3,9,4,5,6))"
IN_LOCALES = [
    "(1234567.891).toLocaleString(L)",
    "(-1234.5).toLocaleString(L,{maximumFractionDigits:0})",
    "(5).toLocaleString(L,{minimumIntegerDigits:2,minimumFractionDigits:1})",
    "(0.256).toLocaleString(L,{style:'percent'})",
    "(12345.5).toLocaleString(L,{style:'currency',currency:'EUR'})",
    f"{_DAY}.toLocaleString(L)",
    f"{_DAY}.toLocaleDateString(L)",
    f"{_DAY}.toLocaleTimeString(L,{{timeZone:'Asia/Tokyo'}})",
    f"{_DAY}.toLocaleTimeString(L,{{hour:'2-digit',minute:'2-digit'}})",
    f"{_DAY}.toLocaleDateString(L,{{year:'numeric',month:'2-digit',day:'2-digit'}})",
    f"{_DAY}.toLocaleDateString(L,{{year:'numeric',month:'long',day:'numeric'}})",
    f"{_DAY}.toLocaleDateString(L,{{weekday:'long'}})",
    f"{_DAY}.getHours()",
    "['b','a10','B','a2','é','e','_'].sort((a,b)=>a.localeCompare(b,L,{numeric:true})).join()",
]


def test_pure_functions(desk):
    assert {code: desk.result(code, is_local=True) for code in LOCAL} == LOCAL
    assert {code: desk.result(code) for code in SERVER} == SERVER


@pytest.mark.parametrize(
    "locale",
    [
        "en-US",
        "en-GB",
        "fr-FR",
        "fr-BE",
        "de-DE",
        "nl-BE",
        "es-ES",
        "it-IT",
        "pl-PL",
        "ru-RU",
        "ar-EG",
    ],
)
def test_locales_give_what_node_gives_or_an_error(desk, locale):
    script = f"const L={json.dumps(locale)}; console.log(JSON.stringify([{','.join(IN_LOCALES)}]))"
    theirs = json.loads(
        subprocess.check_output([program("node"), "-e", script], env={"TZ": "Europe/Brussels"})
    )
    fields = [
        computed(f"f{at}", f"var L; {code}", runLocal=True) for at, code in enumerate(IN_LOCALES)
    ]
    form = desk.form(*fields).answer(options={"locale": locale, "time_zone": "Europe/Brussels"})
    pairs = zip(IN_LOCALES, theirs, form.now.fields.values(), strict=True)
    # Browsers print a plain space where Node prints a narrow one before AM and PM.
    wrong = {
        code: (right, view.value)
        for code, right, view in pairs
        if view.state == "ready"
        and str(view.value) not in (str(right), str(right).replace("\u202f", " "))
    }
    assert not wrong
    assert (
        locale == "ar-EG" or sum(view.state == "ready" for view in form.now.fields.values()) >= 12
    )


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("while (true) {}", "EXPRESSION_CPU_SECONDS"),
        ("fn.fnJq(1, 'def f: f; f')", "EXPRESSION_"),
        ("var a = []; while (true) a.push('x'.repeat(1e6) + a.length)", "EXPRESSION_MAX_MB"),
        ("fn.fnJq(1, '[range(1e9)]')", "EXPRESSION_"),
        ("for (;;) fn.fnLs('.')", "EXPRESSION_MAX_CALLS"),
        ("fn.fnJq(1, 'import \"a\" as a; 1')", "jq: "),
        ("eval('1')", "not available"),
        ("fn.fnNothing()", "fn.fnNothing does not exist"),
    ],
)
def test_a_runaway_expression_costs_one_field(desk, code, cause):
    form = desk.form(computed("bad", code), computed("good", "1 + 1")).answer()
    assert (form["bad"].state, form["good"].value) == ("failed", 2)
    assert cause in form["bad"].diagnostic.cause


def test_rest_calls(desk):
    desk.credential("api", user="svc", password="pw")
    answers = {
        "/moved": (302, "", {"location": "/"}),
        "/away": (302, "", {"location": "http://127.0.0.1:1/"}),
        "/page": b"<i>a</i><i>b</i>",
    }
    with Web(lambda request: answers.get(request.path, [{"n": 2**60}, {"n": 1}])) as web:

        def sent(code, **typed):
            result = desk.result(code.replace("URL", web.url), **typed)
            return result, web.received[-1].method, web.received[-1].headers["authorization"]

        assert sent("fn.fnRestBasic('delete','URL','','api','[.[].n]','',true)") == (
            [str(2**60), 1],
            "DELETE",
            "Basic c3ZjOnB3",
        )
        assert sent("fn.fnRestJwt('get','URL/moved','','t','','n')[0]") == (
            {"n": 1},
            "GET",
            "Bearer t",
        )
        assert sent("fn.fnRestJwtSecure('put','URL',{a:1},'api','length','',false,'Token')") == (
            2,
            "PUT",
            "Token pw",
        )
        assert (web.received[-1].json(), web.received[-1].headers["content-type"]) == (
            {"a": 1},
            "application/json",
        )
        advanced = "fn.fnRestAdvanced('get','URL','',{Authorization:'Key password(api)',X:'$(t)'},'','',false,true).data.length"
        assert sent(advanced, t="username(api)") == (2, "GET", "Key pw")
        assert web.received[-1].headers["x"] == "username(api)"
        assert sent("fn.fnParseHtmlWithRegex('URL/page','<i>(.)').map(m => m.groups[0])")[0] == [
            "a",
            "b",
        ]
        assert "answered 302" in sent("fn.fnRestBasic('get','URL/away','','api')")[0]
        count = len(web.received)
        assert (
            "never picks the host"
            in sent("fn.fnRestBasic('get','http://$(t)/','','api')", t=web.host)[0]
        )
        assert "name of a credential" in sent("fn.fnRestBasic('get','URL','','$(t)')", t="api")[0]
        assert "another path" in sent("fn.fnRestBasic('get','URL/a/$(t)/b','','api')", t="..")[0]
        assert len(web.received) == count


def test_certificates_are_checked_unless_the_operator_says_otherwise(tmp_path, monkeypatch):
    files = certificate(tmp_path)
    with Web(lambda _: "fine", tls=files) as web:

        def result(**variables):
            with monkeypatch.context() as patched:
                for name, value in variables.items():
                    patched.setenv(name, value)
                with open_instance(tmp_path) as instance:
                    return Desk(instance).result(f"fn.fnRestBasic('get','{web.url}','','')")

        assert "CERTIFICATE_VERIFY_FAILED" in result()
        assert "CERTIFICATE_VERIFY_FAILED" in result(REST_IGNORE_CERTS="other.example")
        assert result(REST_IGNORE_CERTS="1") == result(REST_IGNORE_CERTS="a, 127.0.0.*") == "fine"
        assert result(REST_HOST_CAS=f"127.0.0.1={files[0]}") == "fine"
        assert "rules out" in result(REST_IGNORE_CERTS="1", REST_ALLOWED_HOSTS="*.example")


def test_file_functions_stay_in_their_folders(desk, tmp_path):
    desk.write("lists/a.yaml", "\ufeffnames: [é, no]\r\n")
    desk.write("lists/deep/b.json", '\ufeff{"a": 1}')
    desk.write("keys/k.yaml", "a: 1")
    (tmp_path / "outside.yaml").write_text("a: 1")
    (desk.data / "lists/link.yaml").symlink_to(tmp_path / "outside.yaml")
    assert desk.result(
        "fn.fnReadYamlFile('/app/dist/persistent/lists/$(t).yaml','.names')", t="a"
    ) == ["é", "no"]
    assert desk.result(f"fn.fnReadJsonFile('{desk.data}/lists/deep/b.json')") == {"a": 1}
    assert desk.result("fn.fnLs('lists',{recursive:true,regex:'e+p'})") == ["deep/", "deep/b.json"]
    assert desk.result("fn.fnLs('lists',{metadata:true})[1].type") == "directory"
    assert not {"keys/", "playforms.db"} & set(desk.result("fn.fnLs('.')"))
    for path in ("keys/k.yaml", "lists/../playforms.db", "playforms.db-wal", "logs/a"):
        assert "server's own files" in desk.result(f"fn.fnReadYamlFile('{path}')")
    for path in ("lists/link.yaml", "../outside.yaml"):
        assert "only under DATA_DIR" in desk.result(f"fn.fnReadYamlFile('{path}')")
    assert "another folder" in desk.result("fn.fnReadYamlFile('lists/deep/$(t)')", t="../a.yaml")


def test_the_operators_own_functions(desk):
    desk.write(
        "functions/custom.js",
        "function twice(x) { return 2 * x }\nexport default {half: x => x / 2}",
    )
    desk.write(
        "functions/custom.py", "from os import getcwd\ndef shout(text):\n    return text.upper()\n"
    )
    desk.write("functions/custom.jq", "def triple: . * 3;")
    assert desk.result("[fnc.twice(2), fnc.half(2), fnc.shout('a'), fn.fnJq(2,'triple')]") == [
        4,
        1,
        "A",
        6,
    ]
    assert "raised AttributeError at custom.py:3" in desk.result("fnc.shout(1)")
    assert "does not exist" in desk.result("fnc.getcwd()")


def test_ssh_gets_typed_text_as_one_word(desk, tmp_path):
    with sshd(tmp_path / "sshd", public_key(desk.instance.store)) as (user, port):
        call = f"fn.fnSsh('{user}','127.0.0.1:{port}','printf \"%s\\\\n\" $(t) \"<$(t)>\"; exit 3')"
        typed = "a'b\"; echo $HOME `id`"
        assert desk.result(call, t=typed) == [typed, f"<{typed}>", "exit(3)"]
        assert "took over 0.5 s" in desk.result(
            f"fn.fnSsh('{user}','127.0.0.1:{port}','sleep 3','',0.5)"
        )


def test_dns(desk, monkeypatch):
    records = {"A": "127.0.0.9", "MX": "10 mail.test.", "TXT": '"a" "b"'}
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))

        def serve():
            for kind, record in records.items():
                wire, peer = server.recvfrom(512)
                answer = dns.message.make_response(dns.message.from_wire(wire))
                answer.answer.append(dns.rrset.from_text("a.test.", 60, "IN", kind, record))
                server.sendto(answer.to_wire(), peer)

        threading.Thread(target=serve, daemon=True).start()
        resolver = dns.resolver.Resolver(configure=False)
        resolver.port, resolver.nameservers = server.getsockname()[1], ["127.0.0.1"]
        monkeypatch.setattr(dns.resolver, "default_resolver", resolver)
        found = [desk.result(f"fn.fnDnsResolve('a.test','{kind}')") for kind in records]
    assert found == [["127.0.0.9"], [{"exchange": "mail.test", "priority": 10}], [["a", "b"]]]


def test_a_query_string_may_be_computed_from_typed_text(desk):
    with Web(lambda request: request.query) as web:
        form = desk.form(
            text("t"),
            {
                "name": "query",
                "type": "local",
                "expression": "'$(t)' == '' ? '' : '?all=1&name=$(t)'",
            },
            computed("out", f"fn.fnRestBasic('get','{web.url}/list$(query)','','')"),
        )
        assert form.answer(t="a&all=0")["out"].value == {"all": "1", "name": "a&all=0"}
