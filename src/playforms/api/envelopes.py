"""The shapes of requests and answers."""

from typing import Annotated, Any

import orjson
from fastapi import Depends, Path, Query, Request, Response

from playforms import json_text
from playforms.errors import BadRequest, PlayformsError

Id = Annotated[int, Path(ge=1, lt=2**63)]
# A parameter that goes into a query; PostgreSQL takes no NUL.
Text = Annotated[str, Query(max_length=500, pattern=r"^[^\x00]*$")]


class Json(Response):
    """Returning one also skips FastAPI's slow, reflective encoding."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return content if isinstance(content, bytes) else json_text.encode(content)


def listing(records: list[Any]) -> Json:
    return Json({"count": len(records), "records": records})


def error(failure: PlayformsError) -> Json:
    body = {"error": failure.message, "details": failure.details}
    return Json(body | {"code": failure.code} if failure.code else body, failure.status)


async def read_body(request: Request) -> dict[str, Any]:
    if request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded"):
        return dict(await request.form())
    try:
        body = orjson.loads(await request.body() or b"{}")
    except orjson.JSONDecodeError as cause:
        raise BadRequest("The request body is not valid JSON", cause.msg) from None
    if not isinstance(body, dict):
        raise BadRequest("The request body must be a JSON object")
    return body


# Name it after the access rule, so that nothing is read for a caller who is refused.
Body = Annotated[dict[str, Any], Depends(read_body)]
