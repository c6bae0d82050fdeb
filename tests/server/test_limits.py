"""Input past a default limit is refused by name, by a process capped in memory and CPU time."""

import pytest

from tests.harness.forms import computed, local
from tests.harness.server import PLAYFORMS, write_file
from tests.harness.tools import program
from tests.harness.web import Web

MB = 2**20
LAUGHS = "a0: &a0 [ha, ha]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
YAML = {
    "large": ("# " + "x" * 11 * MB, "YAML_MAX_MB"),
    "aliases": (LAUGHS, "YAML_MAX_MB"),
    "deep": ("[" * MB, "YAML_MAX_DEPTH"),
}


def capped(server, megabytes):
    server.command = [program("prlimit"), f"--data={megabytes * MB}", "--cpu=20", PLAYFORMS]
    return server


@pytest.mark.parametrize("case", YAML)
def test_yaml_files(server, case):
    text, setting = YAML[case]
    file = write_file(server.data / "forms/big.yaml", text)
    for command in (("seed", "check", file), ("forms", "check", server.data)):
        done = capped(server, 400).run(*command)
        assert (done.returncode, setting in done.stdout) == (1, True), done.stderr


def test_requests_uploads_expressions_and_outside_calls(server):
    def megabytes(count, first=b""):
        yield first
        yield from (b"0" * MB for _ in range(count))

    with Web(lambda _: b"0" * 51 * MB) as web:
        fields = {
            "EXPRESSION_CPU_SECONDS": local("spins", "/(a+)+$/.test('a'.repeat(60) + '!')"),
            "EXPRESSION_MAX_MB": local("grows", "new Array(1e8).fill(1).length"),
            "REST_MAX_MB": computed("reads", f"fn.fnRestBasic('get', '{web.url}/huge')"),
        }
        for setting, field in fields.items():
            server.form(setting, fields=[field])
        capped(server, 1000).start()
        for setting in fields:
            assert setting in str(server.post("form/evaluate", {"formName": setting}))

    answer = server.api.post("job", content=megabytes(11))
    assert (answer.status_code, "REQUEST_MAX_MB" in answer.text) == (413, True)
    for route in ("job", "credential", "form/evaluate", "auth/login"):
        assert 400 <= server.api.post(route, content=b"[" * MB).status_code < 500

    part = b'--b\r\nContent-Disposition: form-data; name="file"; filename="big"\r\n\r\n'
    headers = {"content-type": "multipart/form-data; boundary=b"}
    answer = server.api.post("job/upload", content=megabytes(257, part), headers=headers)
    assert (answer.status_code, "UPLOAD_MAX_MB" in answer.text) == (413, True)
    assert "Traceback" not in server.stderr
