import re
import secrets

from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool

from playforms.api.access import COOKIE, Anyone, SignedIn, Visit, check_csrf
from playforms.errors import Unauthorized
from playforms.web.render import page, redirect

router = APIRouter()

_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


@router.get("/login")
def sign_in_page(visit: Anyone) -> Response:
    # The form's CSRF token is tied to the cookie, so there must be one before any session.
    cookie = visit.request.cookies.setdefault(COOKIE, secrets.token_urlsafe())
    return _with_cookie(visit, page(visit, "login.html"), cookie)


@router.post("/login")
async def sign_in(visit: Anyone, next: str = "/") -> Response:
    await check_csrf(visit)
    form, sessions = await visit.request.form(), visit.instance.auth.sessions
    username, password = str(form.get("username", "")), str(form.get("password", ""))
    try:
        user = await run_in_threadpool(sessions.sign_in, username, password)
    except Unauthorized as error:
        return page(visit, "login.html", refusal=error.details, username=username)
    onward = redirect(visit, next if _OWN_PATH.fullmatch(next) else "/")
    return _with_cookie(visit, onward, sessions.cookie(user))


@router.post("/logout")
def sign_out(call: SignedIn) -> Response:
    call.instance.auth.sessions.sign_out(call.user)
    return redirect(call, "/login")


def _with_cookie(visit: Visit, response: Response, value: str) -> Response:
    request = visit.request
    is_https = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
    path = visit.instance.settings.prefix or "/"
    response.set_cookie(COOKIE, value, path=path, secure=is_https, httponly=True, samesite="lax")
    return response
