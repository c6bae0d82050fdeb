"""Routers whose routes are complete as declared, so the app can hold them in one flat list.

FastAPI matches such a list several times faster than it does included routers.
"""

from enum import Enum

from fastapi import APIRouter

API = "/api/v2"


def api_router(prefix: str = "", tags: list[str | Enum] | None = None) -> APIRouter:
    return APIRouter(prefix=API + prefix, tags=tags, strict_content_type=False)


def page_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, include_in_schema=False, strict_content_type=False)
