"""The encrypted CDN: what phones put there, and what bots upload."""

import base64
import hashlib
import re
import secrets
from dataclasses import dataclass
from urllib.parse import urlencode

from aiohttp import web
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from tests.harness.wechat.calls import require
from tests.harness.wechat.messages import FILE, IMAGE, KINDS, VIDEO, VOICE, File

ITEM_OF_MEDIA_TYPE = {1: IMAGE, 2: VIDEO, 3: FILE, 4: VOICE}
BAD_REQUEST = {"code": None, "status": 400}


@dataclass
class Blob:
    phone: object
    ciphertext: bytes = b""
    declared: dict | None = None  # an upload's `getuploadurl`
    plaintext: bytes = b""


def padded(size):
    return (size // 16 + 1) * 16


def pad(data):
    missing = padded(len(data)) - len(data)
    return data + bytes([missing]) * missing


def cipher(key):
    return Cipher(algorithms.AES(key), modes.ECB())


def new_parameter():
    """With characters that must be escaped in a URL."""
    return f"sample+/{secrets.token_urlsafe()}=&"


def put(phone, data, key_form, url):
    """The fields of an inbound item that lead to `data`."""
    key, parameter = secrets.token_bytes(16), new_parameter()
    phone.wechat.blobs[parameter] = Blob(phone, cipher(key).encryptor().update(pad(data)) if key_form else data)
    media = {"encrypt_query_param": parameter, "encrypt_type": 1}
    if url:
        own = f"{phone.wechat.url}/c2c/download?{urlencode({'encrypted_query_param': parameter})}"
        media = {"encrypt_type": 1, "full_url": own if url is True else url}
    if key_form:
        told = {"hex": key.hex().encode(), "raw": key}.get(key_form, secrets.token_bytes(16))
        media["aes_key"] = base64.b64encode(told).decode()
    return {"media": media} | ({"aeskey": key.hex()} if key_form == "field" else {})


def download(wechat, call):
    blob = wechat.blobs.get(call.query.get("encrypted_query_param"))
    require(blob, "no such file", code=None, status=404)
    return web.Response(body=blob.ciphertext, content_type="application/octet-stream")


def upload_url(wechat, call):
    body, phone = call.body, call.phone
    for name in ("filekey", "aeskey", "rawfilemd5"):
        require(re.fullmatch("[0-9a-f]{32}", str(body.get(name))), f"{name} is not 32 hex digits")
    require(body.get("media_type") in ITEM_OF_MEDIA_TYPE, "unknown media_type")
    require(body.get("to_user_id") == phone.user_id, "unknown to_user_id")
    require(isinstance(body.get("rawsize"), int) and body.get("filesize") == padded(body["rawsize"]), "wrong sizes")
    require(body.get("no_need_thumb") is True, "no thumbnail is described")
    wechat.uploads[parameter := new_parameter()] = Blob(phone, declared=body)
    if not (full := phone.limits.full_upload_urls):
        return {"upload_param": parameter}
    query = urlencode({"encrypted_query_param": parameter, "filekey": body["filekey"]})
    return {"upload_full_url": f"{wechat.url if full is True else full}/c2c/upload?{query}"}


def upload(wechat, call):
    blob = wechat.uploads.get(call.query.get("encrypted_query_param"))
    require(blob and call.query.get("filekey") == blob.declared["filekey"], "no such upload", **BAD_REQUEST)
    require(call.request.content_type == "application/octet-stream", "wrong content type", **BAD_REQUEST)
    require(len(call.body) == blob.declared["filesize"], "wrong filesize", **BAD_REQUEST)
    plain = cipher(bytes.fromhex(blob.declared["aeskey"])).decryptor().update(call.body)
    data = plain[: blob.declared["rawsize"]]
    require(pad(data) == plain, "wrong key or padding", **BAD_REQUEST)
    require(hashlib.md5(data).hexdigest() == blob.declared["rawfilemd5"], "wrong rawfilemd5", **BAD_REQUEST)
    wechat.blobs[parameter := new_parameter()] = Blob(blob.phone, call.body, blob.declared, data)
    return web.Response(headers={"x-encrypted-param": parameter})


def file_of(phone, item):
    """What an outbound item shows."""
    kind = KINDS[item["type"]]
    described = item.get(f"{kind}_item", {})
    media = described.get("media", {})
    blob = phone.wechat.blobs.get(media.get("encrypt_query_param"))
    require(blob and blob.phone is phone and blob.declared, "no such upload")
    declared = blob.declared
    require(ITEM_OF_MEDIA_TYPE[declared["media_type"]] == item["type"], "uploaded as another media_type")
    require(media.get("encrypt_type") == 1, "encrypt_type is not 1")
    require(media.get("aes_key") == base64.b64encode(declared["aeskey"].encode()).decode(), "aes_key is not of the hex")
    if kind == "file":
        require(described.get("file_name") and described.get("len") == str(declared["rawsize"]), "wrong name or len")
    else:
        require(described.get("mid_size" if kind == "image" else "video_size") == declared["filesize"], "wrong size")
    return File(described.get("file_name", ""), blob.plaintext, kind)
