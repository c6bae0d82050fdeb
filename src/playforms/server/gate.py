"""What every request passes first: the path prefix, the size limit and the safety headers."""

import time
from collections.abc import Callable

from starlette.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from playforms.api.envelopes import error
from playforms.errors import TooLarge
from playforms.settings import Settings

_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"referrer-policy", b"same-origin")]


class Gate:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings, self._prefix = app, settings, settings.prefix
        self._count: Callable[[str, str, int, float], None] | None = None
        if settings.metrics_token:
            from playforms.status.metrics import count_request

            self._count = count_request

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.perf_counter()
        path: str = scope["path"]
        if self._prefix:
            if path == "/":
                return await RedirectResponse(f"{self._prefix}/")(scope, receive, send)
            # A proxy may or may not have taken the prefix off.
            if f"{path}/".startswith(f"{self._prefix}/"):
                path = path.removeprefix(self._prefix)
        scope["path"] = path = path.rstrip("/") or "/"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
                if self._count:
                    # Patterns and known methods alone, so that no caller can invent labels.
                    route = getattr(scope.get("route"), "path", "")
                    method = scope["method"] if route else ""
                    self._count(route, method, message["status"], time.perf_counter() - began)
            await send(message)

        if scope["method"] != "GET":
            name = "upload_max_mb" if path.endswith("/upload") else "request_max_mb"
            limit = getattr(self._settings, name) * 2**20
            refusal = TooLarge(f"The request is larger than {name.upper()} allows")
            if int(dict(scope["headers"]).get(b"content-length", 0)) > limit:
                return await error(refusal)(scope, receive, send)
            receive = _limited(receive, limit, refusal)
        return await self._app(scope, receive, send_with_headers)


def _limited(receive: Receive, limit: int, refusal: TooLarge) -> Receive:
    async def counting() -> Message:
        nonlocal limit
        message = await receive()
        limit -= len(message.get("body", b""))
        if limit < 0:
            raise refusal
        return message

    return counting
