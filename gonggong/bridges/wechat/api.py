"""Calls to the iLink API, and what its errors mean."""

import asyncio
import base64
import json
import secrets
from importlib.metadata import version
from typing import Annotated, Any

import httpx
from pydantic import Field, StringConstraints

from gonggong.bridges.contract import hosts
from gonggong.bridges.contract.adapter import MEBIBYTE, Credentials
from gonggong.bridges.contract.failures import Failure, OutcomeUnknown, SignedOut, TryLater, WindowClosed
from gonggong.bridges.wechat.settings import settings

USUAL_URL = "https://ilinkai.weixin.qq.com"
DOMAINS = ("weixin.qq.com",)
VERSION = version("gonggong")
STALE, CLOSED = -14, -2
CONNECT_SECONDS, CALL_SECONDS, POLL_SECONDS = 5, 10, 35
MAX_ANSWER = 8 * MEBIBYTE

Json = dict[str, Any]
Word = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[!-~]+$")]


class Binding(Credentials):
    bot_token: Word = Field(repr=False, max_length=2000)
    bot_id: Word = Field(max_length=128)
    user_id: Word = Field(max_length=128)
    base_url: str = Field(default="", max_length=300)

    @property
    def account(self) -> str:
        """Not the bot's id, which a new scan may change."""
        return self.user_id

    @property
    def person(self) -> str:
        return self.user_id


class NoAnswer(OutcomeUnknown):
    """In the time allowed. It is how a long poll may end."""


class Declined(TryLater):
    """With a code that nobody has documented."""


def trusted(url: str) -> str:
    return hosts.trusted("wechat", url, DOMAINS)


async def call(http: httpx.AsyncClient, binding: Binding, name: str, body: Json, seconds: float = CALL_SECONDS) -> Json:
    base = trusted(hosts.base_url("wechat", binding.base_url or USUAL_URL))
    info = {"channel_version": f"{settings().client_version}/gonggong-{VERSION}", "bot_agent": f"gonggong/{VERSION}"}
    return await request(http, base, name, body=body | {"base_info": info}, token=binding.bot_token, seconds=seconds)


async def request(
    http: httpx.AsyncClient,
    base: str,
    name: str,
    *,
    query: dict[str, str] | None = None,
    body: Json | None = None,
    token: str = "",
    seconds: float = CALL_SECONDS,
) -> Json:
    """A POST if it has a body. Errors name no address, since addresses hold keys."""
    url, content = f"{base.rstrip('/')}/ilink/bot/{name}", bytearray()
    method, headers = "GET" if body is None else "POST", _headers(token, posting=body is not None)
    timeout = httpx.Timeout(seconds, connect=CONNECT_SECONDS, pool=CONNECT_SECONDS)
    try:
        async with (
            asyncio.timeout(seconds + 3 * CONNECT_SECONDS),
            http.stream(method, url, params=query, json=body, headers=headers, timeout=timeout) as response,
        ):
            async for chunk in response.aiter_bytes():
                content += chunk
                if len(content) > MAX_ANSWER:
                    raise OutcomeUnknown("wechat_unreadable")
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError):
        raise TryLater("wechat_unreachable") from None
    except (httpx.TimeoutException, TimeoutError):
        raise NoAnswer("wechat_silent") from None
    except httpx.HTTPError:
        raise OutcomeUnknown("wechat_cut_off") from None
    except httpx.InvalidURL:
        raise Failure("im_foreign_host", host="?") from None
    return _answer(response.status_code, content)


def _headers(token: str, *, posting: bool) -> dict[str, str]:
    major, minor, patch = map(int, settings().client_version.split("."))
    headers = {"iLink-App-Id": "bot", "iLink-App-ClientVersion": str(major * 65536 + minor * 256 + patch)}
    if posting:
        uin = base64.b64encode(str(secrets.randbits(32)).encode()).decode()
        headers |= {"AuthorizationType": "ilink_bot_token", "X-WECHAT-UIN": uin}
    return headers | ({"Authorization": f"Bearer {token}"} if token else {})


def _answer(status: int, content: bytearray) -> Json:
    try:
        answer = json.loads(content.decode(errors="replace") or "{}", strict=False)
    except (ValueError, RecursionError):
        answer = None
    codes = [answer.get("ret"), answer.get("errcode")] if isinstance(answer, dict) else []
    if STALE in codes or status == 401:
        raise SignedOut("wechat_signed_out")
    if CLOSED in codes:  # the window, the count and the rate all look the same
        raise WindowClosed("wechat_closed")
    if any(codes):
        raise Declined("wechat_declined", number=str(codes[0] or codes[1])[:20])
    if status in (429, 503):
        raise TryLater("wechat_http_error", status=str(status))
    if status >= 300:  # a gateway that fails may have passed the call on
        raise (OutcomeUnknown if status >= 500 else Declined)("wechat_http_error", status=str(status))
    if not isinstance(answer, dict):
        raise OutcomeUnknown("wechat_unreadable")
    return answer
