import base64
from typing import Annotated

from fastapi import APIRouter, Query

from playforms.api.access import Anyone, SignedIn
from playforms.api.envelopes import Body, Json
from playforms.errors import BadRequest, Unauthorized

router = APIRouter(tags=["Sign-in"])


@router.post("/auth/login")
def login(
    visit: Anyone, days: Annotated[int, Query(alias="expiryDays", ge=0, le=36500)] = 0
) -> Json:
    """Send the user name and password in a Basic header."""
    scheme, _, encoded = visit.request.headers.get("authorization", "").partition(" ")
    try:
        username, password = base64.b64decode(encoded).decode().split(":", 1)
    except ValueError:
        scheme = ""
    if scheme.lower() != "basic":
        raise Unauthorized("Authentication failed", "Send a Basic authorization header")
    sessions = visit.instance.auth.sessions
    return Json(sessions.tokens(sessions.sign_in(username, password), days))


@router.post("/token")
def refresh(visit: Anyone, body: Body) -> Json:
    """Trade `refreshtoken` for a new pair. It works once."""
    if not isinstance(token := body.get("refreshtoken"), str):
        raise BadRequest("Missing required field: refreshtoken")
    return Json(visit.instance.auth.sessions.refresh(token))


@router.post("/auth/logout")
def logout(call: SignedIn) -> Json:
    call.instance.auth.sessions.sign_out(call.user)
    return Json({"logoutUrl": ""})


@router.get("/profile")
async def profile(call: SignedIn) -> Json:
    return Json(call.user.as_json())
