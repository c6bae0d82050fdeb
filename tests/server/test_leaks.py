"""A marker in every secret field, every feature run, and no marker anywhere afterwards."""

import zipfile
from contextlib import suppress

import psutil
from fastapi.routing import iter_route_contexts

from playforms.resources.kinds import KINDS
from playforms.resources.record import attributes
from playforms.server.app import create_api
from tests.harness.awx import FakeAwx
from tests.harness.git import GitRepository
from tests.harness.jobs import Gate
from tests.harness.mail import mailbox
from tests.harness.seeds import private_key
from tests.harness.tools import free_port, wait_for
from tests.harness.web import Web


def seed(web, awx, git, box, key):
    closed = f"http://127.0.0.1:{free_port()}"
    login = {
        "name": "login",
        "user": "u",
        "password": "login-marker",
        "host": "127.0.0.1",
        "port": free_port(),
    }
    sections = {
        "credentials": [
            login,
            {
                "name": "key",
                "credential_type": "ssh",
                "client_key": key,
                "key_passphrase": "phrase-marker",
            },
        ],
        "secret_stores": [
            {
                "name": "store",
                "type": "vault",
                "url": closed,
                "token": "store-marker",
                "client_key": key,
            }
        ],
        "runners": [awx.runner | {"username": "u", "password": "runner-marker"}],
        "sso": [
            {
                "name": "sso",
                "provider": "oidc",
                "enable": True,
                "issuer": closed,
                "client_id": "c",
                "client_secret": "sso-marker",
            }
        ],
        "repositories": [{"name": "site", "uri": git.uri, "user": "u", "password": "git-marker"}],
        "notifications": [
            {
                "name": "hook",
                "type": "slack",
                "webhook_url": f"{web.url}/hook-marker",
                "headers": "A: header-marker",
            }
        ],
        "users": [{"username": "kim", "password": "user-marker"}],
    }
    return {name: {"items": items} for name, items in sections.items()} | {
        "ldap": {
            "enable": True,
            "server": "127.0.0.1",
            "port": free_port(),
            "bind_user_dn": "cn=a",
            "bind_user_pw": "ldap-marker",
        },
        "settings": {
            "mail_server": "127.0.0.1",
            "mail_port": box.port,
            "mail_from": "f@example.org",
            "mail_password": "smtp-marker",
        },
        "ssh": {"private_key": key},
    }


def test_no_secret_gets_out(server):
    key, gate, seen = private_key(), Gate(server.folder), {}
    git = GitRepository(server.folder / "origin", {"a": "1"}).serve_http("u", "git-marker")
    (temporary := server.folder / "tmp").mkdir()
    with (
        Web(lambda request: (500, str(request.headers) + request.target)) as web,
        FakeAwx() as awx,
        mailbox() as box,
    ):
        declared = seed(web, awx, git, box, key)
        for kind in KINDS:
            records = declared.get(kind.kind.section, {})
            planted = {name for record in records.get("items", [records]) for name in record}
            assert {
                name for name, field in attributes(kind).items() if field.is_secret
            } <= planted, kind
        fields = [
            {"name": "pin", "type": "password"},
            {
                "name": "copy",
                "type": "expression",
                "expression": "fn.fnCredentials('login').password + '$(pin)'",
            },
            {
                "name": "rest",
                "type": "expression",
                "expression": f"fn.fnRestJwt('get','{web.url}/$(pin)','','$(pin)')",
            },
            {"name": "rows", "type": "expression", "query": "select '$(pin)'", "dbConfig": "login"},
        ]
        keys = {
            "fields": fields,
            "credentials": {"db": "login"},
            "notifications": {"recipients": ["a@example.org"], "channels": ["hook"]},
        }
        tasks = [
            {"shell": gate.script},
            {"debug": {"msg": "{{ [db, pin, copy, ansible_password] }}"}},
            {"fail": {"msg": "{{ pin }}"}},
        ]
        approval = {
            "title": "$(pin)",
            "message": "$(copy)",
            "roles": ["admin"],
            "notifications": ["a@example.org"],
        }
        server.form(
            "local",
            *tasks,
            ansibleCredentials="login",
            vaultCredentials="login",
            keepExtravars=True,
            verbose=True,
            approval=approval,
            **keys,
        )
        server.form("remote", type="awx", template="Deploy", **keys)
        secrets = {
            "ADMIN_PASSWORD": "admin-marker",
            "ENCRYPTION_SECRET": "key-marker",
            "METRICS_TOKEN": "metrics-marker",
            "ACCESS_TOKEN_SECRET": "signing-marker" * 3,
        }
        server.seed(declared).start(**secrets, TMPDIR=str(temporary), LOG_LEVEL="debug")
        server.api = server.sign_in("admin", "admin-marker")
        body = {"rawFormData": {"pin": "typed-marker"}}
        seen["evaluated"] = server.post("form/evaluate", body | {"formName": "local"})
        seen["page"] = (
            server.api.post(
                f"{server.url}/form/step?form=local",
                json={"answers": body["rawFormData"], "command": "preview"},
            )
            .raise_for_status()
            .text
        )
        local, remote = (server.launch(form, pin="typed-marker") for form in ("local", "remote"))
        server.post(f"job/{local}/approve")
        gate.wait()
        for process in psutil.Process(server.process.pid).children(recursive=True):
            with suppress(psutil.Error):
                seen[process.pid] = [process.cmdline(), process.environ()]
        gate.open()
        wait_for(lambda: awx.jobs)
        awx.emit(awx.jobs[0]["sent"]["extra_vars"])
        awx.end("failed", artifacts={"echo": "typed-marker"})
        assert "********" in server.finish(local)["output"]
        assert "********" in server.finish(remote)["output"]
        server.post("schedule", body | {"name": "s", "form": "local", "cron": "0 0 1 1 *"})
        server.post(
            "stored-jobs", {"name": "s", "form_name": "local", "form_data": body["rawFormData"]}
        )
        server.anonymous.post("auth/login", auth=("someone", "guess-marker"))
        backup = server.post("backup", {})["backupFile"]
        sections = [kind.kind.section for kind in KINDS]
        for route in iter_route_contexts(create_api(None).routes):
            is_check = route.path.endswith(("check", "/test"))
            if ("GET" in route.methods or is_check) and not route.path.endswith(
                ("v2/events", "logout")
            ):
                for number, section in (
                    (n, s)
                    for n in "12"
                    for s in (sections if "/settings/{" in route.path else ["site"])
                ):
                    path = route.path.replace(":int", "").format(
                        id=number,
                        job_id=number,
                        schedule_id=1,
                        section=section,
                        name=section,
                        folder="x",
                        provider="oidc",
                    )
                    answer = server.api.request(
                        "POST" if is_check else "GET",
                        server.url + path,
                        params={"name": "local", "form": "local"} if "form" in path else {},
                    )
                    seen[path] = [answer.text, answer.headers]
        seen["metrics"] = server.anonymous.get(
            "metrics", headers={"Authorization": "Bearer metrics-marker"}
        ).text
        seen["tools"] = [server.run("seed", command).stdout for command in ("export", "plan")]
        wait_for(lambda: len(box.mails) >= 3)
        seen["mail"] = [
            part.get_content()
            for mail in box.mails
            for part in mail.walk()
            if not part.is_multipart()
        ]
        seen["subjects"] = [mail["subject"] for mail in box.mails]
        seen["sent"] = [request.body for request in web.received]
    server.stop()
    git.shutdown()
    seen["stderr"] = server.stderr
    seen |= {
        file: file.read_bytes()
        for top in (server.data, temporary, server.folder / ".ansible")
        for file in top.rglob("*")
        if file.is_file()
    }
    with zipfile.ZipFile(backup) as archive:
        seen |= {name: archive.read(name) for name in archive.namelist()}
    assert len(seen) > 200
    assert [
        place
        for place, found in seen.items()
        if "-marker" in str(found) or key.splitlines()[2] in str(found)
    ] == []
