"""Files: downloads, and uploads in one call or in parts."""

import base64
import hashlib
import secrets
from dataclasses import dataclass

from aiohttp import web

from tests.harness.qq.calls import require
from tests.harness.qq.chats import File

OPENINGS = {1: (b"\x89PNG", b"\xff\xd8", b"GIF8", b"RIFF"), 2: b"\0\0\0", 3: (b"\x02#!SILK", b"ID3", b"RIFF", b"OggS")}


@dataclass
class Part:
    bot: object
    size: int
    data: bytes | None = None
    finished: bool = False


def md5(data):
    return hashlib.md5(data).hexdigest()


def download(qq, call):
    file = qq.transfers[call.request.query["rkey"]]
    return (
        web.Response(status=302, headers={"Location": file.moved_to}) if file.moved_to else web.Response(body=file.data)
    )


def files(qq, call):
    body = call.body
    require(not body.get("srv_send_msg"), "srv_send_msg spends a proactive message")
    if "upload_id" in body:
        body, data = _joined(call)
    else:
        data = base64.b64decode(body.get("file_data", ""))
        require(0 < len(data) <= call.bot.limits.inline_bytes, "empty, or too large for one call", 850031)
    kind = body.get("file_type")
    require(kind in (1, 2, 3, 4) and body.get("file_name"), "no file_type or file_name")
    require(data.startswith(OPENINGS.get(kind, b"")), "not of that type", 850019)
    call.bot.files[info := secrets.token_urlsafe()] = File(body["file_name"], data, kind), call.chat.is_group
    return {"file_uuid": secrets.token_hex(16), "file_info": info, "ttl": 86400}


def prepare(qq, call):
    """Sizes are strings, and the parts in no order."""
    limits, size, parts, listed = call.bot.limits, int(call.body.get("file_size", 0)), {}, []
    require(0 < size <= 200_000_000, "empty, or too large", 850031)
    for index, start in enumerate(range(0, size, limits.block_bytes), limits.first_part):
        part = parts[index] = Part(call.bot, min(limits.block_bytes, size - start))
        qq.transfers[key := secrets.token_hex(12)] = part
        listed.insert(0, {"index": index, "presigned_url": f"{qq.url}/part?rkey={key}", "block_size": str(part.size)})
    call.bot.uploads[upload := secrets.token_hex(8)] = call.body, parts
    config = {"concurrency": 1, "retry_timeout": 300, "retry_delay": 0.01}
    return {"upload_id": upload, "block_size": str(limits.block_bytes), "parts": listed, "upload_config": config}


def put_part(qq, call):
    part = qq.transfers[call.request.query["rkey"]]
    require(len(call.body) == part.size, "not the part's size", None)
    part.data = call.body
    return web.Response()


def _upload(call):
    require(call.body.get("upload_id") in call.bot.uploads, "no such upload")
    return call.bot.uploads[call.body["upload_id"]]


def finish_part(qq, call):
    part = _upload(call)[1].get(call.body.get("part_index"))
    require(part and part.data, "no such part has been put")
    require((int(call.body["block_size"]), call.body["md5"]) == (part.size, md5(part.data)), "not that part")
    part.finished = True
    return {}


def _joined(call):
    described, parts = _upload(call)
    require(all(part.finished for part in parts.values()), "a part is not finished")
    data = b"".join(part.data for part in parts.values())
    sums = {"md5": md5(data), "sha1": hashlib.sha1(data).hexdigest(), "md5_10m": md5(data[:10_002_432])}
    require(sums.items() <= described.items(), "a checksum is wrong")
    return described, data
