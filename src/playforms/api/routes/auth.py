import base64
from contextlib import suppress
from typing import Annotated

from fastapi import Query

from playforms.api.access import Anyone, Arriving
from playforms.api.envelopes import Body, Json
from playforms.api.routers import api_router
from playforms.errors import BadRequest, Invalid, Unauthorized

router = api_router(tags=["Sign-in"])


@router.post("/auth/login")
def login(
    visit: Anyone, days: Annotated[int, Query(alias="expiryDays", ge=0, le=36500)] = 0
) -> Json:
    """Send the user name and password in a Basic header."""
    auth, login = visit.instance.auth, _basic(visit.request.headers.get("authorization", ""))
    return Json(auth.sessions.tokens(auth.sign_in(*login, visit.ip), days))


@router.post("/token")
def refresh(visit: Anyone, body: Body) -> Json:
    """Trade `refreshtoken` for a new pair. It works once."""
    visit.instance.auth.throttle.admit(visit.ip)
    if not isinstance(token := body.get("refreshtoken"), str):
        raise BadRequest("Missing required field: refreshtoken")
    return Json(visit.instance.auth.sessions.refresh(token))


@router.post("/auth/logout")
def logout(call: Arriving) -> Json:
    """End the session, or revoke the API token, that the call comes with."""
    return Json({"logoutUrl": call.instance.auth.sign_out(call.user, call.ip)})


@router.get("/auth/logout")
def logout_by_get(visit: Anyone) -> Json:
    """As the POST, for a bearer token. A cookie is left alone: any site can link here."""
    auth, token = visit.instance.auth, visit.request.headers.get("authorization", "")
    with suppress(Unauthorized):
        user = auth.sessions.identify(token.partition(" ")[2], "access")
        return Json({"logoutUrl": auth.sign_out(user, visit.ip)})
    return Json({"logoutUrl": ""})


@router.get("/disclaimer/current")
def disclaimer(call: Arriving) -> Json:
    """The terms in force and whether the caller has accepted them, or null."""
    terms = call.instance.auth.disclaimers.current()
    return Json(terms and vars(terms) | {"accepted": not call.user.owes_disclaimer})


@router.post("/disclaimer/accept")
def accept_disclaimer(call: Arriving, body: Body) -> Json:
    """Send the `version` that was read."""
    if not (version := str(body.get("version"))[:20]).isdecimal():
        raise Invalid("version must be a whole number")
    call.instance.auth.disclaimers.accept(call.user, int(version), call.ip)
    return Json({"message": "Disclaimer accepted"})


def _basic(header: str) -> tuple[str, str]:
    scheme, _, encoded = header.partition(" ")
    with suppress(ValueError):
        pair = base64.b64decode(encoded)
        try:
            username, password = pair.decode().split(":", 1)
        except UnicodeDecodeError:  # Python's `requests`, among others, sends Latin-1
            username, password = pair.decode("latin-1").split(":", 1)
        if scheme.lower() == "basic":
            return username, password
    raise Unauthorized("Authentication failed", "Send a Basic authorization header")
