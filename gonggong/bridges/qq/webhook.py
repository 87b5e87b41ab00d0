"""Events over HTTP. Whatever is not proved to come from QQ gets one and the same refusal."""

import json
import re
from collections.abc import Mapping

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from gonggong.bridges.contract.adapter import WebhookAnswer
from gonggong.bridges.qq.account import App
from gonggong.bridges.qq.events import events_in
from gonggong.bridges.qq.wire import Frame

DISPATCH, RECEIVED, ADDRESS_CHECK = 0, 12, 13
REFUSED = WebhookAnswer({}, status=401)
# Events are signed with the same key, so we sign nothing that could pass for one.
HARMLESS = re.compile(r"[0-9]{1,20} [A-Za-z0-9]{1,64}")


def answer(app: App, headers: Mapping[str, str], body: bytes) -> WebhookAnswer:
    if app.mode != "webhook":
        return WebhookAnswer({}, status=404)
    if headers.get("x-bot-appid", app.app_id) != app.app_id:
        return REFUSED
    key = Ed25519PrivateKey.from_private_bytes((app.app_secret.encode() * 32)[:32])
    try:
        frame = Frame.model_validate(json.loads(body))
        if frame.op == ADDRESS_CHECK:
            stamp, token = frame.d["event_ts"], frame.d["plain_token"]
            if not HARMLESS.fullmatch(f"{stamp} {token}"):
                return REFUSED
            return WebhookAnswer({"plain_token": token, "signature": key.sign(f"{stamp}{token}".encode()).hex()})
        signed = headers["x-signature-timestamp"].encode() + body
        key.public_key().verify(bytes.fromhex(headers["x-signature-ed25519"]), signed)
    except (InvalidSignature, ValueError, LookupError, TypeError, RecursionError):
        return REFUSED
    return WebhookAnswer({"op": RECEIVED}, events_in(frame) if frame.op == DISPATCH else [])
