"""Making an app by scanning a QR code: a device flow that ends with the app's id and secret."""

import asyncio
import base64
import gzip
import time
from contextlib import suppress

import httpx

from gonggong.bridges.contract.adapter import Scanned, Scanner
from gonggong.bridges.contract.failures import Failure, SignedOut, TryLater
from gonggong.bridges.contract.hosts import moved_to, trusted
from gonggong.bridges.contract.wire import json_in
from gonggong.bridges.feishu import events
from gonggong.bridges.feishu.account import DOMAINS, App, address
from gonggong.bridges.feishu.client import TIMEOUT, Json, reaching
from gonggong.bridges.feishu.markup import compact
from gonggong.bridges.feishu.permissions import SCOPES

BEGIN = {"archetype": "PersonalAgent", "auth_method": "client_secret", "request_user_info": "open_id"}
EVENTS = [events.RECEIVED, events.RECALLED, events.REACTED, events.UNREACTED, events.ADDED]
ADDONS = {
    "scopes": {"tenant": list(SCOPES)},
    "events": {"items": {"tenant": EVENTS}},
    "callbacks": {"items": [events.CLICKED]},
}


async def scan(platform: str, http: httpx.AsyncClient, scanner: Scanner) -> Scanned[App]:
    # Both brands' flows begin at Feishu, unless the operator has moved Lark: then no other host is trusted for it.
    brand = platform if moved_to(platform) else "feishu"
    offer = await _step(http, brand, action="init")
    if "client_secret" not in offer.get("supported_auth_methods", []):
        raise Failure("feishu_scan_failed", detail=str(offer.get("error", "client_secret")))
    flow = await _step(http, brand, action="begin", **BEGIN)
    if not (flow.get("device_code") and flow.get("verification_uri_complete")):
        raise Failure("feishu_scan_failed", detail=str(flow.get("error", "device_code")))
    await scanner.show(_with_addons(trusted(brand, flow["verification_uri_complete"], DOMAINS.values())))
    return await _await_scan(http, brand, flow)


def _with_addons(url: str) -> str:
    addons = base64.urlsafe_b64encode(gzip.compress(compact(ADDONS).encode(), mtime=0)).decode().rstrip("=")
    return str(httpx.URL(url).copy_merge_params({"name": "gonggong", "addons": addons}))


async def _await_scan(http: httpx.AsyncClient, brand: str, flow: Json) -> Scanned[App]:
    interval = flow.get("interval") or 5
    deadline = time.monotonic() + (flow.get("expires_in") or flow.get("expire_in") or 600)
    while time.monotonic() < deadline:
        await asyncio.sleep(interval)
        answer: Json = {}
        with suppress(TryLater):
            answer = await _step(http, brand, action="poll", device_code=flow["device_code"])
        user, error = answer.get("user_info") or {}, answer.get("error")
        on_lark = user.get("tenant_brand") == "lark"
        if answer.get("client_id") and answer.get("client_secret"):
            app = App(app_id=answer["client_id"], app_secret=answer["client_secret"])
            return Scanned(app, user.get("open_id") or "", "lark" if on_lark else brand)
        if on_lark and brand != "lark":
            brand = "lark"
        elif error == "slow_down":
            interval += 5
        elif error == "access_denied":
            raise SignedOut("feishu_scan_declined")
        elif error == "expired_token":
            break
        elif error and error != "authorization_pending":
            raise Failure("feishu_scan_failed", detail=str(error))
    raise SignedOut("feishu_scan_expired")


async def _step(http: httpx.AsyncClient, brand: str, **form: str) -> Json:
    with reaching():
        response = await http.post(
            f"{address(brand, 'accounts')}/oauth/v1/app/registration", data=form, timeout=TIMEOUT
        )
    if body := json_in(response):
        return body
    raise TryLater("feishu_unreachable", detail=f"HTTP {response.status_code}")
