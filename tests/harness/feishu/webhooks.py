"""Events over HTTP: encrypted and signed when the app has an Encrypt Key."""

import base64
import hashlib
import json
import os
import time

import aiohttp
from cryptography.hazmat.primitives import ciphers, padding

from tests.harness.feishu.ids import compact, new_id


def encrypt(key, plain):
    vector, padder = os.urandom(16), padding.PKCS7(128).padder()
    aes = ciphers.algorithms.AES(hashlib.sha256(key.encode()).digest())
    cipher = ciphers.Cipher(aes, ciphers.modes.CBC(vector)).encryptor()
    return base64.b64encode(vector + cipher.update(padder.update(plain) + padder.finalize()) + cipher.finalize())


def request_for(app, payload):
    """The headers and the body."""
    headers, body = {"Content-Type": "application/json;charset=utf-8"}, compact(payload).encode()
    if app.encrypt_key:
        body = b'{"encrypt":"%s"}' % encrypt(app.encrypt_key, body)
    if app.encrypt_key and payload.get("type") != "url_verification":
        timestamp, nonce = str(int(time.time())), new_id("", 5)
        headers["X-Lark-Request-Timestamp"], headers["X-Lark-Request-Nonce"] = timestamp, nonce
        headers["X-Lark-Signature"] = hashlib.sha256((timestamp + nonce + app.encrypt_key).encode() + body).hexdigest()
    return headers, body


async def post(app, url, payload):
    """The status and the answer."""
    headers, body = request_for(app, payload)
    try:
        async with aiohttp.request("POST", url, headers=headers, data=body, allow_redirects=False) as response:
            return response.status, json.loads(await response.read())
    except ValueError:
        return response.status, None
    except aiohttp.ClientError as error:
        raise ConnectionError(str(error)) from error
