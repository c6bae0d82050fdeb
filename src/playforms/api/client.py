"""The few calls that `playforms run` makes to a server."""

import json
import os
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx

from playforms.errors import PlayformsError, Unavailable

# How long a server may be away, as during an upgrade.
_PATIENCE_SECONDS = 300
_LAUNCH_TRIES = 3


class Client:
    def __init__(self, url: str) -> None:
        if not (token := os.environ.get("PLAYFORMS_TOKEN", "").strip()):
            raise PlayformsError("Set PLAYFORMS_TOKEN to an API token, made on your profile page")
        headers = {"Authorization": f"Bearer {token}"}
        self._http = httpx.Client(
            base_url=f"{url.rstrip('/')}/api/v2", headers=headers, timeout=120
        )

    def upload(self, path: Path) -> Any:
        with path.open("rb") as file:
            return self._call("job/upload", files={"file": (path.name, file)})["filename"]

    def launch(self, body: dict[str, Any]) -> Any:
        """Trying again is safe, thanks to the key."""
        options = {"json": body, "headers": {"Idempotency-Key": secrets.token_hex(16)}}
        for _ in range(_LAUNCH_TRIES - 1):
            with suppress(Unavailable):
                return self._call("job", **options)
            time.sleep(1)
        return self._call("job", **options)

    def follow(self, job_id: int, write: Callable[[str], None]) -> str:
        """Write its output, and that of its steps, until it ends. Returns its status."""
        line, followed, heard_at = 0, set[int](), time.monotonic()
        while time.monotonic() - heard_at < _PATIENCE_SECONDS:
            with suppress(httpx.TransportError, Unavailable):
                for name, data in self._events(f"job/{job_id}/stream?from={line}"):
                    if name == "end":
                        return str(data["status"])
                    if name == "output":
                        write(data["text"])
                        line = data["next"]
                    for step in (name == "status" and data["steps"]) or ():
                        if step["job_id"] and step["job_id"] not in followed:
                            followed.add(step["job_id"])
                            self.follow(step["job_id"], write)
                    heard_at = time.monotonic()
            time.sleep(1)
        raise Unavailable(f"The server is gone; job {job_id} may still be running")

    def _events(self, path: str) -> Iterator[tuple[str, Any]]:
        with self._http.stream("GET", path) as answer:
            _require_success(answer)
            # Not `iter_lines`, which also splits at characters that JSON text may hold.
            rest = b""
            for piece in answer.iter_bytes():
                *events, rest = (rest + piece).split(b"\n\n")
                for event in events:
                    fields = dict(line.partition(b": ")[::2] for line in event.split(b"\n"))
                    yield fields.get(b"event", b"").decode(), json.loads(fields.get(b"data", b"0"))

    def _call(self, path: str, **options: Any) -> Any:
        try:
            return _require_success(self._http.post(path, **options)).json()
        except (httpx.TransportError, httpx.InvalidURL) as error:
            raise Unavailable(f"{self._http.base_url.host} cannot be reached", str(error)) from None


def _require_success(answer: httpx.Response) -> httpx.Response:
    if answer.is_success:
        return answer
    failure = Unavailable if answer.status_code in (502, 503, 504) else PlayformsError
    try:
        body = json.loads(answer.read())
        message, details = body["error"], body["details"]
    except (LookupError, TypeError, ValueError):
        raise failure(f"The server answered {answer.status_code}") from None
    if isinstance(details, dict):
        broken = details.get("validationErrors", {}).items()
        message += "".join(f"\n  {name}: {e['description']}" for name, each in broken for e in each)
    raise failure(message, details)
