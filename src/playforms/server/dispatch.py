"""Finds a request's route among those of its subject. FastAPI would try them all in turn."""

from collections.abc import Iterable

from fastapi import APIRouter
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from playforms.api.routers import API


class Dispatch:
    def __init__(self, routes: Iterable[Route]) -> None:
        self._by_subject: dict[str, APIRouter] = {}
        self._nothing = APIRouter(redirect_slashes=False)
        for route in routes:
            if (subject := _subject(route.path)) not in self._by_subject:
                self._by_subject[subject] = APIRouter(redirect_slashes=False)
            self._by_subject[subject].routes.append(route)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        router = self._by_subject.get(_subject(scope["path"]), self._nothing)
        await router.app(scope, receive, send)


def _subject(path: str) -> str:
    """The first word of a path. No route may have a parameter there."""
    return path.removeprefix(API)[1:].partition("/")[0]
