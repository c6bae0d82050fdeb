"""Asks a running server for a plan. References are resolved here, where the secrets are."""

from typing import Any

from playforms.errors import PlayformsError
from playforms.integrations import http
from playforms.resources.integrity import Breach
from playforms.resources.kinds import BY_SECTION
from playforms.seed.model import Seed
from playforms.seed.plan import refuse
from playforms.seed.write import resolved


def plan(seed: Seed, url: str, token: str) -> dict[str, Any]:
    answer = http.request(
        "POST",
        f"{url.rstrip('/')}/api/v2/config-seed/plan",
        headers={"Authorization": f"Bearer {token}", "Content-Type": "application/yaml"},
        content=resolved(seed).encode(),
    )
    if answer.headers.get("content-type") != "application/json":
        raise PlayformsError(
            f"That address answered {answer.status_code}, and not as Playforms does"
        )
    body: dict[str, Any] = answer.json()
    if answer.is_success:
        return body
    # Positions are those of the file here, which the server never saw.
    found = body.get("breaches", [])
    refuse(
        seed, [Breach(BY_SECTION[b["section"]], b["name"], b["field"], b["message"]) for b in found]
    )
    raise PlayformsError(
        f"The server answered {answer.status_code} {body.get('error')}", body.get("details")
    )
