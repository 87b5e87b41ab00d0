"""Files, in and out, through the encrypted CDN."""

import asyncio
import base64
import hashlib
import secrets
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from pathlib import Path
from urllib.parse import urlencode

import httpx
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7

from gonggong.bridges.contract import hosts
from gonggong.bridges.contract.failures import Failure, OutcomeUnknown, TryLater
from gonggong.bridges.contract.posts import Upload
from gonggong.bridges.wechat import api

USUAL_CDN = "https://novac2c.cdn.weixin.qq.com"
PADDING = PKCS7(128)
UPLOAD_TRIES = 3
TIMEOUT = httpx.Timeout(30, connect=api.CONNECT_SECONDS)
TYPES = {"image": (1, 2), "video": (2, 5), "file": (3, 4)}  # an upload's `media_type`, and then its item's `type`


def _cipher(key: bytes) -> Cipher[modes.ECB]:
    return Cipher(algorithms.AES128(key), modes.ECB())


def _address(full_url: object, action: str, **query: str) -> str:
    return api.trusted(str(full_url or f"{hosts.base_url('wechat', USUAL_CDN)}/c2c/{action}?{urlencode(query)}"))


async def download(http: httpx.AsyncClient, handle: api.Json) -> AsyncGenerator[bytes, None]:
    url = _address(handle["full_url"], "download", encrypted_query_param=handle["encrypt_query_param"])
    async with aclosing(_fetch(http, url)) as chunks:
        if handle["maybe_bare"] and not (handle["hex_key"] or handle["aes_key"]):
            async for chunk in chunks:
                yield chunk
            return
        try:
            decryptor, unpadder = _cipher(_key(handle)).decryptor(), PADDING.unpadder()
            checksum = hashlib.md5(usedforsecurity=False)
            async for chunk in chunks:
                checksum.update(plain := unpadder.update(decryptor.update(chunk)))
                yield plain
            checksum.update(plain := unpadder.update(decryptor.finalize()) + unpadder.finalize())
        except ValueError:
            raise Failure("wechat_wrong_key") from None
    if handle["md5"].lower() not in ("", checksum.hexdigest()):
        raise Failure("wechat_wrong_key")
    yield plain


def _key(handle: api.Json) -> bytes:
    key = handle["hex_key"].encode() or base64.b64decode(handle["aes_key"])
    return key if len(key) == 16 else bytes.fromhex(key.decode())


async def _fetch(http: httpx.AsyncClient, url: str) -> AsyncGenerator[bytes, None]:
    try:
        async with http.stream("GET", url, headers={"Accept-Encoding": "identity"}, timeout=TIMEOUT) as response:
            if (status := response.status_code) != 200:
                raise (TryLater if status >= 500 else Failure)("wechat_http_error", status=str(status))
            async for chunk in response.aiter_raw():
                yield chunk
    except (httpx.HTTPError, httpx.InvalidURL):
        raise TryLater("wechat_cut_off") from None


async def upload(http: httpx.AsyncClient, binding: api.Binding, to: str, file: Upload) -> api.Json:
    """The item that shows it."""
    kind = "image" if file.is_image else "video" if file.name.lower().endswith(".mp4") else "file"
    key, filekey = secrets.token_bytes(16), secrets.token_hex(16)
    ciphertext, size, checksum = await asyncio.to_thread(_encrypt, file.content, key)
    described = {"filekey": filekey, "media_type": TYPES[kind][0], "to_user_id": to, "no_need_thumb": True}
    described |= {"rawsize": size, "rawfilemd5": checksum, "filesize": len(ciphertext), "aeskey": key.hex()}
    try:
        place = await api.call(http, binding, "getuploadurl", described)
    except OutcomeUnknown as failure:  # nobody has seen anything yet
        raise TryLater(failure.reason.code, **failure.reason.params) from None
    url = _address(
        place.get("upload_full_url"), "upload", encrypted_query_param=str(place.get("upload_param")), filekey=filekey
    )
    media = {
        "encrypt_query_param": await _post(http, url, ciphertext),
        "encrypt_type": 1,
        "aes_key": base64.b64encode(key.hex().encode()).decode(),
    }
    sizes: dict[str, api.Json] = {
        "image": {"mid_size": len(ciphertext)},
        "video": {"video_size": len(ciphertext)},
        "file": {"file_name": file.name, "len": str(size)},
    }
    return {"type": TYPES[kind][1], f"{kind}_item": {"media": media} | sizes[kind]}


def _encrypt(content: Path | bytes, key: bytes) -> tuple[bytes, int, str]:
    try:
        plain = content.read_bytes() if isinstance(content, Path) else content
    except OSError:
        raise Failure("wechat_file_gone") from None
    padder, encryptor = PADDING.padder(), _cipher(key).encryptor()
    ciphertext = encryptor.update(padder.update(plain)) + encryptor.update(padder.finalize())
    return ciphertext, len(plain), hashlib.md5(plain, usedforsecurity=False).hexdigest()


async def _post(http: httpx.AsyncClient, url: str, ciphertext: bytes) -> str:
    headers = {"Content-Type": "application/octet-stream"}
    for _ in range(UPLOAD_TRIES):
        with suppress(httpx.HTTPError, httpx.InvalidURL):
            async with http.stream("POST", url, content=ciphertext, headers=headers, timeout=TIMEOUT) as response:
                if response.is_success and "x-encrypted-param" in response.headers:
                    return response.headers["x-encrypted-param"]
                if response.is_client_error:
                    break
    raise Failure("wechat_upload_failed")
