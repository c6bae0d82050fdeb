"""Who is calling. Every route and page that reads anything depends on exactly one `Rule`."""

import hmac
import re
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request, Response
from starlette.concurrency import run_in_threadpool

from playforms.auth.disclaimers import DisclaimerRequired
from playforms.auth.roles import Identity
from playforms.auth.sessions import Use
from playforms.errors import Forbidden
from playforms.instance import Instance
from playforms.resources.audit import Actor

COOKIE = "playforms_session"
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]{0,2000}")


@dataclass(frozen=True, slots=True)
class Visit:
    """A request that needs no sign-in."""

    instance: Instance
    request: Request

    @property
    def ip(self) -> str | None:
        return self.request.client and self.request.client.host

    @property
    def is_https(self) -> bool:
        return "https" in (self.request.url.scheme, self.request.headers.get("x-forwarded-proto"))


@dataclass(frozen=True, slots=True)
class Call(Visit):
    user: Identity

    @property
    def actor(self) -> Actor:
        return self.user.actor(self.ip)


@dataclass(frozen=True)
class Rule:
    """Anyone may come."""

    async def __call__(self, request: Request) -> Visit:
        return Visit(request.app.state.instance, request)


@dataclass(frozen=True)
class SignedInRule(Rule):
    """A bearer token or a session cookie, and the role option if one is named."""

    option: str = ""
    needs_disclaimer: bool = True

    async def __call__(self, request: Request) -> Call:
        instance: Instance = request.app.state.instance
        use: Use = "access"
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            token, use = request.cookies.get(COOKIE, ""), "cookie"
        sessions = instance.auth.sessions
        user = sessions.peek(token, use) or await run_in_threadpool(sessions.identify, token, use)
        request.scope["user"] = user  # for the audit entry of a refusal
        if use == "cookie" and request.method not in ("GET", "HEAD"):
            await check_csrf(Visit(instance, request))
        if user.owes_disclaimer and self.needs_disclaimer:
            raise DisclaimerRequired
        if self.option:
            user.require(self.option)
        return Call(instance, request, user)


async def check_csrf(visit: Visit) -> None:
    """A browser sends its cookie to any site's request; only our own pages know the token."""
    request, cookie = visit.request, visit.request.cookies.get(COOKIE, "")
    sent = request.headers.get("x-csrf-token") or (await request.form()).get("_csrf")
    expected = visit.instance.auth.sessions.csrf_token(cookie)
    if not cookie or not hmac.compare_digest(str(sent).encode(), expected.encode()):
        raise Forbidden("This page has expired", "Reload it and try again")


def set_cookie(
    visit: Visit, response: Response, value: str, name: str = COOKIE, seconds: int | None = None
) -> Response:
    path = visit.instance.settings.prefix or "/"
    response.set_cookie(
        name, value, seconds, path=path, secure=visit.is_https, httponly=True, samesite="lax"
    )
    return response


def own_path(wanted: str) -> str:
    """Where to go after signing in: never to another site."""
    return wanted if _OWN_PATH.fullmatch(wanted) else "/"


Anyone = Annotated[Visit, Depends(Rule())]
Arriving = Annotated[Call, Depends(SignedInRule(needs_disclaimer=False))]
SignedIn = Annotated[Call, Depends(SignedInRule())]
SettingsAdmin = Annotated[Call, Depends(SignedInRule("showSettings"))]
Auditor = Annotated[Call, Depends(SignedInRule("showAuditLog"))]
BackupOperator = Annotated[Call, Depends(SignedInRule("allowBackupOps"))]
LogReader = Annotated[Call, Depends(SignedInRule("showLogs"))]
