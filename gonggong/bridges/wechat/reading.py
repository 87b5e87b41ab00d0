"""From WeChat's messages to the core's events."""

import hashlib
import json
import logging
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import ValidationError

from gonggong.bridges.contract.events import Media, Opened, Person, Place, Said
from gonggong.bridges.wechat.wire import Content, Item, Reference, Update

FROM_BOT, GENERATING = 2, 1
VOICE_ENDINGS = {5: "amr", 7: "mp3"}

log = logging.getLogger(__name__)


def read_all(updates: Any, person: str) -> Iterator[Said | Opened]:
    for raw in updates if isinstance(updates, list) else []:
        try:
            update = Update.model_validate(raw)
        except ValidationError as error:
            log.warning("WeChat sent a malformed message: %s", [each["loc"] for each in error.errors()[:3]])
            yield from _token_of(raw, person)
            continue
        finished = update.item_list and update.message_state != GENERATING
        if finished and update.message_type != FROM_BOT and not update.group_id:
            name = update.message_id or update.item_list[0].msg_id or alias_of(json.dumps(raw, sort_keys=True))
            yield _said(update, name, update.from_user_id or person)


def _token_of(raw: Any, person: str) -> Iterator[Opened]:
    """A message that cannot be read may still have voided the last context token, and answers need the new one."""
    token = raw.get("context_token") if isinstance(raw, dict) and raw.get("from_user_id") == person else None
    if token and isinstance(token, str) and token.isascii():
        yield Opened(key=alias_of(token), place=Place(id=person, kind="direct"), reply_token=token)


def alias_of(text: str) -> str:
    """Stands in for an id where WeChat gives none."""
    return f"text:{hashlib.sha256(text.encode()).hexdigest()[:32]}"


def _said(update: Update, name: str, sender: str) -> Said:
    said = _message(name, sender, update.item_list)
    more: dict[str, Any] = {"at": update.create_time_ms / 1000, "reply_token": update.context_token}
    more["aliases"] = [item.msg_id for item in update.item_list if item.msg_id not in ("", name)]
    if reference := next((item.ref_msg for item in update.item_list if item.ref_msg), None):
        more |= _quote(reference, sender)
    return said.model_copy(update=more)


def _quote(reference: Reference, sender: str) -> dict[str, Any]:
    item = reference.message_item
    text = item.text_item.text if item.text_item else reference.title
    name = reference.svr_id or item.msg_id or alias_of(text)
    quoted = _message(name, sender, [item])
    quoted = quoted.model_copy(update={"words": quoted.words or [text], "aliases": [alias_of(text)]})
    return {
        "quote": name,
        "quoted": quoted if text or quoted.media or quoted.transcribed else None,
        "excerpt": reference.partial_text.model_dump() if reference.partial_text else "",
    }


def _message(name: str, sender: str, items: Sequence[Item]) -> Said:
    texts = [
        content.text for item in items for content in (item.text_item, item.voice_item) if content and content.text
    ]
    return Said(
        key=name,
        id=name,
        place=Place(id=sender, kind="direct"),
        sender=Person(id=sender),
        words=["\n".join(texts)] if texts else [],
        transcribed=any(item.voice_item and item.voice_item.text for item in items),
        media=[media for item in items for media in _media(item)],
    )


def _media(item: Item) -> Iterator[Media]:
    if item.image_item:
        yield _file("image.jpg", item.image_item, maybe_bare=True)
    if item.video_item:
        yield _file("video.mp4", item.video_item)
    if item.file_item:
        yield _file(item.file_item.file_name or "file", item.file_item)
    if (voice := item.voice_item) and (voice.media.encrypt_query_param or voice.media.full_url or not voice.text):
        yield _file(f"voice.{VOICE_ENDINGS.get(voice.encode_type, 'silk')}", voice)


def _file(name: str, content: Content, *, maybe_bare: bool = False) -> Media:
    handle = content.media.model_dump() | {"hex_key": content.aeskey, "md5": content.md5, "maybe_bare": maybe_bare}
    return Media(name=name, handle=handle, size=int(content.len[:20]) if content.len.isdecimal() else None)
