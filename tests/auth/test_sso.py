import json
import subprocess
import time
from base64 import urlsafe_b64encode
from hashlib import sha256
from urllib.parse import parse_qsl, urlsplit

import httpx
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.harness.tools import ROOT, free_port, is_listening, program, wait_for
from tests.harness.web import Web

KEY, OTHER_KEY = (rsa.generate_private_key(65537, 2048) for _ in range(2))


def with_roles(server, *groups):
    roles = [
        {"name": "admin", "groups": ["local/admins"]},
        {"name": "ops", "groups": groups},
        {"name": "public", "groups": []},
    ]
    server.write("config.yaml", {"roles": roles})
    server.form("for-ops", roles=["ops"])


def test_a2_a_real_provider_with_400_groups(server, page):
    port, own_port = free_port(), free_port()
    with_roles(server, "oidc/a-group-with-a-rather-long-name-399")
    provider = {
        "name": "Company",
        "provider": "oidc",
        "enable": True,
        "issuer": f"http://127.0.0.1:{port}",
    }
    server.seed(
        {"sso": {"items": [provider | {"client_id": "forms", "client_secret": "client-marker"}]}}
    )
    server.start(PORT=str(own_port))
    command = [
        program("node"),
        ROOT / "tests/harness/oidc-provider.js",
        str(port),
        f"{server.url}/api/v2/auth/oidc/callback",
    ]
    with subprocess.Popen(command) as process:
        try:
            wait_for(lambda: is_listening(port))
            addresses = []
            page.on("request", lambda request: addresses.append(request.url))
            page.goto(f"{server.url}/form?form=for-ops")
            page.get_by_role("link", name="Company").click()
            page.fill("[name=login]", "zoé")
            page.fill("[name=password]", "any")
            page.get_by_role("button", name="Sign-in").click()
            page.get_by_role("button", name="Continue").click()
            page.get_by_role("heading", name="for-ops").wait_for()
        finally:
            process.kill()
    profile = page.request.get(f"{server.url}/api/v2/profile").json()
    assert (profile["username"], profile["roles"], len(profile["groups"])) == (
        "zoé",
        ["ops", "public"],
        400,
    )
    assert max(len(cookie["value"]) for cookie in page.context.cookies()) < 1000
    assert max(map(len, addresses)) < 1000
    assert all(urlsplit(address).hostname == "127.0.0.1" for address in addresses)
    page.errors[:] = [
        error for error in page.errors if "404" not in error
    ]  # the provider has no icon


class Entra(Web):
    """A fake of Entra ID and of Graph, which lists groups in pages."""

    def __init__(self):
        super().__init__(self._answer)
        self.asked, self.claims, self.key = {}, {}, KEY

    def _answer(self, request):
        issuer = f"{self.url}/tenant/v2.0"
        if request.path.endswith("openid-configuration"):
            endpoints = {
                f"{name}_endpoint": f"{self.url}/{name}" for name in ("authorization", "token")
            }
            return {"issuer": issuer, "jwks_uri": f"{self.url}/keys", **endpoints}
        if request.path == "/keys":
            return {"keys": [json.loads(jwt.algorithms.RSAAlgorithm.to_jwk(KEY.public_key()))]}
        if request.path == "/token":
            verifier = dict(parse_qsl(request.body.decode()))["code_verifier"]
            if (
                urlsafe_b64encode(sha256(verifier.encode()).digest()).decode().rstrip("=")
                != self.asked["code_challenge"]
            ):
                return 400, {"error": "invalid_grant"}
            claims = {
                "iss": issuer,
                "sub": "s",
                "aud": "forms",
                "exp": time.time() + 60,
                "nonce": self.asked["nonce"],
                "upn": "kim@example.org",
            }
            return {
                "id_token": jwt.encode(
                    claims | self.claims,
                    jwt.PyJWK.from_json(jwt.algorithms.RSAAlgorithm.to_jwk(self.key)),
                    "RS256",
                ),
                "access_token": "graph-token",
            }
        assert request.headers["authorization"] == "Bearer graph-token"
        page = int(request.query.get("page", 0))
        more = (
            {"@odata.nextLink": f"{self.url}/v1.0/me/transitiveMemberOf?page={page + 1}"}
            if page < 3
            else {}
        )
        return {
            "value": [{"id": f"id-{page}-{n}", "displayName": f"g-{page}-{n}"} for n in range(100)],
            **more,
        }


@pytest.fixture
def entra(server):
    with Entra() as fake:
        with_roles(server, "entraid/g-3-99")
        provider = {
            "name": "Entra",
            "provider": "entraid",
            "enable": True,
            "tenant_id": "tenant",
            "client_id": "forms",
            "client_secret": "client-marker",
        }
        server.seed({"sso": {"items": [provider]}}).start(
            AZURE_LOGIN_URI=fake.url, AZURE_GRAPH_URI=fake.url
        )
        yield fake


def sign_in(server, entra, **answer):
    browser = httpx.Client(base_url=f"{server.url}/api/v2", trust_env=False)
    entra.asked = dict(
        parse_qsl(
            urlsplit(browser.get("auth/azureadoauth2?next=//elsewhere").headers["location"]).query
        )
    )
    assert entra.asked["redirect_uri"] == f"{server.url}/api/v2/auth/azureadoauth2/callback"
    back = browser.get(
        entra.asked["redirect_uri"], params={"code": "c", "state": entra.asked["state"]} | answer
    )
    return back.headers["location"], browser.get("profile")


def test_entra_id_and_each_check_of_its_answer(server, entra):
    onward, profile = sign_in(server, entra)
    assert (onward, profile.json()["roles"], len(profile.json()["groups"])) == (
        "/",
        ["ops", "public"],
        400,
    )
    onward, profile = sign_in(server, entra, state="forged")
    assert (onward, profile.status_code) == ("/login?error=expired", 401)
    for claims, key in [
        ({"nonce": "x"}, KEY),
        ({"aud": "x"}, KEY),
        ({"iss": "x"}, KEY),
        ({"exp": 1}, KEY),
        ({}, OTHER_KEY),
    ]:
        entra.claims, entra.key = claims, key
        onward, profile = sign_in(server, entra)
        assert (onward, profile.status_code) == ("/login?error=failed", 401), claims
    assert server.get("audit?action=auth.login&outcome=failure")["total"] == 6
