"""What a bot says, and whether it may."""

import re
import time

from tests.harness.qq.calls import require, timestamp
from tests.harness.qq.chats import Message

DUPLICATE, DISAGREES, BAD_KEYBOARD = 40054005, 22006, 40034029
MENTION = re.compile(r'<qqbot-at-user id="([^"]*)"\s*/>')
BODIES = {0: "content", 2: "markdown", 6: "input_notify", 7: "media"}


def send(qq, call):
    body, chat, kind = call.body, call.chat, call.body.get("msg_type")
    require([name for name in BODIES.values() if body.get(name)] == [BODIES.get(kind)], "type and body", DISAGREES)
    message = Message(markdown=kind == 2)
    if kind in (0, 2):
        require(kind == 0 or call.bot.limits.markdown, "no Markdown for this bot", 304036)
        _write(call, message, body["content"] if kind == 0 else body["markdown"].get("content"))
    elif kind == 6:
        require(not chat.is_group and 0 < body["input_notify"].get("input_second", 0) <= 60, "bad typing")
    else:
        file, in_group = call.bot.files.get(body["media"].get("file_info"), (None, None))
        require(file and in_group == chat.is_group, "bad file_info", 304080)
        message.files = [file]
    if "keyboard" in body:
        require(kind == 2 and call.bot.limits.keyboards, "no keyboard here", 305007)
        message.buttons = _buttons(body["keyboard"])
    if reference := body.get("message_reference"):
        message.quote = next((each for each in chat.messages if each.index == reference.get("message_id")), None)
        require(message.quote, "the reference is no index of this chat")
    message.passive = _pay(call)
    if kind != 6:
        chat.messages.append(message)
    return _receipt(message)


def _receipt(message):
    return {"id": message.id, "timestamp": timestamp(), "ext_info": {"ref_idx": message.index}}


def _write(call, message, text):
    limits = call.bot.limits
    require(isinstance(text, str) and text.strip(), "no text")
    require(len(text.encode("utf-16-le")) <= 2 * limits.text_units, "too long", 40054007)
    require(limits.links or not re.search(r"https?://|www\.", text), "a link that is not allowed", 40054010)
    mentioned = MENTION.findall(text) if message.markdown else []
    require(all(name in call.chat.people for name in mentioned), "a mention of nobody here", 40034011)
    message.text, message.mentions = text, [call.chat.people[name] for name in mentioned]


def _buttons(keyboard):
    rows = [row["buttons"] for row in keyboard["content"]["rows"]]
    buttons = [button for row in rows for button in row]
    require(0 < len(rows) <= 5 and all(0 < len(row) <= 5 for row in rows), "5 rows of 5", BAD_KEYBOARD)
    require(len({button["id"] for button in buttons}) == len(buttons), "ids repeat", BAD_KEYBOARD)
    for button in buttons:
        labels = [button["render_data"].get(name, "") for name in ("label", "visited_label")]
        require(all(0 < len(label) <= 10 for label in labels), "a label of 1 to 10 characters", BAD_KEYBOARD)
        require(button["action"]["type"] in (0, 1, 2) and button["action"]["data"], "no action", BAD_KEYBOARD)
    return {button["render_data"]["label"]: button for button in buttons}


def _pay(call):
    body, chat, limits, now = call.body, call.chat, call.bot.limits, time.monotonic()
    if not (fields := [name for name in ("msg_id", "event_id") if body.get(name)]):
        return _pay_proactively(chat, limits, now)
    require(len(fields) == 1, "both msg_id and event_id")
    by_message, number = fields == ["msg_id"], body.get("msg_seq", 1)
    prompt = chat.prompts.get((fields[0], body[fields[0]]))
    require(prompt, f"not a {fields[0]} of this chat", 40034024 if by_message else 40034025)
    require(number not in prompt.numbers, "msg_seq repeats", DUPLICATE)
    window, replies = getattr(limits, f"{chat.kind}_window"), getattr(limits, f"{chat.kind}_replies")
    require(now - prompt.at < window, "the window has closed", 40034005 if by_message else 40034026)
    require(len(prompt.numbers) < replies, "too many replies", 40034128)
    prompt.numbers.add(number)
    return body[fields[0]], number


def _pay_proactively(chat, limits, now):
    def lately(*chats):
        return sum(now - at < 60 for each in chats for at in each.proactive_sends)

    require(chat.proactive, "proactive messages are off", 40034105 if chat.is_group else 40054013)
    require(lately(chat) < limits.proactive_a_minute, "too many to this chat in a minute", 40034100)
    require(lately(*chat.bot.chats.values()) < limits.bot_proactive_a_minute, "too many in a minute", 40034100)
    require(len(chat.proactive_sends) < limits.proactive_a_day, "too many in a day", 40034100)
    chat.proactive_sends.append(now)


def stream(qq, call):
    body, chat, text = call.body, call.chat, call.body.get("content_raw")
    passive = (body.get("msg_id") or body.get("event_id"), body.get("msg_seq", 1))
    require((body.get("input_mode"), body.get("content_type")) == ("replace", "markdown"), "mode or type")
    require(body.get("input_state") in (1, 10) and passive[0], "no state, or nothing that it answers")
    if "stream_msg_id" not in body:
        require(body.get("index") == 0, "a stream begins at 0")
        _write(call, message := Message(markdown=True), text)
        message.passive = _pay(call)
        chat.messages.append(message)
    else:
        message = next((each for each in chat.received if each.id == body["stream_msg_id"]), None)
        require(message and message.passive == passive, "not that stream's id and msg_seq")
        require(body["index"] >= message.pieces, "the index repeats", DUPLICATE)
        require(message.streaming and body["index"] == message.pieces, "the stream has ended, or a piece is missing")
        require(text.startswith(message.text), "what was sent must stay a prefix", 40007)
        _write(call, message, text)
    message.pieces, message.streaming = message.pieces + 1, body["input_state"] == 1
    return _receipt(message) | {"remain_msg_len": call.bot.limits.text_units - len(text)}


def recall(qq, call):
    message = next((each for each in call.chat.received if each.id == call.request.match_info["message"]), None)
    require(message and time.monotonic() - message.at < call.bot.limits.recall_seconds, "gone, or too old")
    call.chat.messages.remove(message)
    return {}


def answer_click(qq, call):
    click = call.bot.clicks.get(call.request.match_info["click"])
    require(click and click.code is None and call.body.get("code") in range(6), "unknown, or answered already")
    require((seconds := time.monotonic() - click.at) < call.bot.limits.click_seconds, "too late")
    click.code, click.seconds = call.body["code"], seconds
    return {}
