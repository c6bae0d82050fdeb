"""Takes requests that work, and spoils one value at a time. So it gets past the first checks."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any, get_args

import httpx

from playforms.resources.kinds import KINDS
from playforms.resources.record import attributes
from playforms.web.form.messages import Command
from tests.harness.jobs import script
from tests.harness.seeds import LEAST_OF_A_RECORD
from tests.harness.server import Server

ODD = [
    None, True, 0, -1, 2**31, 2**63, 2**64, 1.5, 1e308, "", " ", "\0", "\n", "é😀", "x" * 5000,
    "-1", "²", "9" * 5000, "1e999", "(", "%s{0}", "$(x)", "../..", "//[", "a:b@c", "[[[",
    "9999-12-31T23:59:59-12:00", "0001-01-01T00:00+14:00", "0 0 31 2 *", "1: 2", [], [None], [[]],
    ["\0"], [{}], [{"a": 1}], {}, {"": None}, {"\0": "\0"}, {"filename": []}, {"year": "x"},
    "~1-00000000",
]  # fmt: skip
_ROW = [{"name": "n", "type": "number"}, {"name": "e", "type": "enum", "from": "enum"}]
_FIELDS = [
    *({"name": t, "type": t} for t in ("text", "password", "number", "checkbox", "file", "yaml")),
    *({"name": t, "type": "datetime", "dateType": t} for t in ("date", "datetime", "time", "week")),
    {"name": "month", "type": "datetime", "dateType": "month"},
    {"name": "utc", "type": "datetime", "convertToUtc": True},
    {"name": "ruled", "type": "text", "regex": {"expression": "."}, "minValue": "$(text)"},
    {"name": "radio", "type": "radio", "values": ["a", 1]},
    {"name": "enum", "type": "enum", "values": [{"a": 1, "b": 2}], "multiple": True},
    {"name": "own", "type": "local_out", "expression": "1", "editable": True, "hide": False},
    {"name": "sum", "type": "local_out", "expression": "[$(text), '$(text)', fnToTable]"},
    {"name": "table", "type": "table", "tableFields": _ROW, "default": [{"n": 1}]},
]


def spoilt(body: dict[str, Any], keys: Any = ()) -> Iterator[dict[str, Any]]:
    return (body | {key: value} for key in keys or body for value in ODD)


class Spoiler:
    def __init__(self, server: Server) -> None:
        self.server, self.statuses, self.faults = server, Counter[int](), []
        approval = {"message": "$(text) $(yaml.a)", "roles": ["admin"]}
        script(server, "every", "true", fields=_FIELDS, approval=approval)

    def send(self, method: str, path: str, body: object = None) -> httpx.Response:
        address = self.server.url + path if path[0] == "/" else path
        # After a fault the server closes the connection, which the next request must not meet.
        options = {"content": json.dumps(body or {}), "headers": {"connection": "close"}}
        answer = self.server.api.request(method, address, **options)
        self.statuses[answer.status_code] += 1
        if answer.status_code == 500:
            self.faults.append(f"{method} {path} {ascii(body)[:300]}")
        return answer

    def run(self) -> bool:
        self.forms()
        self.kept_answers()
        self.records()
        print(f"{self.statuses.total():,} spoilt requests and reads: {dict(self.statuses)}")
        print(*self.faults, sep="\n")
        return not self.faults

    def forms(self) -> None:
        step, named = "/form/step?form=every", {"formName": "every"}
        for answers in spoilt({}, [each["name"] for each in _FIELDS] + ["table/0/n", "table/0/e"]):
            self.send("POST", step, {"answers": answers})
            self.send("POST", "form/evaluate", named | {"rawFormData": answers})
            self.send("POST", "job", named | {"extravars": answers, "dryRun": True})
            if (job := self.send("POST", "job", named | {"rawFormData": answers})).is_success:
                self.send("GET", f"/jobs/{job.json()['id']}")
                self.send("GET", f"job/{job.json()['id']}")
        screen = self.send("POST", step, {"zone": "UTC"}).json()["screen"]
        details = dict.fromkeys(("name", "days", "key", "timezone", "run_at", "cron"), "")
        for command in get_args(Command):
            body = {"screen": screen, "command": command, "path": "table/0", "details": details}
            for each in spoilt(body, ["path", "kept", "zone", "locale"]):
                self.send("POST", step, each)
            for each in spoilt(details) if command in ("launch", "store", "schedule") else ():
                self.send("POST", step, body | {"details": each})

    def kept_answers(self) -> None:
        schedule = {"form": "every", "cron": "0 0 29 2 *", "timezone": "UTC", "extra_vars": ""}
        once = {"form": "every", "one_time_run": True, "run_at": "2999-01-01T00:00"}
        stored = {"form_name": "every", "form_data": {}, "description": "", "expires_at": None}
        for number, (route, page, body) in enumerate(
            [
                ("schedule", "/schedules", schedule),
                ("schedule", "/schedules", once),
                ("stored-jobs", "/stored", stored),
            ]
        ):
            body = body | {"name": f"kept {number}"}
            one = self.send("POST", route, body).headers["location"]
            for each in spoilt(body):
                if self.send("PUT", one, each).is_success:
                    self.send("GET", one)
                    self.send("GET", page)

    def records(self) -> None:
        self.server.post("credential", {"name": "base"})
        for kind in KINDS:
            route, key = kind.kind.route, kind.kind.key
            one, page = route, f"/settings/{kind.kind.section}/1"
            if key:
                name = 7 if key == "version" else "thing"
                self.server.post(route, LEAST_OF_A_RECORD.get(route, {}) | {key: name})
                row_id = self.server.get(f"{route}?{key}={name}")["id"]
                one = f"{route}/{name if route == 'repository' else row_id}"
                page = f"/settings/{kind.kind.section}/{row_id}"
            good = self.server.get(one)
            # A disclaimer in force would stop all later calls, and a repository is found by name.
            left_out = {"disclaimer": "enabled", "repository": "name"}.get(route)
            for each in spoilt(good, attributes(kind).keys() - {left_out}):
                if self.send("PUT", one, each).is_success:
                    self.send("GET", page)
                    self.send("POST", f"{page}/test", {})
            self.send("PUT", one, good)
        self.send("GET", "/admin/status")
