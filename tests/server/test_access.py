"""Every route and page, as nobody, as a plain user and as an admin."""

import re

import httpx
from fastapi.routing import iter_route_contexts

from playforms.api.access import Rule, SignedInRule
from playforms.server.app import create_api
from tests.harness.jobs import script

OPEN_TO_ANYONE = {
    "GET /api/v2/app/config", "GET /api/v2/auth/logout", "GET /api/v2/auth/settings", "GET /api/v2/auth/{provider}",
    "GET /api/v2/auth/{provider}/callback", "GET /api/v2/docs", "GET /api/v2/live", "GET /api/v2/metrics",
    "GET /api/v2/ready", "GET /api/v2/version", "GET /api/v2/config-seed/schema", "GET /api/v2/schema",
    "POST /api/v2/auth/login", "POST /api/v2/token",
    "GET /images/{name}", "GET /login", "GET /static/{name}", "POST /login",
}  # fmt: skip
# What a user without any role may reach; all else needs an option that only admins have.
FOR_USERS = r"/($|home|form|jobs|profile|schedule|stored|logout|disclaimer$)|/api/v2/(job|form|events|profile|schedule|stored-jobs|auth|config/form|disclaimer/(current|accept))"
VALUES = {
    "provider": "oidc",
    "section": "credentials",
    "action": "approve",
    "folder": "20200101000000",
}


def routes():
    for route in iter_route_contexts(create_api(None).routes):
        if not route.path.endswith("openapi.json"):
            rules = [
                each.call for each in route.dependant.dependencies if isinstance(each.call, Rule)
            ]
            rules += [Rule()] if route.path in ("/api/v2/version", "/api/v2/live") else []
            assert len(rules) == 1, f"{route.path} must declare one rule"
            yield from ((method, route.path, rules[0]) for method in route.methods)


def test_every_route_has_a_rule_and_keeps_it(server):
    script(server, "any", "true")
    kim = server.start(AUTH_RATE_LIMIT="0").add_user("kim")
    declared = list(routes())
    assert {
        f"{method} {path}" for method, path, rule in declared if not isinstance(rule, SignedInRule)
    } == OPEN_TO_ANYONE
    documented = {
        (m.upper(), p)
        for p, methods in server.get("openapi.json")["paths"].items()
        for m in methods
    }
    assert documented <= {(method, path.replace(":int", "")) for method, path, _ in declared}
    # Those that sign out come last.
    for method, path, rule in sorted(declared, key=lambda route: "logout" in route[1]):
        address = server.url + re.sub(
            r"\{(\w+)[^}]*\}", lambda found: VALUES.get(found[1], "999"), path
        )

        def status(headers, method=method, address=address):
            with httpx.stream(method, address, headers=headers, trust_env=False) as answer:
                is_sent_to_sign_in = answer.headers.get("location", "").startswith("/login")
                return 401 if is_sent_to_sign_in and "logout" not in address else answer.status_code

        nobody, user, admin = map(status, ({}, kim.headers, server.api.headers))
        seen = f"{method} {path}: {nobody} {user} {admin}"
        assert 500 not in (nobody, user, admin) or "check" in path, seen
        if isinstance(rule, SignedInRule) and "logout" not in path:
            assert nobody == 401, seen
            assert admin not in (401, 403), seen
            assert user == 403 or re.match(FOR_USERS, path), seen
    assert "Traceback" not in server.log
