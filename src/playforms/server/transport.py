"""How requests reach the server: over its own TLS, or through proxies that it trusts."""

import logging
import ssl
from collections.abc import Callable
from ipaddress import ip_address, ip_network
from typing import Any

from pydantic import Field
from starlette.types import ASGIApp, Receive, Scope, Send

from playforms.errors import PlayformsError
from playforms.settings import EnvSettings, Location, Settings

log = logging.getLogger(__name__)

# Whether the peer at this address, this many hops away, is one of the operator's proxies.
Trust = Callable[[str, int], bool]

_RANGES = {
    "loopback": ("127.0.0.0/8", "::1"),
    "linklocal": ("169.254.0.0/16", "fe80::/10"),
    "uniquelocal": ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "fc00::/7"),
}


class TransportSettings(EnvSettings):
    """HTTPS and proxies"""

    https: bool = Field(False, description="Serve TLS on `PORT`.")
    https_cert: Location | None = Field(
        None, description="Certificate and chain, in PEM. Default: `certificates/cert.pem`."
    )
    https_key: Location | None = Field(
        None, description="Its key, without a passphrase. Default: `certificates/key.pem`."
    )
    trust_proxy: str = Field(
        "",
        description="Whose `X-Forwarded-For` to believe: a number of proxies, or a list of"
        " addresses, ranges, `loopback`, `linklocal` and `uniquelocal`. `true`: anyone's.",
    )


class Transport:
    def __init__(self, settings: Settings) -> None:
        own = TransportSettings.load()
        self._trust = _trust(own.trust_proxy)
        self.scheme = "https" if own.https else "http"
        # For `uvicorn.Config`.
        self.options: dict[str, Any] = {}
        if own.https:
            context = _server_context(own, settings)
            self.options["ssl_context_factory"] = lambda *_: context

    def wrap(self, app: ASGIApp) -> ASGIApp:
        if (trust := self._trust) is None:
            return app

        async def behind_proxies(scope: Scope, receive: Receive, send: Send) -> None:
            if scope.get("client"):
                scope["client"] = (_client(scope, trust), 0)
            await app(scope, receive, send)

        return behind_proxies


def _server_context(own: TransportSettings, settings: Settings) -> ssl.SSLContext:
    folder = settings.data_dir / "certificates"
    cert, key = own.https_cert or folder / "cert.pem", own.https_key or folder / "key.pem"
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(cert, key, password="")
    except OSError as error:
        raise PlayformsError(
            f"HTTPS is on, but {cert} and {key} are not a certificate and its key", error.strerror
        ) from None
    return context


def _trust(setting: str) -> Trust | None:
    setting = setting.strip().lower()
    if setting in ("", "0", "false", "off", "no"):
        return None
    if setting == "true":
        log.warning("TRUST_PROXY=true lets any client choose its address; name the proxies instead")
        return lambda address, hops: True
    if setting.isdecimal():
        return lambda address, hops: hops < int(setting)
    names = [name.strip() for name in setting.split(",")]
    try:
        ranges = [ip_network(r, strict=False) for n in names for r in _RANGES.get(n, [n])]
    except ValueError as error:
        raise PlayformsError("Invalid setting", f"TRUST_PROXY: {error}") from None
    return lambda address, hops: any(ip_address(address) in each for each in ranges)


def _client(scope: Scope, trust: Trust) -> str:
    """Walks back through the proxies. Whatever stands before the first stranger is its claim."""
    lines = (value for name, value in scope["headers"] if name == b"x-forwarded-for")
    claims = b",".join(lines).decode("latin-1").split(",")
    client = _plain(scope["client"][0])
    for hops, claim in enumerate(reversed(claims)):
        if not trust(client, hops) or not (before := _plain(claim)):
            break
        client = before
    return client


def _plain(text: str) -> str:
    """An address without port, brackets or IPv6 wrapping; nothing if it is not one."""
    text = text.strip()
    if text.startswith("[") or text.count(":") == 1:
        text = text[1:].partition("]")[0] if text.startswith("[") else text.partition(":")[0]
    try:
        address = ip_address(text.partition("%")[0])
    except ValueError:
        return ""
    return str(getattr(address, "ipv4_mapped", None) or address)
