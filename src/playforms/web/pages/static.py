"""Styles, scripts and images. Their addresses change with their content."""

from fastapi import Response
from fastapi.responses import FileResponse

from playforms.api.access import Anyone
from playforms.api.routers import page_router
from playforms.errors import NotFound
from playforms.web import images
from playforms.web.appearance import appearance
from playforms.web.assets import STATIC, served

router = page_router()

_FOR_EVER = {"cache-control": "public, max-age=31536000, immutable", "vary": "accept-encoding"}
_TYPES = {"css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


@router.get("/static/{name}")
async def static_file(visit: Anyone, name: str) -> FileResponse:
    if name not in served():
        raise NotFound("Not Found")
    file, headers = STATIC / name, _FOR_EVER
    if "gzip" in visit.request.headers.get("accept-encoding", ""):
        file, headers = STATIC / f"{name}.gz", headers | {"content-encoding": "gzip"}
    return FileResponse(file, headers=headers, media_type=_TYPES[name.rpartition(".")[2]])


@router.get("/images/{name}")
def image(visit: Anyone, name: str) -> Response:
    return images.respond(appearance(visit).images.get(name, ""))
