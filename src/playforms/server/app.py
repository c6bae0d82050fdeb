"""Puts the API and the pages together."""

import importlib
import pkgutil
from collections.abc import Iterator
from functools import partial
from types import ModuleType

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Route
from starlette.types import ASGIApp

from playforms import __version__
from playforms.api import document, envelopes, routes
from playforms.api.routers import API
from playforms.db.database import DatabaseFault
from playforms.errors import Invalid, PlayformsError, Unavailable, causes
from playforms.instance import Instance
from playforms.server.dispatch import Dispatch
from playforms.server.gate import Gate
from playforms.server.refusals import Refusals
from playforms.web import pages
from playforms.web.errors import error_page


def create_api(instance: Instance | None) -> FastAPI:
    app = FastAPI(
        title="Playforms",
        version=__version__,
        openapi_url=f"{API}/openapi.json",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.instance, app.state.refusals = instance, Refusals()
    for router in (*_routers(routes), *_routers(pages)):
        app.router.routes += router.routes
    app.router.middleware_stack = Dispatch(each for each in app.routes if isinstance(each, Route))
    app.openapi = partial(document.complete, app)  # type: ignore[method-assign]
    for failure in (PlayformsError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(failure, _answer)
    return app


def create_app(instance: Instance) -> ASGIApp:
    return Gate(create_api(instance), instance.settings)


def _routers(package: ModuleType) -> Iterator[APIRouter]:
    for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        yield importlib.import_module(module.name).router


def _answer(request: Request, failure: Exception) -> Response:
    error = _as_ours(failure)
    request.app.state.refusals.note(request, error)
    is_api = request.scope["path"].startswith("/api/")
    response = envelopes.error(error) if is_api else error_page(request, error)
    response.headers.update(error.headers)
    return response


def _as_ours(failure: Exception) -> PlayformsError:
    if isinstance(failure, DatabaseFault):
        # The driver's text names hosts and tables. Admins find it in Status.
        return Unavailable("The database is not available")
    if isinstance(failure, PlayformsError):
        return failure
    if isinstance(failure.__cause__, PlayformsError):
        return failure.__cause__
    if isinstance(failure, RequestValidationError):
        return Invalid("Invalid request", "; ".join(causes(failure.errors())))
    if isinstance(failure, HTTPException):
        error = PlayformsError(failure.detail)
        error.status, error.headers = failure.status_code, failure.headers or {}
        return error
    return PlayformsError("Internal error", "The server log has the cause")
