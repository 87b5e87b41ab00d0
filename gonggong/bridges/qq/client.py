"""QQ's HTTP API, for one bot."""

import asyncio
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from gonggong.bridges.contract.events import Place
from gonggong.bridges.contract.failures import Failure, TryLater, caused_by
from gonggong.bridges.contract.hosts import base_url
from gonggong.bridges.contract.wire import json_in, path_to
from gonggong.bridges.qq.account import API, App
from gonggong.bridges.qq.errors import BAD_TOKEN, failure_for

log = logging.getLogger(__name__)

Json = dict[str, Any]
TIMEOUT = httpx.Timeout(20, connect=10)
RENEW_EARLY = 45  # QQ issues a new token only in the old one's last minute


def chat_path(place: Place, *more: str) -> str:
    return path_to("v2", "groups" if place.kind == "group" else "users", place.id, *more)


@contextmanager
def reaching(cut_short: type[TryLater] = TryLater) -> Iterator[None]:
    """The library's own errors may quote a signed address."""
    try:
        yield
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout) as error:
        raise TryLater("qq_unreachable", detail=type(error).__name__) from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise cut_short("qq_unreachable", detail=type(error).__name__) from None


class Client:
    def __init__(self, app: App, http: httpx.AsyncClient) -> None:
        self.app, self.http, self.base = app, http, base_url("qq", API)
        self._token, self._renew_at, self._renewing = "", 0.0, asyncio.Lock()

    async def call(self, method: str, path: str, body: Json | None = None, unsure: type[TryLater] = TryLater) -> Json:
        """`unsure` is raised when the call may have been carried out."""
        token = await self.token()
        try:
            return await self._request(method, path, body, unsure, Authorization=token)
        except Failure as failure:
            if not caused_by(failure, BAD_TOKEN):
                raise
        self.distrust(token)
        return await self._request(method, path, body, unsure, Authorization=await self.token())

    async def token(self) -> str:
        """With its scheme, as both the header and the gateway want it."""
        async with self._renewing:
            if time.time() >= self._renew_at:
                credentials = {"appId": self.app.app_id, "clientSecret": self.app.app_secret}
                answer = await self._request("POST", "/app/getAppAccessToken", credentials, TryLater)
                if not answer.get("access_token"):
                    raise TryLater("qq_unreadable")
                self._token = f"QQBot {answer['access_token']}"
                self._renew_at = time.time() + float(answer.get("expires_in") or 0) - RENEW_EARLY
            return self._token

    def distrust(self, token: str) -> None:
        if token == self._token:
            self._renew_at = 0

    async def _request(self, method: str, path: str, body: Json | None, unsure: type[TryLater], **headers: str) -> Json:
        with reaching(unsure):
            response = await self.http.request(method, self.base + path, json=body, headers=headers, timeout=TIMEOUT)
        answer = json_in(response)
        codes = [int(code) for name in ("err_code", "code") if (code := str(answer.get(name))).isdecimal()]
        if response.is_success and not any(codes):
            return answer
        failure = failure_for(codes, response.status_code, str(answer.get("message", "")), unsure)
        if type(failure) is Failure:  # QQ's support asks for the trace id
            log.warning("QQ refused a call: %s, trace id %s", codes, response.headers.get("x-tps-trace-id"))
        raise failure
