"""Set-up by QR code: the owner picks a bot on the phone, and its secret comes encrypted with a key of ours."""

import asyncio
import base64
import secrets
import time
from contextlib import suppress

import httpx
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from gonggong.bridges.contract.adapter import Scanned, Scanner
from gonggong.bridges.contract.failures import Failure, SignedOut, TryLater
from gonggong.bridges.contract.hosts import base_url
from gonggong.bridges.contract.wire import json_in
from gonggong.bridges.qq.account import PORTAL, App
from gonggong.bridges.qq.client import TIMEOUT, Json, reaching

POLL_SECONDS, SCAN_SECONDS = 2, 300
DONE, EXPIRED = 2, 3


async def scan(http: httpx.AsyncClient, scanner: Scanner) -> Scanned[App]:
    key, portal = secrets.token_bytes(32), base_url("qq", PORTAL)
    task = (await _call(http, f"{portal}/lite/create_bind_task", key=base64.b64encode(key).decode())).get("task_id")
    if not task:
        raise Failure("qq_unreadable")
    await scanner.show(str(httpx.URL(f"{portal}/qqbot/openclaw/connect.html", params={"task_id": task, "_wv": 2})))
    deadline = time.monotonic() + SCAN_SECONDS
    while time.monotonic() < deadline:
        await asyncio.sleep(POLL_SECONDS)
        with suppress(TryLater):
            result = await _call(http, f"{portal}/lite/poll_bind_result", task_id=task)
            if result.get("status") == DONE:
                return Scanned(_opened(result, key), str(result.get("user_openid") or ""))
            if result.get("status") == EXPIRED:
                break
    raise SignedOut("qq_scan_expired")


def _opened(result: Json, key: bytes) -> App:
    try:
        sealed = base64.b64decode(result["bot_encrypt_secret"])
        secret = AESGCM(key).decrypt(sealed[:12], sealed[12:], None).decode()
        return App(app_id=str(result["bot_appid"]), app_secret=secret)
    except (InvalidTag, ValueError, LookupError, TypeError):
        raise Failure("qq_unreadable") from None


async def _call(http: httpx.AsyncClient, url: str, **body: object) -> Json:
    with reaching():
        response = await http.post(url, json=body, headers={"Accept": "application/json"}, timeout=TIMEOUT)
    answer = json_in(response)
    if "retcode" not in answer:
        raise TryLater("qq_unreachable", detail=f"HTTP {response.status_code}")
    if answer["retcode"]:
        raise Failure("qq_scan_failed", detail=str(answer.get("msg") or answer["retcode"])[:200])
    return answer.get("data") or {}
