"""Tokens, the bot's profile, and set-up by QR code."""

import base64
import secrets
import time
from dataclasses import dataclass, field

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from tests.harness.qq.calls import require


def token(qq, call):
    bot, now = call.bot, time.monotonic()
    require(bot, "no such bot", 10004, 200)
    require(call.body.get("clientSecret") == bot.secret, "invalid appid or secret", 100016, 200)
    if max(bot.tokens.values(), default=0) - now <= 60:
        bot.tokens[issued := f"QQBot sample-{secrets.token_hex(16)}"] = now + bot.limits.token_seconds
        qq.token_owners[issued] = bot
    newest = [*bot.tokens][-1]
    return {"access_token": newest.removeprefix("QQBot "), "expires_in": str(round(bot.tokens[newest] - now))}


def me(qq, call):
    return {"id": call.bot.openid, "username": call.bot.name, "share_url": call.bot.share_url}


@dataclass
class BindTask:
    key: bytes
    result: dict = field(default_factory=lambda: {"status": 1})

    def confirm(self, bot, scanner):
        nonce = secrets.token_bytes(12)
        sealed = base64.b64encode(nonce + AESGCM(self.key).encrypt(nonce, bot.secret.encode(), None)).decode()
        self.result = {"status": 2, "bot_appid": bot.id, "user_openid": scanner, "bot_encrypt_secret": sealed}


def _page(qq, call, task):
    require(call.request.headers.get("Accept") == "application/json", "a page for browsers", None, 200)
    return f"{qq.url}/qqbot/openclaw/connect.html?task_id={task}&_wv=2"


def create_bind_task(qq, call):
    key, task = base64.b64decode(call.body.get("key", "")), secrets.token_hex(16)
    if len(key) != 32:
        return {"retcode": 30001, "msg": "invalid key"}
    qq.bind_tasks[_page(qq, call, task)] = BindTask(key)
    return {"retcode": 0, "data": {"task_id": task}}


def poll_bind_result(qq, call):
    task = qq.bind_tasks.get(_page(qq, call, call.body.get("task_id")))
    return {"retcode": 0, "data": task.result} if task else {"retcode": 30002, "msg": "no such task"}
