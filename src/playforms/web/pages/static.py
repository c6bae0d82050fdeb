from fastapi import APIRouter
from fastapi.responses import FileResponse

from playforms.api.access import Anyone
from playforms.errors import NotFound
from playforms.web.assets import SERVED, STATIC

router = APIRouter()


@router.get("/static/{name}")
async def static_file(visit: Anyone, name: str) -> FileResponse:
    if name not in SERVED:
        raise NotFound("Not Found")
    headers = {"cache-control": "public, max-age=31536000, immutable", "vary": "accept-encoding"}
    file = STATIC / name
    if "gzip" in visit.request.headers.get("accept-encoding", ""):
        file, headers["content-encoding"] = STATIC / f"{name}.gz", "gzip"
    return FileResponse(file, headers=headers, media_type=SERVED[name])
