"""Polling, sending and typing."""

import asyncio
import base64
import time
from contextlib import suppress

from tests.harness.wechat import cdn
from tests.harness.wechat.calls import CLOSED, OVERTAKEN, STALE, require
from tests.harness.wechat.messages import FILE, IMAGE, TEXT, VIDEO, Message


def cursor_at(phone, position):
    return base64.b64encode(f"{phone.bot_id} {position}".encode()).decode()


async def poll(wechat, call):
    phone, token, cursor = call.phone, call.phone.token, call.body.get("get_updates_buf")
    with wechat.changing():
        cursors = {cursor_at(phone, position): position for position in range(len(phone.updates) + 1)} | {"": 0}
        require(cursor in cursors, "not a cursor of this binding")
        phone.read = start = cursors[cursor]
        if any(other.is_open for other in phone.calls_of("poll") if other is not call):
            phone.violations.append("two polls at once")
    with suppress(TimeoutError):
        async with asyncio.timeout(phone.limits.poll_seconds):
            while phone.token == token and len(phone.updates) == start:
                phone.news.clear()
                await phone.news.wait()
    require(phone.token == token, "session timeout", STALE)
    news = phone.updates[start : start + phone.limits.batch]
    return {
        "msgs": news,
        "get_updates_buf": cursor_at(phone, start + len(news)) if news else "",
        "longpolling_timeout_ms": int(phone.limits.poll_seconds * 1000),
    }


def send(wechat, call):
    phone, wire = call.phone, call.body.get("msg", {})
    require(wire.get("to_user_id") == phone.user_id, "unknown to_user_id")
    require(wire.get("client_id"), "no client_id")
    require((wire.get("message_type"), wire.get("message_state")) == (2, 2), "not a bot's finished message")
    require(len(wire.get("item_list", [])) == 1, "not exactly one item")
    (item,) = wire["item_list"]
    require(item.get("type") in (TEXT, IMAGE, FILE, VIDEO) and "ref_msg" not in item, "not an item that bots send")
    text, files = item.get("text_item", {}).get("text", ""), []
    if item["type"] == TEXT:
        require(text.strip() and len(text.encode("utf-16-le")) <= 2 * phone.limits.text_units, "empty or too long")
    else:
        files = [cdn.file_of(phone, item)]
    spend(phone, wire.get("context_token"))
    phone.messages.append(message := Message(next(wechat.ids), text, True, wire, files))
    phone.typing = False
    return {"message_id": message.id} if phone.limits.tells_ids else {}


def spend(phone, token):
    """To the caller these all look the same."""
    limits, now = phone.limits, time.monotonic()
    known = [update.get("context_token") for update in phone.updates if isinstance(update, dict)]
    recent = sum(message.at > now - 1 for message in phone.received)
    for allowed, reason in (
        (token in known if token else not limits.needs_context_token, "no context_token of this binding"),
        (not token or token == phone.context_token, OVERTAKEN),
        (now - phone.spoke_at < limits.window_seconds, "the window has closed"),
        (phone.sends < limits.sends_per_message, "too many sends for one message"),
        (recent < limits.sends_per_second, "too many sends within a second"),
    ):
        require(allowed, reason, CLOSED, errmsg="prepare failed")
    phone.sends += 1


def config(wechat, call):
    require(call.body.get("ilink_user_id") == call.phone.user_id, "unknown ilink_user_id")
    return {"ret": 0, "typing_ticket": call.phone.typing_ticket}


def typing(wechat, call):
    require(call.body.get("typing_ticket") == config(wechat, call)["typing_ticket"], "wrong typing_ticket")
    require(call.body.get("status") in (1, 2), "unknown status")
    call.phone.typing = call.body["status"] == 1
    return {}


def notify(wechat, call):
    return {"ret": 0}
