"""What a QQ message holds: words, mentions, files, and other messages."""

import base64
import json
import mimetypes
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import TypedDict

from gonggong.bridges.contract.events import Media, Person
from gonggong.bridges.qq.wire import Attachment, Element, User

FORWARDED = 102
MENTION = re.compile(r"<@!?([\w-]{1,128})>")
FACE = re.compile(r'<faceType=[^<>]*?(?:ext="([^"<>]*)")?\s*/?>')
SIGNED_URL = re.compile(r"https?://[^\s?]{1,200}\?(?:\S{0,2000}&)?rkey=\S+")  # forwarded history spells its files out


class Content(TypedDict):
    words: list[str | Person]
    media: list[Media]
    transcribed: bool


def is_us(mentioned: User) -> bool:
    """A mention of everyone is marked as one of us, too."""
    return mentioned.is_you and mentioned.scope != "all" and bool(mentioned.member_openid or mentioned.id)


def read(message: Element, mentions: list[User]) -> Content:
    """Nobody is addressed by words that are only passed on."""
    inner = list(_nested(message))
    own = _text(message)
    words = [_inert(own)] if message.message_type == FORWARDED or message.ark_data else _words(own, mentions)
    for element in inner:
        if (text := _text(element)) and text not in own:
            words.append("\n" + _inert(": ".join(filter(None, [element.author.username, text]))))
    spoken = [each.asr_refer_text for each in message.attachments if each.asr_refer_text]
    files = [each for element in (message, *inner) for each in element.attachments if each.url or each.voice_wav_url]
    return {
        "words": [word for word in [*words, *(f"\n{text}" for text in spoken)] if word],
        "media": [_media(each) for each in files],
        "transcribed": bool(spoken),
    }


def _nested(element: Element) -> Iterator[Element]:
    for inner in element.msg_elements:
        yield inner
        yield from _nested(inner)


def _text(element: Element) -> str:
    text = element.content.strip() or (element.ark_data.prompt or "[card]" if element.ark_data else "")
    return SIGNED_URL.sub("[file]", FACE.sub(_face, text))


def _face(tag: re.Match[str]) -> str:
    try:
        name = str(json.loads(base64.b64decode(tag[1] or ""))["text"]).encode().decode().strip("[]/")
    except (ValueError, LookupError, TypeError, RecursionError):
        name = ""
    return f"[{name[:40] or 'sticker'}]"


def _inert(text: str) -> str:
    return re.sub("[@＠]", "@\u200b", text)


def _words(text: str, mentions: list[User]) -> list[str | Person]:
    known = {name: user for user in mentions for name in (user.id, user.member_openid)}
    words: list[str | Person] = []
    for position, piece in enumerate(MENTION.split(text)):
        if position % 2 == 0:
            words.append(piece)
        elif piece == "all":
            words.append(Person(id=piece, name=piece))
        elif not (user := known.get(piece)):
            words.append(Person(id=piece, name="?"))
        elif not is_us(user):
            words.append(Person(id=user.member_openid or piece, name=user.username))
    return words


def _media(attachment: Attachment) -> Media:
    kind, size = attachment.content_type, attachment.size
    name = attachment.filename or f"{kind.partition('/')[0] or 'file'}{mimetypes.guess_extension(kind) or ''}"
    if attachment.voice_wav_url:  # the original is SILK, which little else reads
        return Media(name=f"{PurePosixPath(name).stem}.wav", handle={"url": attachment.voice_wav_url})
    return Media(name=name, handle={"url": attachment.url}, size=int(size[:20]) if size.isdecimal() else None)
