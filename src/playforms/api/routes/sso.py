"""Single sign-on, at the addresses that providers have registered for AnsibleForms."""

from typing import Literal

from fastapi import Response
from fastapi.responses import RedirectResponse

from playforms.api.access import Anyone, Visit, own_path, set_cookie
from playforms.api.envelopes import Json
from playforms.api.routers import api_router
from playforms.auth.sso import ATTEMPT_SECONDS, SsoRefused

router = api_router(tags=["Sign-in"])

_COOKIE = "playforms_sso"
Spelling = Literal["oidc", "azureadoauth2", "entraid"]


@router.get("/auth/settings")
def offers(visit: Anyone) -> Json:
    auth = visit.instance.auth
    entra, oidc = (auth.sso.enabled().get(kind) for kind in ("azuread", "oidc"))
    return Json(
        {
            "azureAdEnabled": entra is not None,
            "azureGroupfilter": entra.groupfilter if entra else "",
            "azureGraphUrl": auth.settings.azure_graph_uri,
            "oidcEnabled": oidc is not None,
            "oidcIssuer": oidc.issuer if oidc else "",
            "oidcGroupfilter": oidc.groupfilter if oidc else "",
        }
    )


@router.get("/auth/{provider}", status_code=303)
def begin(visit: Anyone, provider: Spelling, next: str = "/") -> Response:
    """Sends the browser to the provider."""
    auth, prefix = visit.instance.auth, visit.instance.settings.prefix
    auth.throttle.admit(visit.ip)
    site = f"{'https' if visit.is_https else 'http'}://{visit.request.url.netloc}{prefix}"
    try:
        address, cookie = auth.sso.begin(_kind(provider), site, own_path(next), visit.ip)
    except SsoRefused as refusal:
        return _to(visit, f"/login?error={refusal.code}")
    return set_cookie(visit, RedirectResponse(address, 303), cookie, _COOKIE, ATTEMPT_SECONDS)


@router.get("/auth/{provider}/callback", status_code=303)
def finish(visit: Anyone, provider: Spelling) -> Response:
    """Where the provider sends the browser back. Sets the session cookie."""
    auth, request = visit.instance.auth, visit.request
    auth.throttle.admit(visit.ip)
    cookie = request.cookies.get(_COOKIE, "")
    try:
        user, onward = auth.sso.finish(_kind(provider), cookie, request.query_params, visit.ip)
    except SsoRefused as refusal:
        return _to(visit, f"/login?error={refusal.code}")
    response = set_cookie(visit, _to(visit, onward), auth.sessions.cookie(user))
    return set_cookie(visit, response, "", _COOKIE, 0)


def _kind(spelling: Spelling) -> str:
    return "oidc" if spelling == "oidc" else "azuread"


def _to(visit: Visit, path: str) -> Response:
    return RedirectResponse(visit.instance.settings.prefix + path, 303)
