"""Images that are written as `data:` URIs. Served apart, they are cached and keep pages small."""

import binascii
import re
from base64 import b64decode
from functools import lru_cache
from hashlib import sha256
from urllib.parse import unquote_to_bytes

from fastapi import Response

from playforms.errors import NotFound

_DATA_URI = re.compile(r"data:(image/[a-z0-9.+-]+)([^,]*),(.*)", re.DOTALL | re.ASCII)
_HEADERS = {
    "cache-control": "private, max-age=31536000, immutable",
    # An SVG that is opened by itself is a document, and could run a script.
    "content-security-policy": "sandbox; script-src 'none'",
}


@lru_cache(maxsize=1024)
def version(uri: str) -> str:
    return sha256(uri.encode()).hexdigest()[:10]


def respond(uri: str) -> Response:
    if not (match := _DATA_URI.fullmatch(uri)):
        raise NotFound("Not Found")
    media_type, options, content = match[1], match[2], unquote_to_bytes(match[3])
    try:
        content = b64decode(content + b"==") if options.endswith(";base64") else content
    except binascii.Error:
        raise NotFound("This image is not valid base64") from None
    return Response(content, headers=_HEADERS, media_type=media_type)
