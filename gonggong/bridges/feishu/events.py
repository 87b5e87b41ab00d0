"""The platform's events, and the messages that its API gives back, as ours."""

import json
import logging

from gonggong.bridges.contract.events import Clicked, Event, Opened, Person, Place, Reacted, Recalled, Said
from gonggong.bridges.feishu.client import Json
from gonggong.bridges.feishu.content import Content

log = logging.getLogger(__name__)

RECEIVED = "im.message.receive_v1"
RECALLED = "im.message.recalled_v1"
REACTED = "im.message.reaction.created_v1"
UNREACTED = "im.message.reaction.deleted_v1"
ADDED = "im.chat.member.bot.added_v1"
CLICKED = "card.action.trigger"

EMOJI_NAMES = {"👍": "THUMBSUP", "✅": "DONE", "👀": "GLANCE", "🎉": "PARTY", "❤️": "HEART", "😂": "LOL"}
EMOJI = {name: emoji for emoji, name in EMOJI_NAMES.items()} | {"CheckMark": "✅", "LAUGH": "😂"}


def events_in(payload: bytes, bot: str) -> list[Event]:
    """`bot` is our app's own open_id. Pushing an unreadable event again would not help, so it gives none."""
    try:
        push = json.loads(payload)
        event = _translate(push["header"]["event_type"], push["header"]["event_id"], push["event"], bot)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        log.warning("Skipped an unreadable event: %s", type(error).__name__)
        return []
    return [event] if event else []


def _translate(kind: str, key: str, body: Json, bot: str) -> Event | None:
    if kind == RECEIVED:
        message, sender = body["message"], body["sender"]
        place = Place(id=message["chat_id"], kind="direct" if message["chat_type"] == "p2p" else "group")
        is_bot = sender["sender_type"] != "user"
        person = Person(id=(sender.get("sender_id") or {}).get("open_id") or sender["sender_type"], is_bot=is_bot)
        return _said(place, person, message, message["message_type"], message["content"], bot)
    if kind == CLICKED:
        action = body["action"]
        return Clicked(
            key=key,
            chat=body["context"]["open_chat_id"],
            sender=Person(id=body["operator"]["open_id"]),
            action=action["value"]["action"],
            words=next(iter((action.get("form_value") or {}).values()), ""),
        )
    if kind == RECALLED:
        return recalled(body)
    if kind in (REACTED, UNREACTED) and body["operator_type"] == "user":
        emoji, person = EMOJI.get(body["reaction_type"]["emoji_type"]), Person(id=body["user_id"]["open_id"])
        return (
            Reacted(key=key, id=body["message_id"], sender=person, emoji=emoji, on=kind == REACTED) if emoji else None
        )
    if kind == ADDED:
        return Opened(key=key, place=Place(id=body["chat_id"], kind="group"))
    return None


def recalled(message: Json) -> Recalled:
    return Recalled(key=f"recalled:{message['message_id']}", chat=message["chat_id"], id=message["message_id"])


def said_in(item: Json, place: Place, bot: str) -> Said:
    """From a chat's history, or a message that was asked for."""
    sender = item["sender"]
    person = Person(id=sender["id"], name=sender.get("sender_name") or "", is_bot=sender["sender_type"] != "user")
    return _said(place, person, item, item["msg_type"], (item.get("body") or {}).get("content", ""), bot)


def _said(place: Place, sender: Person, message: Json, kind: str, source: str, bot: str) -> Said:
    mentioned = {}
    for entry in message.get("mentions") or []:
        open_id = entry["id"].get("open_id") if isinstance(entry["id"], dict) else entry["id"]
        if open_id:
            person = Person(id=open_id, name=entry.get("name") or "", is_bot=entry.get("mentioned_type") == "bot")
            mentioned[entry["key"]] = mentioned[open_id] = person
    content = Content(message["message_id"], mentioned, bot)
    content.read(kind, source)
    thread = message.get("thread_id") or ""
    # Every reply in a thread has its root for a parent. Talk under a bot's card is not meant for the bot.
    quotes = not thread or content.to_app or place.kind == "direct"
    return Said(
        key=message["message_id"],
        id=message["message_id"],
        place=place,
        sender=sender,
        at=int(message.get("create_time") or 0) / 1000,
        words=content.words,
        to_app=content.to_app,
        media=content.media,
        thread=thread,
        quote=(quotes and message.get("parent_id")) or "",
    )
