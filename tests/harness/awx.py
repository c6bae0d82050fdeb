"""A fake of AWX's API, written from its documentation and source. It runs no playbook."""

from urllib.parse import urlencode

from tests.harness.web import Web

_PAGE_SIZE = 2
_NAMES = {
    "job_templates": ["Deploy", "Fixed"],
    "workflow_job_templates": ["Release"],
    "inventories": ["Lab"],
    "credentials": ["Own", "Extra"],
    "execution_environments": ["Minimal"],
    "instance_groups": ["Edge"],
}


class FakeAwx(Web):
    def __init__(self, prefix="/api/v2"):
        super().__init__(self._answer)
        self.prefix, self.is_down, self.jobs = prefix, False, []

    @property
    def runner(self):
        return {
            "name": "tower",
            "type": "awx",
            "uri": self.url,
            "token": "awx-token-marker",
            "is_default": True,
        }

    def emit(self, stdout, counter=None, **event):
        events = self.jobs[-1]["events"]
        events.append(
            {"counter": counter or len(events) + 1, "stdout": stdout, "event": "verbose", **event}
        )

    def end(self, status, **more):
        self.jobs[-1] |= {
            "status": status,
            "finished": "2030-01-01T00:00:00Z",
            "event_processing_finished": True,
            **more,
        }

    def _answer(self, request):
        if self.is_down:
            return 503, b"<html>Service Unavailable"
        if not request.path.startswith(f"{self.prefix}/"):
            return 404, b"<html>Not Found"
        if request.headers["authorization"] != "Bearer awx-token-marker":
            return 401, {"detail": "Authentication credentials were not provided."}
        kind, number, action = [
            *request.path.removeprefix(self.prefix).strip("/").split("/"),
            "",
            "",
        ][:3]
        if kind in _NAMES and not number:
            # Similar names first, so that the right one is on a later page.
            name = request.query.get("name", "")
            found = [self._item(kind, 0, f"{name} {n}") for n in range(3)]
            found += [
                self._item(kind, at, each)
                for at, each in enumerate(_NAMES[kind], 1)
                if each == name
            ]
            return self._page(request, found)
        if action == "credentials":
            return self._page(request, [self._item("credentials", 1, "Own")])
        if action == "launch":
            return 201, self._launch(kind.removesuffix("_templates"), request.json())
        job = self.jobs[int(number) - 1]
        if action == "cancel":
            job["cancelled_at"] = request.path
            self.end("canceled")
            return 202, b""
        if action == "job_events":
            later = (e for e in job["events"] if e["counter"] > int(request.query["counter__gt"]))
            return self._page(request, sorted(later, key=lambda event: event["counter"]))
        if action == "workflow_nodes":
            return self._page(
                request, [{"summary_fields": {"job": {"name": "Deploy", "status": job["status"]}}}]
            )
        return job

    def _item(self, kind, number, name):
        links = {
            each: f"{self.prefix}/{kind}/{number}/{each}/" for each in ("launch", "credentials")
        }
        prompts = dict.fromkeys(("ask_limit_on_launch", "ask_job_type_on_launch"), name != "Fixed")
        return {"id": number, "name": name, "type": kind[:-1], "related": links, **prompts}

    def _launch(self, kind, body):
        number = len(self.jobs) + 1
        url = f"{self.prefix}/{kind}s/{number}/"
        parts = ("job_events", "stdout") if kind == "job" else ("workflow_nodes",)
        job = {
            "id": number,
            kind: number,
            "url": url,
            "status": "running",
            "finished": None,
            "ignored_fields": {},
        }
        self.jobs.append(
            job | {"related": {each: f"{url}{each}/" for each in parts}, "sent": body, "events": []}
        )
        return self.jobs[-1]

    def _page(self, request, items):
        page = int(request.query.get("page", 1))
        following = f"{request.path}?{urlencode(request.query | {'page': page + 1})}"
        results = items[(page - 1) * _PAGE_SIZE :][:_PAGE_SIZE]
        return {
            "count": len(items),
            "results": results,
            "next": following if items[page * _PAGE_SIZE :] else None,
        }
