from playforms.api.access import Arriving, SignedIn
from playforms.api.envelopes import Body, Json, listing
from playforms.api.routers import api_router
from playforms.errors import Invalid
from playforms.resources.validation import text

router = api_router(tags=["Profile"])


@router.get("/profile")
async def profile(call: Arriving) -> Json:
    return Json(call.user.as_json())


@router.put("/profile")
def change(call: SignedIn, body: Body) -> Json:
    """`email`, or `password` with `currentPassword`. A new password ends every session."""
    email = text(body, "email") if "email" in body else None
    passwords = text(body, "password"), text(body, "currentPassword")
    call.instance.auth.profile.change(call.user, call.ip, email, *passwords)
    return Json(None)


@router.get("/profile/tokens")
def tokens(call: SignedIn) -> Json:
    return listing(call.instance.auth.api_tokens.of(call.user))


@router.post("/profile/tokens")
def create_token(call: SignedIn, body: Body) -> Json:
    """Takes `name` and `expiryDays` (a number, or `never`). Needs `allowApiTokens`."""
    auth = call.instance.auth
    days = str(body.get("expiryDays", auth.settings.api_token_max_days))[:20]
    if days != "never" and not days.isdecimal():
        raise Invalid("expiryDays must be a whole number, or 'never'")
    life = None if days == "never" else int(days)
    return Json(auth.api_tokens.create(call.user, call.ip, text(body, "name"), life))


@router.delete("/profile/tokens/{sid}")
def revoke_token(call: SignedIn, sid: str) -> Json:
    call.instance.auth.api_tokens.revoke(call.user, call.ip, sid)
    return Json({"message": "Token revoked"})
