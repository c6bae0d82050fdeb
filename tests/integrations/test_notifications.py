import csv
import json
import socket
import ssl

from tests.harness.jobs import script
from tests.harness.mail import mailbox
from tests.harness.seeds import credentials
from tests.harness.tools import free_port, wait_for
from tests.harness.web import Web, certificate

WHO = {"name": "who", "type": "text"}


def test_mail_for_approvals_events_and_statuses(server):
    files, context = certificate(server.folder), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*files)
    approval = {
        "title": "Greet $(who)?",
        "message": "<b>$(who)</b>",
        "roles": ["admin"],
        "notifications": ["lead@example.org"],
    }
    notifications = {
        "recipients": ["team@example.org"],
        "onStatus": ["failed"],
        "onEvent": ["approve"],
    }
    script(
        server,
        "greet",
        "echo '<i>said</i>'; exit 1",
        fields=[WHO],
        approval=approval,
        notifications=notifications,
    )
    with mailbox(context) as box:
        login = {
            "name": "smtp",
            "credential_type": "smtp",
            "host": "127.0.0.1",
            "port": box.port,
            "user": "u",
            "password": "mail-marker",
            "ca_bundle": files[0].read_text(),
        }
        channel = {
            "name": "mail",
            "type": "mail",
            "is_active": True,
            "credential": "smtp",
            "from_address": "forms@example.org",
        }
        server.seed(
            credentials(login)
            | {
                "notifications": {"items": [channel]},
                "settings": {"url": "https://forms.example.org"},
            }
        )
        job_id = server.start().launch("greet", who="<Zoé>\r\nBcc: x@example.org")
        wait_for(lambda: box.mails)
        server.post(f"job/{job_id}/approve")
        wait_for(lambda: len(box.mails) == 3)
    asked, *others = box.mails
    assert (asked["to"], asked["bcc"], asked["subject"].startswith("Greet <Zoé>")) == (
        "lead@example.org",
        None,
        True,
    )
    assert "<b>&lt;Zoé&gt;" in asked.get_body(["html"]).get_content()
    mails = {
        mail["subject"].rpartition(" - ")[2]: mail.get_body(["html"]).get_content()
        for mail in others
    }
    assert set(mails) == {"Approved", "failed"}
    assert "&lt;i&gt;said" in mails["failed"]
    assert f"https://forms.example.org/jobs/{job_id}" in mails["failed"]


def test_channels_are_retried_through_a_restart_and_never_hold_a_job(server):
    is_down = True
    with Web(
        lambda request: (503, "") if is_down and request.path == "/hook" else {"ok": True}
    ) as web:
        channels = [
            {"name": "slack", "type": "slack", "webhook_url": f"{web.url}/slack-marker"},
            {"name": "teams", "type": "teams", "webhook_url": f"{web.url}/teams"},
            {
                "name": "telegram",
                "type": "telegram",
                "api_url": web.url,
                "chat_id": 7,
                "token_credential": "bot",
            },
            {
                "name": "hook",
                "type": "webhook",
                "url": f"{web.url}/hook",
                "headers": "X-Key: header-marker",
            },
        ]
        script(
            server,
            "<!channel>",
            "true",
            notifications={"channels": [*(each["name"] for each in channels), "absent"]},
        )
        server.seed(
            credentials({"name": "bot", "password": "bot-marker"})
            | {"notifications": {"items": channels}}
        )
        assert server.start().finish(server.launch("<!channel>"))["status"] == "success"
        wait_for(
            lambda: (
                len(web.received) >= 4
                and str(server.check("notifications")["detail"]).count("'target'") == 2
            )
        )
        assert "marker" not in str(server.get("health")) + server.log
        server.kill()
        is_down = False
        server.start()
        wait_for(lambda: "503" not in str(server.check("notifications")["detail"]))
    sent = {request.path: request for request in web.received}
    assert [request.path for request in web.received].count("/teams") == 1
    assert "&lt;!channel&gt;" in sent["/slack-marker"].body.decode()
    assert "AdaptiveCard" in sent["/teams"].body.decode()
    assert str(sent["/botbot-marker/sendMessage"].json()["chat_id"]) == "7"
    assert (sent["/hook"].headers["x-key"], sent["/hook"].json()["status"]) == (
        "header-marker",
        "success",
    )
    assert server.check("notifications")["status"] != "ok"


def test_the_audit_trail_its_csv_syslog_and_the_json_log(server):
    with socket.socket(type=socket.SOCK_DGRAM) as syslog:
        syslog.bind(("127.0.0.1", port := free_port()))
        syslog.settimeout(30)
        script(server, "=cmd()", "true", approval={"message": "?", "roles": ["admin"]})
        server.seed(
            {
                "syslog": {
                    "items": [{"name": "siem", "host": "127.0.0.1", "port": port, "type": "5424"}]
                }
            }
        )
        kim = server.start(LOG_FORMAT="json").add_user("kim")
        server.post("credential", {"name": "db", "password": "db-marker"})
        kim.get("credential")
        server.anonymous.post("auth/login", auth=("kim", "typo-marker"))
        server.post(f"job/{kim.post('job', json={'formName': '=cmd()'}).json()['id']}/approve")
        heard = ""
        while "job.approve" not in heard:
            heard += syslog.recv(65536).decode()
    entries = {(e["actor"], e["action"], e["outcome"]) for e in server.get("audit")["records"]}
    assert entries >= {
        ("admin", "auth.login", "success"),
        ("admin", "credential.create", "success"),
        ("kim", "credential.read", "denied"),
        ("kim", "auth.login", "failure"),
        ("kim", "job.launch", "success"),
        ("admin", "job.approve", "success"),
    }
    assert any("seed" in action for _, action, _ in entries)
    text = server.api.get("audit/download?actor=kim&action=job.launch").content.decode("utf-8-sig")
    assert [row["target"] for row in csv.DictReader(text.splitlines())] == ["'=cmd()"]
    assert "is listening" in heard
    assert "marker" not in heard + str(server.get("audit"))
    assert {json.loads(line)["logger"].partition(".")[0] for line in server.log.splitlines()} == {
        "playforms"
    }
