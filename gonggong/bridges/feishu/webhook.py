"""Events over HTTP. Whatever is not proved to come from the platform gets one and the same refusal."""

import base64
import hashlib
import hmac
import json
from collections.abc import Mapping

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7

from gonggong.bridges.contract.adapter import WebhookAnswer
from gonggong.bridges.feishu.account import App
from gonggong.bridges.feishu.events import events_in

REFUSED = WebhookAnswer({}, status=401)


def decrypt(key: str, encoded: str) -> bytes:
    data, unpadder = base64.b64decode(encoded), PKCS7(128).unpadder()
    cipher = Cipher(algorithms.AES(hashlib.sha256(key.encode()).digest()), modes.CBC(data[:16])).decryptor()
    return unpadder.update(cipher.update(data[16:]) + cipher.finalize()) + unpadder.finalize()


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


def _is_signed(key: str, headers: Mapping[str, str], body: bytes) -> bool:
    prefix = headers.get("x-lark-request-timestamp", "") + headers.get("x-lark-request-nonce", "") + key
    return _same(headers.get("x-lark-signature", ""), hashlib.sha256(prefix.encode() + body).hexdigest())


def answer(app: App, headers: Mapping[str, str], body: bytes, bot: str) -> WebhookAnswer:
    if app.mode != "webhook":
        return WebhookAnswer({}, status=404)
    try:
        payload = decrypt(app.encrypt_key, json.loads(body)["encrypt"]) if app.encrypt_key else body
        push = json.loads(payload)
        if app.verification_token and not _same(push.get("header", push)["token"], app.verification_token):
            return REFUSED
        if push.get("type") == "url_verification":  # the platform does not sign this one
            return WebhookAnswer({"challenge": push["challenge"]})
        if app.encrypt_key and not _is_signed(app.encrypt_key, headers, body):
            return REFUSED
        if push["header"]["app_id"] != app.app_id:
            return REFUSED
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return REFUSED
    # Until we know our own id we cannot tell a mention of it. The platform will push the event again.
    return WebhookAnswer({}, events_in(payload, bot)) if bot else WebhookAnswer({}, status=503)
