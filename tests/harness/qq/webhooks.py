"""Events over HTTP, signed with a key made of the bot's secret."""

import json
import secrets
import time
from itertools import cycle, islice

import httpx
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


def key_of(secret):
    return Ed25519PrivateKey.from_private_bytes(bytes(islice(cycle(secret.encode()), 32)))


def request_for(bot, frame, secret=None):
    """The headers and the body."""
    body, stamp = json.dumps(frame).encode(), str(int(time.time()))
    signature = key_of(secret or bot.secret).sign(stamp.encode() + body).hex()
    headers = {"Content-Type": "application/json", "User-Agent": "QQBot-Callback", "X-Bot-Appid": bot.id}
    return headers | {"X-Signature-Timestamp": stamp, "X-Signature-Ed25519": signature}, body


def post(bot, frame, secret=None):
    """The status and the answer."""
    headers, body = request_for(bot, frame, secret)
    response = httpx.post(bot.webhook, headers=headers, content=body, timeout=60, trust_env=False, verify=False)
    return response.status_code, response.json()


def check_address(bot):
    token, stamp = secrets.token_hex(10), str(int(time.time()))
    status, answer = post(bot, {"op": 13, "d": {"plain_token": token, "event_ts": stamp}})
    assert (status, answer.get("plain_token")) == (200, token)
    key_of(bot.secret).public_key().verify(bytes.fromhex(answer["signature"]), f"{stamp}{token}".encode())
