"""Signing in and out, and the disclaimer that may stand between."""

import secrets
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Form, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool

from playforms.api.access import (
    COOKIE,
    Anyone,
    Arriving,
    Call,
    Visit,
    check_csrf,
    own_path,
    set_cookie,
)
from playforms.api.routers import page_router
from playforms.auth.sso import REFUSALS
from playforms.errors import PlayformsError
from playforms.web.posts import Posted, word
from playforms.web.render import page, recognize, redirect

router = page_router()


@router.get("/login")
def sign_in_page(visit: Anyone, next: str = "/", error: str = "", local: str = "") -> Response:
    if isinstance(recognize(visit), Call):
        return redirect(visit, own_path(next))
    for offer in visit.instance.auth.sso.offers():
        if offer.auto_login and not (error or local):
            return redirect(visit, f"{offer.path}?{urlencode({'next': own_path(next)})}")
    return _sign_in_page(visit, next, refusal=REFUSALS.get(error, ""))


@router.post("/login")
async def sign_in(visit: Anyone, form: Posted, next: str = "/") -> Response:
    await check_csrf(visit)
    return await run_in_threadpool(
        _admit, visit, word(form, "username"), word(form, "password"), next
    )


@router.post("/logout")
def sign_out(call: Arriving) -> Response:
    at_provider = call.instance.auth.sign_out(call.user, call.ip)
    return RedirectResponse(at_provider, 303) if at_provider else redirect(call, "/login?local=1")


@router.get("/disclaimer")
def disclaimer(call: Arriving, next: str = "/") -> Response:
    if not (terms := call.instance.auth.disclaimers.current()):
        return redirect(call, own_path(next))
    return page(call, "disclaimer.html", terms=terms)


@router.post("/disclaimer")
def accept(call: Arriving, accepted: Annotated[int, Form()], next: str = "/") -> Response:
    call.instance.auth.disclaimers.accept(call.user, accepted, call.ip)
    return redirect(call, own_path(next))


def _admit(visit: Visit, username: str, password: str, next: str) -> Response:
    auth = visit.instance.auth
    try:
        user = auth.sign_in(username, password, visit.ip)
    except PlayformsError as error:
        refusal = error.details if isinstance(error.details, str) else error.message
        return _sign_in_page(visit, next, refusal=refusal, username=username)
    return set_cookie(visit, redirect(visit, own_path(next)), auth.sessions.cookie(user))


def _sign_in_page(visit: Visit, next: str, **values: Any) -> Response:
    # The form's CSRF token is tied to the cookie, so there must be one before any session.
    cookie = visit.request.cookies.setdefault(COOKIE, secrets.token_urlsafe())
    offers = visit.instance.auth.sso.offers()
    shown = page(visit, "login.html", offers=offers, next=own_path(next), **values)
    return set_cookie(visit, shown, cookie)
