"""The calls to one AWX or AAP server."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode, urlsplit

from playforms.errors import NotFound, PlayformsError, Unavailable
from playforms.integrations import http
from playforms.integrations.credentials import Credentials
from playforms.resources.kinds.runner import Runner

if TYPE_CHECKING:
    import httpx

_PREFIXES = ("/api/v2", "/api/controller/v2")
_MOST_PAGES = 1000


class Awx:
    def __init__(self, runner: Runner, credentials: Credentials, prefix: str) -> None:
        login = credentials.named(runner.credential) if runner.credential else None
        self.name, self._given_prefix = runner.name, prefix.rstrip("/")
        self._uri = runner.uri or (login.url if login else "")
        self._is_aap = "aap" in (runner.flavour, login and login.credential_type)
        user, secret = (
            (runner.username, runner.password) if runner.use_credentials else ("", runner.token)
        )
        if login:
            user, secret = login.user, login.password
        self._tls = http.tls_of(runner, login)
        bearer = {"headers": {"Authorization": f"Bearer {secret.strip()}".strip()}}
        self._sign_in: dict[str, Any] = {"auth": (user, secret)} if user else bearer

    @cached_property
    def prefix(self) -> str:
        """AAP 2.5 moved the API."""
        if self._given_prefix:
            return self._given_prefix
        for prefix in reversed(_PREFIXES) if self._is_aap else _PREFIXES:
            with suppress(NotFound):
                self.get(f"{prefix}/job_templates/?page_size=1")
                return prefix
        raise PlayformsError(f"The runner '{self.name}' has no AWX API; check its address")

    def send(self, method: str, link: str, body: Any = None) -> "httpx.Response":
        """`Unavailable` where a later try may work. A link never leads to another server."""
        path = urlsplit(link)._replace(scheme="", netloc="").geturl()
        base = urlsplit(self._uri).path
        url = f"{self._uri}/{path.removeprefix(base).lstrip('/')}"
        answer = http.request(method, url, tls=self._tls, json=body, **self._sign_in)
        if answer.is_success:
            return answer
        said = f"The runner '{self.name}' answered {answer.status_code}"
        if answer.is_server_error or answer.status_code in (408, 429):
            raise Unavailable(said)
        if answer.status_code == 404:
            raise NotFound(said)
        raise PlayformsError(said, answer.text[:1000] if answer.status_code == 400 else None)

    def get(self, link: str) -> dict[str, Any]:
        return self.parsed(self.send("GET", link))

    def parsed(self, answer: "httpx.Response") -> dict[str, Any]:
        with suppress(ValueError):
            if isinstance(data := answer.json(), dict):
                return data
        # AAP's gateway answers an unknown path with its web page.
        raise NotFound(f"The runner '{self.name}' did not answer in JSON")

    def each(self, link: str | None) -> Iterator[dict[str, Any]]:
        for _ in range(_MOST_PAGES):
            if not link:
                return
            page = self.get(link)
            yield from page.get("results", ())
            link = page.get("next")

    def find(self, kind: str, name: str) -> dict[str, Any] | None:
        found = self.each(f"{self.prefix}/{kind}/?{urlencode({'name': name})}")
        matches = [each for each in found if each.get("name") == name]
        if matches[1:]:
            raise PlayformsError(f"AWX has {len(matches)} {kind} named '{name}'")
        return matches[0] if matches else None

    def id_of(self, kind: str, name: str) -> int:
        if (found := self.find(kind, name)) is None:
            raise PlayformsError(f"AWX has nothing named '{name}' among its {kind}")
        return int(found["id"])
