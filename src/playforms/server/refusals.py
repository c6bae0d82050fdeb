"""Puts refused calls into the audit trail. Changes that work write their own entries."""

from contextlib import suppress

from fastapi import Request

from playforms.api.access import Visit
from playforms.api.routers import API
from playforms.auth.disclaimers import DisclaimerRequired
from playforms.auth.passwords import SignInRefused
from playforms.auth.throttle import RateLimit, TooMany, network
from playforms.db.database import DatabaseFault
from playforms.errors import PlayformsError
from playforms.resources import audit

_DENIED = (401, 403, 429)
_VERBS = {"GET": "read", "POST": "create", "PUT": "update", "PATCH": "update", "DELETE": "delete"}


class Refusals:
    def __init__(self) -> None:
        # Nobody may fill the database just by being refused.
        self._strangers, self._users = RateLimit(30), RateLimit(600)

    def note(self, request: Request, error: PlayformsError) -> None:
        visit, user = Visit(request.app.state.instance, request), request.scope.get("user")
        if "route" not in request.scope or not _is_refusal(request, error):
            return
        actor = user.actor(visit.ip) if user else audit.Actor(None, "anonymous", visit.ip)
        outcome = "denied" if error.status in _DENIED else "failure"
        # Of a denial, the details name a missing right; of others, they may quote what was sent.
        detail = {"status": error.status, "reason": str(error) if outcome == "denied" else None}
        with suppress(TooMany, DatabaseFault):
            (self._users if user else self._strangers).spend(actor.name or network(visit.ip))
            path, database = request.scope["path"], visit.instance.database
            audit.note(database, actor, _action(request), path, detail, outcome)


def _is_refusal(request: Request, error: PlayformsError) -> bool:
    is_api = request.scope["path"].startswith(API)
    if isinstance(error, SignInRefused):
        return False
    # A page answers these by leading to the sign-in or to the terms.
    if error.status == 401 or isinstance(error, DisclaimerRequired):
        return bool(is_api)
    is_change = "user" in request.scope and request.method not in ("GET", "HEAD")
    return error.status in _DENIED or (is_change and error.status != 503)


def _action(request: Request) -> str:
    """`credential.update`, or where the path has a verb of its own, `job.approve`."""
    pattern = request.scope["route"].path.removeprefix(API)
    words = [word for word in pattern.split("/") if word and "{" not in word] or ["home"]
    has_verb = len(words) > 1 and request.method == "POST"
    return ".".join(words if has_verb else [*words, _VERBS.get(request.method, "read")])
