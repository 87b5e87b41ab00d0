"""Files, in and out."""

import asyncio
import base64
import hashlib
import re
from collections.abc import AsyncGenerator
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import httpx

from gonggong.bridges.contract.events import Place
from gonggong.bridges.contract.failures import Failure, TryLater, caused_by
from gonggong.bridges.contract.hosts import moved_to, trusted
from gonggong.bridges.contract.posts import Upload
from gonggong.bridges.qq.account import MEDIA_DOMAINS, UPLOAD_DOMAINS
from gonggong.bridges.qq.client import TIMEOUT, Client, Json, chat_path, reaching
from gonggong.bridges.qq.errors import BAD_MEDIA, PART_NOT_READY

IMAGE, VIDEO, VOICE, FILE = 1, 2, 3, 4
PLAYED = {".mp4": VIDEO} | dict.fromkeys([".silk", ".mp3", ".wav", ".ogg"], VOICE)
MAX_INLINE = 3_750_000  # 5 MB as base64
FIRST_BYTES = 10_002_432  # that `md5_10m` covers
PART_TRIES, MAX_HOPS = 5, 4
AS_IT_IS = {"Accept-Encoding": "identity"}


async def download(http: httpx.AsyncClient, address: str) -> AsyncGenerator[bytes, None]:
    """QQ gives some addresses as plain HTTP, or with no scheme."""
    scheme = urlsplit(moved_to("qq")).scheme or "https"
    url = re.sub(r"^(https?:)?(//)?", f"{scheme}://", address.strip())
    for _ in range(MAX_HOPS):
        with reaching():
            async with http.stream("GET", trusted("qq", url, MEDIA_DOMAINS), headers=AS_IT_IS, timeout=TIMEOUT) as got:
                if got.next_request:
                    url = str(got.next_request.url)
                    continue
                _check(got)
                async for chunk in got.aiter_raw():
                    yield chunk
                return
    _check(got)


def _check(response: httpx.Response) -> None:
    if not response.is_success:
        kind = TryLater if response.is_server_error else Failure
        raise kind("qq_transfer_failed", status=str(response.status_code))


async def upload(client: Client, place: Place, file: Upload) -> str:
    """Its `file_info`. What QQ will not show or play goes as a plain file."""
    try:
        data = await asyncio.to_thread(file.content.read_bytes) if isinstance(file.content, Path) else file.content
    except OSError:
        raise Failure("qq_file_gone") from None
    kind = IMAGE if file.is_image else PLAYED.get(PurePosixPath(file.name).suffix.lower(), FILE)
    try:
        return await _upload(client, place, {"file_type": kind, "file_name": file.name}, data)
    except Failure as failure:
        if kind == FILE or not caused_by(failure, BAD_MEDIA):
            raise
    return await _upload(client, place, {"file_type": FILE, "file_name": file.name}, data)


async def _upload(client: Client, place: Place, described: Json, data: bytes) -> str:
    if len(data) <= MAX_INLINE:
        body = described | {"file_data": base64.b64encode(data).decode(), "srv_send_msg": False}
    else:
        body = {"upload_id": await _send_parts(client, place, described, data)}
    if not (info := (await client.call("POST", chat_path(place, "files"), body)).get("file_info")):
        raise Failure("qq_unreadable")
    return str(info)


def _md5(data: bytes) -> str:
    return hashlib.md5(data, usedforsecurity=False).hexdigest()


def _checksums(data: bytes) -> Json:
    sha1 = hashlib.sha1(data, usedforsecurity=False).hexdigest()
    return {"file_size": len(data), "md5": _md5(data), "sha1": sha1, "md5_10m": _md5(data[:FIRST_BYTES])}


async def _send_parts(client: Client, place: Place, described: Json, data: bytes) -> str:
    described = described | await asyncio.to_thread(_checksums, data)
    plan = await client.call("POST", chat_path(place, "upload_prepare"), described)
    offset, pause = 0, min(float((plan.get("upload_config") or {}).get("retry_delay") or 1), 5)
    for part in sorted(plan["parts"], key=lambda part: int(part["index"])):  # the first may be 0 or 1
        block = data[offset : offset + (int(part.get("block_size") or 0) or int(plan["block_size"]))]
        offset += len(block)
        url = trusted("qq", part["presigned_url"], UPLOAD_DOMAINS)
        with reaching():
            _check(await client.http.put(url, content=block, timeout=TIMEOUT))
        done = {"upload_id": plan["upload_id"], "part_index": int(part["index"]), "block_size": len(block)}
        await _finish_part(client, place, done | {"md5": _md5(block)}, pause)
    return str(plan["upload_id"])


async def _finish_part(client: Client, place: Place, done: Json, pause: float) -> None:
    for tries_left in reversed(range(PART_TRIES)):
        try:
            await client.call("POST", chat_path(place, "upload_part_finish"), done)
            return
        except TryLater as failure:
            if not (tries_left and caused_by(failure, PART_NOT_READY)):
                raise
        await asyncio.sleep(pause)
