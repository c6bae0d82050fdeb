"""Who is calling. Every route and page depends on exactly one `Rule`."""

import hmac
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from starlette.concurrency import run_in_threadpool

from playforms.auth.roles import Identity
from playforms.auth.sessions import Use
from playforms.errors import Forbidden
from playforms.instance import Instance
from playforms.resources.audit import Actor

COOKIE = "playforms_session"


@dataclass(frozen=True, slots=True)
class Visit:
    """A request that needs no sign-in."""

    instance: Instance
    request: Request

    @property
    def ip(self) -> str | None:
        return self.request.client and self.request.client.host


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

    async def __call__(self, request: Request) -> Call:
        instance: Instance = request.app.state.instance
        use: Use = "access"
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            token, use = request.cookies.get(COOKIE, ""), "cookie"
        sessions = instance.auth.sessions
        user = sessions.peek(token, use) or await run_in_threadpool(sessions.identify, token, use)
        if use == "cookie" and request.method not in ("GET", "HEAD"):
            await check_csrf(Visit(instance, request))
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


Anyone = Annotated[Visit, Depends(Rule())]
SignedIn = Annotated[Call, Depends(SignedInRule())]
SettingsAdmin = Annotated[Call, Depends(SignedInRule("showSettings"))]
