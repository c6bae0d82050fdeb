"""All outbound HTTP, so that time-outs, size limits and certificate checks have one home."""

import ssl
import time
from dataclasses import dataclass, field
from functools import cache, lru_cache
from tempfile import NamedTemporaryFile
from typing import TYPE_CHECKING, Any

from pydantic import Field

from playforms.errors import Invalid, Unavailable
from playforms.settings import EnvSettings

if TYPE_CHECKING:
    import httpx


class HttpSettings(EnvSettings):
    """Outside calls"""

    rest_timeout_seconds: float = Field(60, gt=0, description="Longest outside call.")
    rest_max_mb: int = Field(50, gt=0, description="Largest answer to an outside call.")


@dataclass(frozen=True)
class Tls:
    """With a `ca_bundle`, only those certificates are trusted."""

    ignore_certs: bool = False
    ca_bundle: str = ""
    client_cert: str = ""
    client_key: str = field(default="", repr=False)


DEFAULT_TLS = Tls()
http_settings = cache(HttpSettings.load)


def tls_of(*records: object) -> Tls:
    """Each TLS setting from the first of these records that gives it."""
    names = ("ignore_certs", "ca_bundle", "client_cert", "client_key")
    given = [(name, getattr(record, name, None)) for record in records[::-1] for name in names]
    chosen: dict[str, Any] = {name: value for name, value in given if value}
    return Tls(**chosen)


@lru_cache(maxsize=64)
def ssl_context(tls: Tls = DEFAULT_TLS) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cadata=tls.ca_bundle or None)
        if tls.client_cert:
            with NamedTemporaryFile("w", buffering=1) as file:
                file.write(f"{tls.client_cert}\n{tls.client_key}\n")
                context.load_cert_chain(file.name, password="")
    except (ssl.SSLError, TypeError, ValueError):
        raise Invalid("A certificate or key is not valid PEM") from None
    if tls.ignore_certs:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    return context


@lru_cache(maxsize=64)
def _client(tls: Tls) -> "httpx.Client":
    from http.cookiejar import CookieJar, DefaultCookiePolicy

    import httpx

    # Callers share its connections, and must never share a session through its cookies.
    no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
    # Nor must calls to a host that hangs take the connections that others need.
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=20)
    return httpx.Client(verify=ssl_context(tls), cookies=no_cookies, limits=limits)


def request(
    method: str, url: str, *, tls: Tls = DEFAULT_TLS, timeout: float = 0, **options: Any
) -> "httpx.Response":
    """The whole answer, of any status; `options` are httpx's. Redirects are not followed.

    An error names the host alone, since the rest of an address may be a secret.
    """
    import httpx

    timeout = timeout or http_settings().rest_timeout_seconds
    deadline, body, host = time.monotonic() + timeout, bytearray(), "that address"
    try:
        host = httpx.URL(url).netloc.decode() or host
        with _client(tls).stream(method, url, timeout=timeout, **options) as answer:
            for piece in answer.iter_bytes():
                body += piece
                if len(body) > http_settings().rest_max_mb * 2**20:
                    raise Invalid(f"{host} answered more than REST_MAX_MB allows")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("")
    except httpx.TimeoutException:
        raise Unavailable(f"{host} did not answer within {timeout:g} s") from None
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, UnicodeError):
        raise Invalid(f"The request to {host} has an invalid address or header") from None
    except httpx.HTTPError as error:
        raise Unavailable(f"{host} cannot be reached", str(error)) from None
    # The body is decoded already.
    headers = [pair for pair in answer.headers.raw if pair[0].lower() != b"content-encoding"]
    return httpx.Response(
        answer.status_code, headers=headers, content=bytes(body), request=answer.request
    )
