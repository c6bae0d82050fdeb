from typing import Annotated

from fastapi import Form, Response

from playforms.api.access import Call, SignedIn, set_cookie
from playforms.api.routers import page_router
from playforms.errors import Invalid
from playforms.web.i18n import N_
from playforms.web.posts import Posted, attempt, word
from playforms.web.render import page, redirect

router = page_router("/profile")

_TOKEN_DAYS = (7, 30, 90, 365)


@router.get("")
def profile(call: SignedIn) -> Response:
    return _profile_page(call)


@router.post("/email")
def change_email(call: SignedIn, form: Posted) -> Response:
    def change() -> Response:
        call.instance.auth.profile.change(call.user, call.ip, email=word(form, "email").strip())
        return redirect(call, "/profile?done=saved")

    return attempt(call, change)


@router.post("/password")
def change_password(call: SignedIn, form: Posted) -> Response:
    auth, password = call.instance.auth, word(form, "password")

    def change() -> Response:
        if not password or password != word(form, "again"):
            raise Invalid(N_("The two new passwords differ"))
        current = word(form, "current")
        auth.profile.change(call.user, call.ip, password=password, current_password=current)
        # That ended every session of the user. This one starts again.
        user = auth.sign_in(call.user.username, password, call.ip)
        onward = redirect(call, "/profile?done=saved")
        return set_cookie(call, onward, auth.sessions.cookie(user))

    return attempt(call, change)


@router.post("/tokens")
def create_token(
    call: SignedIn, name: Annotated[str, Form()], days: Annotated[int, Form()]
) -> Response:
    made = call.instance.auth.api_tokens.create(call.user, call.ip, name, days or None)
    return _profile_page(call, made["token"])


@router.delete("/tokens/{sid}")
def revoke_token(call: SignedIn, sid: str) -> Response:
    call.instance.auth.api_tokens.revoke(call.user, call.ip, sid)
    return _profile_page(call)


def _profile_page(call: Call, new_token: str = "") -> Response:
    auth = call.instance.auth
    longest = auth.settings.api_token_max_days
    lives = [*(days for days in _TOKEN_DAYS if days < longest), longest]
    tokens = auth.api_tokens.of(call.user)
    return page(call, "profile.html", tokens=tokens, lives=lives, new_token=new_token)
