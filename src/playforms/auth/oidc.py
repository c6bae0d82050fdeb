"""The OpenID Connect code flow with PKCE, as a client."""

import base64
import hmac
import secrets
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any
from urllib.parse import quote_plus, urlencode

from playforms.errors import Unauthorized, Unavailable
from playforms.integrations import http

Claims = dict[str, Any]

DISCOVERY = "/.well-known/openid-configuration"
_ALGORITHMS = [f"{family}{bits}" for family in ("RS", "PS", "ES") for bits in (256, 384, 512)]
_ALGORITHMS += ["EdDSA"]
_ENDPOINTS = ("issuer", "authorization_endpoint", "token_endpoint", "jwks_uri")
_TIMEOUT_SECONDS, _CLOCK_SKEW_SECONDS = 15, 60


def _random() -> str:
    return secrets.token_urlsafe(32)


@dataclass(frozen=True)
class Attempt:
    """What ties the provider's answer to the browser that asked for it."""

    redirect_uri: str
    state: str = field(default_factory=_random)
    nonce: str = field(default_factory=_random)
    verifier: str = field(default_factory=_random, repr=False)


@dataclass(frozen=True)
class Grant:
    claims: Claims
    access_token: str = field(repr=False)


class Client:
    def __init__(self, issuer: str, client_id: str, secret: str, tls: http.Tls) -> None:
        self._id, self._secret, self._tls = client_id, secret, tls
        self.provider = self.get(issuer + DISCOVERY, "its configuration")
        if missing := [key for key in _ENDPOINTS if not isinstance(self.provider.get(key), str)]:
            raise Unavailable(f"The provider's configuration has no {', '.join(missing)}")

    def authorization_url(self, attempt: Attempt, scope: str) -> str:
        challenge = base64.urlsafe_b64encode(sha256(attempt.verifier.encode()).digest())
        return _with_query(
            self.provider["authorization_endpoint"],
            response_type="code",
            client_id=self._id,
            redirect_uri=attempt.redirect_uri,
            scope=scope,
            state=attempt.state,
            nonce=attempt.nonce,
            code_challenge=challenge.decode().rstrip("="),
            code_challenge_method="S256",
        )

    def logout_url(self) -> str:
        # Without the ID token as a hint: with many groups, it outgrows any address.
        endpoint = str(self.provider.get("end_session_endpoint"))
        return _with_query(endpoint, client_id=self._id) if endpoint.startswith("http") else ""

    def redeem(self, attempt: Attempt, code: str) -> Grant:
        form = {"grant_type": "authorization_code", "code": code, "client_id": self._id}
        form |= {"redirect_uri": attempt.redirect_uri, "code_verifier": attempt.verifier}
        methods = self.provider.get("token_endpoint_auth_methods_supported")
        basic = None
        if self._secret and (not methods or "client_secret_basic" in methods):
            basic = (quote_plus(self._id), quote_plus(self._secret))
        elif self._secret:
            form["client_secret"] = self._secret
        tokens = self._ask("POST", self.provider["token_endpoint"], "tokens", data=form, auth=basic)
        claims = self._verified(str(tokens.get("id_token")))
        if not hmac.compare_digest(str(claims["nonce"]).encode(), attempt.nonce.encode()):
            raise _refusal("it answers another sign-in (nonce)")
        return Grant(claims, str(tokens.get("access_token")))

    def user_info(self, grant: Grant) -> Claims:
        if not (endpoint := self.provider.get("userinfo_endpoint")):
            return {}
        claims = self.get(endpoint, "the user's claims", grant)
        if claims.get("sub") != grant.claims["sub"]:
            raise _refusal("the user's claims are another user's")
        return claims

    def get(self, url: str, subject: str, grant: Grant | None = None) -> Claims:
        headers = {"Authorization": f"Bearer {grant.access_token}"} if grant else {}
        return self._ask("GET", url, subject, headers=headers)

    def _verified(self, id_token: str) -> Claims:
        import jwt

        published = self.get(self.provider["jwks_uri"], "its keys")
        try:
            header = jwt.get_unverified_header(id_token)
            keys = [
                key
                for key in jwt.PyJWKSet.from_dict(published).keys
                if key.public_key_use != "enc" and header.get("kid") in (None, key.key_id)
            ]
            if not keys:
                raise _refusal("its key is not one of the provider's")
            claims = jwt.decode(
                id_token,
                keys[0].key,
                _ALGORITHMS,
                {"require": ["iss", "sub", "aud", "exp", "nonce"]},
                audience=self._id,
                leeway=_CLOCK_SKEW_SECONDS,
            )
        except (jwt.PyJWTError, TypeError, ValueError) as error:
            raise _refusal(str(error)) from None
        # Entra ID's endpoint for all tenants publishes its issuer as a pattern.
        if claims["iss"] != self.provider["issuer"].replace("{tenantid}", str(claims.get("tid"))):
            raise _refusal("it is from another issuer")
        if claims.get("azp", self._id) != self._id:
            raise _refusal("it is for another client")
        return claims

    def _ask(self, method: str, url: str, subject: str, **options: Any) -> Claims:
        answer = http.request(method, url, tls=self._tls, timeout=_TIMEOUT_SECONDS, **options)
        try:
            body = dict(answer.json())
        except (ValueError, TypeError):
            body = {}
        if not answer.is_success or not body:
            # The code alone: a description may repeat what was sent.
            code = body["error"][:60] if isinstance(body.get("error"), str) else None
            raise Unavailable(
                f"Asked for {subject}, the provider answered {answer.status_code}", code
            )
        return body


def _refusal(reason: str) -> Unauthorized:
    return Unauthorized("The ID token is refused", reason)


def _with_query(url: str, **query: str) -> str:
    return f"{url}{'&' if '?' in url else '?'}{urlencode(query)}"
