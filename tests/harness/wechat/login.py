"""Binding by QR code."""

import asyncio
import secrets
from contextlib import suppress

from tests.harness.wechat.calls import require


class Code:
    def __init__(self, wechat, known_tokens):
        self.wechat, self.known_tokens = wechat, known_tokens
        self.key, self.url = secrets.token_hex(16), f"{wechat.url}/q/{secrets.token_hex(6)}"
        self.steps, self.moved, self.wrong_pins = [], asyncio.Event(), 0

    def move_to(self, *steps):
        with self.wechat.changing():
            self.steps = list(steps)
        self.wechat.loop.call_soon_threadsafe(self.moved.set)

    def scan(self, phone, pin="", redirect=False, base_url=None):
        assert not self.steps, "this code has been scanned, or has expired"
        self.phone, self.pin, self.base_url = phone, pin, base_url or self.wechat.url
        self.host = self.wechat.url.removeprefix("http://") if redirect is True else redirect
        last = "binded_redirect" if phone.token and phone.token in self.known_tokens else "confirmed"
        self.move_to(*["scaned_but_redirect"] * bool(redirect), *["need_verifycode"] * bool(pin), "scaned", last)

    def advance(self, pin):
        require(not pin or self.steps[0] in ("need_verifycode", "expired"), "a verify_code that was not asked for")
        if pin and self.steps[0] == "need_verifycode":
            self.wrong_pins += pin != self.pin
            if pin == self.pin:
                self.steps.pop(0)
            elif self.wrong_pins >= self.phone.limits.pin_tries:
                self.steps = ["verify_code_blocked"]
        status = self.steps[0]
        if status.startswith("scaned"):
            self.steps.pop(0)
        if status == "confirmed":
            self.steps, bound = ["expired"], self.phone.bind()
            ids = {"ilink_bot_id": bound["bot_id"], "ilink_user_id": bound["user_id"]}
            return {"status": status, "bot_token": bound["bot_token"], "baseurl": self.base_url} | ids
        return {"status": status} | ({"redirect_host": self.host} if status == "scaned_but_redirect" else {})


def new_code(wechat, call):
    tokens = call.body.get("local_token_list")
    require(call.query.get("bot_type") == "3", "bot_type is not 3")
    require(isinstance(tokens, list) and len(tokens) <= 10, "local_token_list is no list of up to 10")
    code = Code(wechat, tokens)
    wechat.codes[code.url] = code
    return {"qrcode": code.key, "qrcode_img_content": code.url, "ret": 0}


async def status(wechat, call):
    code = next((code for code in wechat.codes.values() if code.key == call.query.get("qrcode")), None)
    require(code, "no such qrcode")
    with suppress(TimeoutError):
        await asyncio.wait_for(code.moved.wait(), wechat.limits.poll_seconds)
    with wechat.changing():
        return code.advance(call.query.get("verify_code")) if code.steps else {"status": "wait"}
