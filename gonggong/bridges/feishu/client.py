"""The Open Platform's HTTP API, for one app."""

import asyncio
import logging
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from typing import Any

import httpx

from gonggong.bridges.contract.failures import Failure, TryLater, caused_by
from gonggong.bridges.contract.wire import json_in, path_to
from gonggong.bridges.feishu.account import App, address
from gonggong.bridges.feishu.errors import BAD_TOKEN, failure_for

log = logging.getLogger(__name__)

Json = dict[str, Any]
TIMEOUT = httpx.Timeout(30, connect=10)
RENEW_EARLY = 600


def message_path(message_id: str, *more: str) -> str:
    return path_to("im", "v1", "messages", message_id, *more)


@contextmanager
def reaching(cut_short: type[TryLater] = TryLater) -> Iterator[None]:
    try:
        yield
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout) as error:
        raise TryLater("feishu_unreachable", detail=type(error).__name__) from None
    except httpx.HTTPError as error:
        raise cut_short("feishu_unreachable", detail=type(error).__name__) from None


class Client:
    def __init__(self, platform: str, app: App, http: httpx.AsyncClient) -> None:
        self.platform, self.app, self.http = platform, app, http
        self.base = address(platform, "open")
        self.console = f"{self.base}/app/{app.app_id}"
        self._token, self._renew_at, self._renewing = "", 0.0, asyncio.Lock()

    async def call(self, method: str, path: str, *, unsure: type[TryLater] = TryLater, **request: Any) -> Json:
        """The answer's `data`. `unsure` is raised when the call may have been carried out."""
        with reaching(unsure):
            async with aclosing(await self._open(method, path, unsure, **request)) as response:
                await response.aread()
        body = self._checked(response, unsure)
        return body.get("data") or body

    async def pages(self, path: str, **params: str | int) -> AsyncGenerator[list[Json], None]:
        while True:
            page = await self.call("GET", path, params=params)
            yield page.get("items") or []
            if not (page.get("has_more") and page.get("page_token")):
                return
            params["page_token"] = page["page_token"]

    async def download(self, path: str, **params: str) -> AsyncGenerator[bytes, None]:
        with reaching():
            async with aclosing(await self._open("GET", path, TryLater, params=params)) as response:
                async for chunk in response.aiter_bytes():
                    yield chunk

    async def sign_in(self, path: str, credentials: Json) -> Json:
        """One of the two calls that take the secret in place of a token."""
        with reaching():
            response = await self.http.post(self.base + path, json=credentials, timeout=TIMEOUT)
        return self._checked(response, TryLater)

    async def _open(self, method: str, path: str, unsure: type[TryLater], **details: Any) -> httpx.Response:
        """A successful response, with its body unread."""

        async def attempt(token: str) -> httpx.Response:
            url, headers = f"{self.base}/open-apis{path}", {"Authorization": f"Bearer {token}"}
            request = self.http.build_request(method, url, headers=headers, timeout=TIMEOUT, **details)
            response = await self.http.send(request, stream=True)
            if not response.is_success:
                await response.aread()
                self._checked(response, unsure)
            return response

        token = await self._valid_token()
        try:
            return await attempt(token)
        except Failure as failure:
            if not caused_by(failure, BAD_TOKEN):
                raise
        return await attempt(await self._valid_token(refused=token))

    async def _valid_token(self, refused: str = "") -> str:
        async with self._renewing:
            if self._token == refused or time.time() >= self._renew_at:
                self._token = ""
                credentials = {"app_id": self.app.app_id, "app_secret": self.app.app_secret}
                answer = await self.sign_in("/open-apis/auth/v3/tenant_access_token/internal", credentials)
                self._token = answer["tenant_access_token"]
                self._renew_at = time.time() + answer["expire"] - RENEW_EARLY
            return self._token

    def _checked(self, response: httpx.Response, unsure: type[TryLater]) -> Json:
        body = json_in(response)
        code = body.get("code")
        if code == 0 and response.is_success:
            return body
        # The platform's support asks for the log id.
        log.info(
            "%s refused %s: %s, log id %s", self.platform, response.url.path, code, response.headers.get("x-tt-logid")
        )
        if not code or not isinstance(code, int):
            raise unsure("feishu_unreachable", detail=f"HTTP {response.status_code}")
        raise failure_for(code, str(body.get("msg", "")), response, self.console)
