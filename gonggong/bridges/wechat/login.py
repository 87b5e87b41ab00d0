"""Binding by QR code, with its PIN, redirects and expiry."""

import asyncio
from urllib.parse import urlsplit

import httpx
from pydantic import ValidationError

from gonggong.bridges.contract import hosts
from gonggong.bridges.contract.adapter import Scanner
from gonggong.bridges.contract.failures import Failure, SignedOut, TryLater
from gonggong.bridges.wechat import api
from gonggong.protocol.base import Reason

CODES, CODE_SECONDS, SCAN_SECONDS = 3, 300, 480
PAUSE = 1
EXPIRED = Reason(code="wechat_code_expired")


async def scan(http: httpx.AsyncClient, scanner: Scanner) -> api.Binding:
    clock = asyncio.get_running_loop().time
    deadline = clock() + SCAN_SECONDS
    why_new = None
    for _ in range(CODES):
        try:
            async with asyncio.timeout_at(min(deadline, clock() + CODE_SECONDS)):
                outcome = await _offer_code(http, scanner, why_new)
            if isinstance(outcome, api.Binding):
                return outcome
            why_new = outcome
        except TimeoutError:
            why_new = EXPIRED
            if clock() >= deadline:
                break
    raise SignedOut("wechat_not_scanned")


async def _offer_code(http: httpx.AsyncClient, scanner: Scanner, why_new: Reason | None) -> api.Binding | Reason:
    """A reason when it takes a new code."""
    base, pin = hosts.base_url("wechat", api.USUAL_URL), ""
    code = await api.request(http, base, "get_bot_qrcode", query={"bot_type": "3"}, body={"local_token_list": []})
    key, url = code.get("qrcode"), code.get("qrcode_img_content")
    if not (key and url):
        raise Failure("wechat_unreadable")
    await scanner.show(str(url))
    if why_new:
        await scanner.tell(why_new)
    previous = ""
    while True:
        answer = await _status(http, base, {"qrcode": str(key)} | ({"verify_code": pin} if pin else {}))
        match status := str(answer.get("status")):
            case "confirmed":
                return _binding(answer)
            case "expired" | "verify_code_blocked":
                return EXPIRED if status == "expired" else Reason(code="wechat_pin_blocked")
            case "binded_redirect":
                raise Failure("wechat_already_bound")
            case "scaned_but_redirect" if host := answer.get("redirect_host"):
                base = api.trusted(f"{urlsplit(base).scheme}://{host}")
            case "scaned":
                pin = ""
                await scanner.tell(Reason(code="wechat_scanned"))
            case _ if "need_verifycode" in status:
                pin = await scanner.ask_pin(Reason(code="wechat_wrong_pin" if pin else "wechat_enter_pin"))
                continue
        if status == previous:
            await asyncio.sleep(PAUSE)
        previous = status


async def _status(http: httpx.AsyncClient, base: str, query: dict[str, str]) -> api.Json:
    try:
        return await api.request(http, base, "get_qrcode_status", query=query, seconds=api.POLL_SECONDS + 5)
    except TryLater:
        return {"status": "wait"}


def _binding(answer: api.Json) -> api.Binding:
    names = {"bot_token": "bot_token", "bot_id": "ilink_bot_id", "user_id": "ilink_user_id"}
    base = api.trusted(str(answer["baseurl"])) if answer.get("baseurl") else ""
    try:
        return api.Binding.model_validate(
            {ours: answer.get(theirs) for ours, theirs in names.items()} | {"base_url": base}
        )
    except ValidationError:
        raise Failure("wechat_unreadable") from None
