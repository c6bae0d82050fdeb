"""The `fn.fnRest*` family."""

import json
import re
from base64 import b64encode
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin, urlsplit

from playforms.forms.placeholders import url as placing
from playforms.forms.placeholders.values import ExpressionError, Origin, as_json, as_text
from playforms.forms.sources.calls import Call
from playforms.forms.sources.settings import SourceSettings
from playforms.integrations import http
from playforms.integrations.credentials import Credentials
from playforms.resources.kinds.credential import Credential
from playforms.settings import listed

if TYPE_CHECKING:
    import httpx

_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_FROM_CREDENTIAL = re.compile(r"(base64|password|username)\(([^()]+)\)")
_MOST_REDIRECTS = 5
_SAFE_INTEGER = 2**53
_PAGE_SECONDS = 30


class Rest:
    def __init__(self, settings: SourceSettings, credentials: Credentials) -> None:
        self._settings, self._credentials = settings, credentials

    def fetch(self, call: Call) -> Any:
        answer = self._send(call, call["method"].text.upper())
        try:
            whole = _as_big_integer if call["has_big_int"].data else int
            data = json.loads(answer.content, parse_int=whole)
        except RecursionError:
            raise ExpressionError("The answer is nested too deep") from None
        except ValueError:
            data = answer.text
        return (
            {"data": data, "response_headers": dict(answer.headers)} if call["raw"].data else data
        )

    def page(self, call: Call) -> str:
        return self._send(call, "GET", _PAGE_SECONDS).text

    def _send(self, call: Call, method: str, timeout: float = 0) -> "httpx.Response":
        if method not in _METHODS:
            raise ExpressionError(f"{call.name}: the method must be one of {', '.join(_METHODS)}")
        reference = call["credential"].untyped("as the name of a credential")
        login = self._credentials.resolve(reference, call.caller.allowed) if reference else None
        headers = self._headers(call, login)
        carries_secret = bool(headers or call.secret_inputs)
        url = placing.address(call["url"].pieces, carries_secret=carries_secret)
        content, kind = _body(call) if method != "GET" else (None, "")
        if kind and "content-type" not in map(str.lower, headers):
            headers["Content-Type"] = kind
        sent = {name: text.encode(errors="replace") for name, text in headers.items()}
        tls = self._tls(host := self._host(url), login)
        for _ in range(_MOST_REDIRECTS):
            answer = http.request(
                method, url, tls=tls, timeout=timeout, headers=sent, content=content
            )
            target = urljoin(url, answer.headers.get("location", ""))
            # Never to another server, which would get the credential too.
            if (
                not answer.is_redirect
                or method != "GET"
                or urlsplit(target)[:2] != urlsplit(url)[:2]
            ):
                break
            url = target
        if not answer.is_success:
            raise ExpressionError(f"{host} answered {answer.status_code} {answer.reason_phrase}")
        return answer

    def _headers(self, call: Call, login: Credential | None) -> dict[str, str]:
        prefix = call["prefix"].text or "Bearer"
        if login and call.name == "fnRestJwtSecure":
            return {"Authorization": f"{prefix} {login.password}"}
        if login:
            return {"Authorization": f"Basic {_basic(login)}"}
        if call["token"].text:
            return {"Authorization": f"{prefix} {call['token'].text}"}
        given = call["headers"]

        def from_credential(found: re.Match[str]) -> str:
            if given.origin is not Origin.AUTHOR and found[0] not in call.authors_text:
                return found[0]
            named = self._credentials.resolve(found[2], call.caller.allowed)
            parts = {"base64": _basic(named), "password": named.password, "username": named.user}
            return parts[found[1]]

        pairs = given.data.items() if isinstance(given.data, dict) else ()
        return {name: _FROM_CREDENTIAL.sub(from_credential, as_text(text)) for name, text in pairs}

    def _host(self, url: str) -> str:
        try:
            host = (urlsplit(url).hostname or "").rstrip(".")
        except ValueError:
            raise ExpressionError("The address is not valid") from None
        allowed, denied = self._settings.rest_allowed_hosts, self._settings.rest_denied_hosts
        if _is_among(host, denied) or (allowed and not _is_among(host, allowed)):
            raise ExpressionError(f"REST_ALLOWED_HOSTS or REST_DENIED_HOSTS rules out {host}")
        return host

    def _tls(self, host: str, login: Credential | None) -> http.Tls:
        exempt = self._settings.rest_ignore_certs
        is_exempt = exempt.lower() in ("1", "true") or _is_among(host, exempt)
        pairs = (each.partition("=") for each in listed(self._settings.rest_host_cas))
        file = next((file for hosts, _, file in pairs if _is_among(host, hosts)), "")
        try:
            trusted = Path(file).read_text("utf-8-sig") if file else ""
        except OSError as error:
            raise ExpressionError(
                "A file in REST_HOST_CAS cannot be read", error.strerror
            ) from None
        if login is None:
            return http.Tls(is_exempt, trusted)
        own = (login.ca_bundle or trusted, login.client_cert, login.client_key)
        return http.Tls(is_exempt or login.ignore_certs, *own)


def _is_among(host: str, patterns: str) -> bool:
    return any(fnmatch(host, pattern.lower()) for pattern in listed(patterns))


def _basic(login: Credential) -> str:
    return b64encode(f"{login.user}:{login.password}".encode()).decode()


def _body(call: Call) -> tuple[bytes | None, str]:
    body = call["body"]
    if isinstance(body.data, dict | list):
        return as_json(body.data).encode(), "application/json"
    if not (text := placing.body(body.pieces) if body.text else ""):
        return None, ""
    kinds = {"{": "json", "[": "json", "<": "xml"}
    kind = kinds.get(text.lstrip()[:1], "x-www-form-urlencoded")
    return text.encode(errors="replace"), f"application/{kind}"


def _as_big_integer(digits: str) -> int | str:
    return digits if abs(int(digits)) >= _SAFE_INTEGER else int(digits)
