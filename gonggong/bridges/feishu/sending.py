"""Uploading, sending and replacing messages."""

import asyncio

from gonggong.bridges.contract.failures import Failure, OutcomeUnknown, caused_by
from gonggong.bridges.contract.posts import Envelope, Post, Sent, Upload
from gonggong.bridges.feishu.cards import bare, card_for
from gonggong.bridges.feishu.client import Client, Json, message_path
from gonggong.bridges.feishu.errors import NO_IMAGE, SCOPE_MISSING, TARGET_GONE
from gonggong.bridges.feishu.markup import compact
from gonggong.bridges.feishu.streaming import LiveCard

MAX_IMAGE = 10_000_000


async def prepare(client: Client, post: Post) -> Json:
    if post.upload:
        return await _upload(client, post.upload)
    if post.live and not post.plain:
        try:
            return (await LiveCard.create(client, post)).stored
        except Failure as failure:
            if not caused_by(failure, SCOPE_MISSING):  # without CardKit, an ordinary card is replaced each time
                raise
    return {}


async def _upload(client: Client, upload: Upload) -> Json:
    try:
        data = (
            upload.content if isinstance(upload.content, bytes) else await asyncio.to_thread(upload.content.read_bytes)
        )
    except OSError:
        raise Failure("feishu_file_gone") from None
    if not data:
        raise Failure("feishu_file_empty")
    if upload.is_image and len(data) <= MAX_IMAGE:
        try:
            image = await client.call("POST", "/im/v1/images", data={"image_type": "message"}, files={"image": data})
            return {"type": "image", "content": {"image_key": image["image_key"]}}
        except Failure as failure:
            if not caused_by(failure, NO_IMAGE):
                raise
    form = {"file_type": "stream", "file_name": upload.name}
    file = await client.call("POST", "/im/v1/files", data=form, files={"file": data})
    return {"type": "file", "content": {"file_key": file["file_key"]}}


async def send(client: Client, envelope: Envelope, post: Post) -> Sent:
    prepared, handle = envelope.prepared, {}
    if post.upload:
        kind, content = prepared["type"], prepared["content"]
    elif post.plain:
        kind, content = bare(post)
    elif "card" in prepared:
        kind, content, handle = "interactive", {"type": "card", "data": {"card_id": prepared["card"]["id"]}}, prepared
    else:
        kind, content = "interactive", card_for(post)
    message = await _deliver(client, envelope, {"msg_type": kind, "content": compact(content), "uuid": envelope.key})
    return Sent(message["message_id"], handle=handle)


async def _deliver(client: Client, envelope: Envelope, body: Json) -> Json:
    if envelope.reply_to:
        path, reply = message_path(envelope.reply_to, "reply"), body | {"reply_in_thread": envelope.in_thread}
        try:
            return await client.call("POST", path, json=reply, unsure=OutcomeUnknown)
        except Failure as failure:
            if not caused_by(failure, TARGET_GONE):
                raise
    params, body = {"receive_id_type": "chat_id"}, body | {"receive_id": envelope.place.id}
    return await client.call("POST", "/im/v1/messages", params=params, json=body, unsure=OutcomeUnknown)


async def edit(client: Client, envelope: Envelope, sent: Sent, post: Post) -> Sent:
    if stored := sent.handle.get("card") or envelope.prepared.get("card"):
        return Sent(sent.id, handle=(await LiveCard(**stored).show(client, post)).stored)
    await client.call("PATCH", message_path(sent.id), json={"content": compact(card_for(post))})
    return sent
