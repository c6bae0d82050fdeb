"""The server's own log and settings."""

from functools import cache
from typing import Annotated, Any

from fastapi import Query, Response
from fastapi.responses import StreamingResponse
from pydantic import SecretStr

from playforms.api.access import Anyone, LogReader, SettingsAdmin
from playforms.api.envelopes import Json
from playforms.api.routers import api_router
from playforms.resources.record import MASK
from playforms.settings import EnvSettings
from playforms.status import log_file

router = api_router(tags=["Status"])


@router.get("/log")
def log(call: LogReader, lines: Annotated[int, Query(ge=1, le=100_000)] = 100) -> Json:
    """The end of the log of the replica that answers."""
    return Json(log_file.tail(call.instance.settings, lines))


@router.get("/log/download")
def download_log(call: LogReader) -> Response:
    headers = {"content-disposition": 'attachment; filename="playforms.log"'}
    return StreamingResponse(log_file.whole(call.instance.settings), 200, headers, "text/plain")


@router.get("/config/env")
def environment(_: SettingsAdmin) -> Json:
    """Each of the server's variables with its value in force. Secrets are masked."""
    return Json(sorted(_variables().values(), key=lambda variable: variable["name"]))


@router.get("/app/config")
def navigation(_: Anyone) -> Json:
    variables = _variables()
    label, icon = (variables[f"nav_home_{part}"]["value"] for part in ("label", "icon"))
    return Json({"navHomeLabel": label, "navHomeIcon": icon})


@cache
def _variables() -> dict[str, dict[str, Any]]:
    return {
        name: {"name": name.upper(), "set": name in group.model_fields_set, "value": _shown(value)}
        for group in (each.load() for each in EnvSettings.__subclasses__())
        for name, value in group
    }


def _shown(value: Any) -> Any:
    if isinstance(value, SecretStr):
        return MASK if value else ""
    return value if isinstance(value, int | float | None) else str(value)
