"""An app sends, changes, recalls and reacts to messages."""

import re

from tests.harness.feishu.api.content import parsed, read_content
from tests.harness.feishu.api.finding import joined_chat, named_message, named_person
from tests.harness.feishu.cards import BadCard
from tests.harness.feishu.errors import field, require
from tests.harness.feishu.ids import now_ms
from tests.harness.feishu.wire import as_item, as_reaction, success


def younger_than(message, seconds):
    return now_ms() - message.created < seconds * 1000


def sent_before(call):
    earlier = call.app.sent_by_uuid.get(field(call.body, "uuid", longest=50, optional=True))
    return earlier and younger_than(earlier, call.app.limits.uuid_seconds) and success(**as_item(earlier, call))


def send(feishu, call):
    id_type = field(call.query, "receive_id_type", among=("chat_id", "open_id", "union_id"))
    receiver = field(call.body, "receive_id")
    if id_type == "chat_id":
        call.chat = feishu.chats.get(receiver)
    else:
        call.chat = feishu.direct(named_person(feishu, call, receiver, id_type), call.app)
    return sent_before(call) or deliver(feishu, call)


def reply(feishu, call):
    if earlier := sent_before(call):
        return earlier
    target, in_thread = named_message(feishu, call), field(call.body, "reply_in_thread", bool, optional=True)
    require(call.chat.allows_threads or not in_thread, 230071)
    require(not (target.thread and target.thread.recalled), 230019, "the thread does not exist")
    return deliver(feishu, call, **{"thread" if in_thread else "quote": target})


def deliver(feishu, call, **place):
    chat = joined_chat(call)
    require(not chat.muted, 230035)
    require(chat.type == "group" or chat.people[0].available, 230013)
    kind, content, details = read_content(feishu, call)
    feishu.rates.spend(chat, call.app.limits.chat_per_second, 230020)
    message = chat.append(call.app, kind, content, **details, **place)
    if uuid := call.body.get("uuid"):
        call.app.sent_by_uuid[uuid] = message
    return success(**as_item(message, call))


def own_message(feishu, call, kinds):
    message = named_message(feishu, call)
    require(message.sender is call.app, 230001, "the message is not this app's")
    require(message.type in kinds, 230001, f"this call does not change a message of type {message.type}")
    return message


def edit(feishu, call):
    message = own_message(feishu, call, ("text", "post"))
    field(call.body, "msg_type", among=("text", "post"))
    require(message.edits < call.app.limits.edits, 230072)
    message.type, content, details = read_content(feishu, call)
    message.edits, message.resources = message.edits + 1, details["resources"]
    message.rewrite(content, details["keys"])
    return success(**as_item(message, call))


def patch(feishu, call):
    message, limits = own_message(feishu, call, ("interactive",)), call.app.limits
    require(younger_than(message, limits.card_seconds), 230031)
    content = parsed(call, "interactive")
    configs = [card.get("config") for card in (message.card.json, content)]
    shared = all(isinstance(config, dict) and config.get("update_multi") is True for config in configs)
    require(shared, 230001, "config.update_multi must be true before and after")
    feishu.rates.spend(message, limits.patches_per_second, 230020)
    try:
        message.card.replace(content)
    except BadCard as error:
        raise error.in_message() from error
    message.updated = now_ms()
    return success()


def recall(feishu, call):
    message = named_message(feishu, call)
    require(message.sender is call.app, 230026)
    require(younger_than(message, call.app.limits.recall_seconds), 230009)
    message.withdraw(call.app)
    return success()


def react(feishu, call):
    message = named_message(feishu, call, recalled=230110)
    emoji = field(field(call.body, "reaction_type", dict), "emoji_type")
    require(re.fullmatch(r"[A-Za-z0-9_]+", emoji), 231001, "emoji_type is a name, such as THUMBSUP")
    if (call.app, emoji) not in message.reactions:
        message.add_reaction(call.app, emoji)
    return success(**as_reaction(message.reacted[message.reactions.index((call.app, emoji))], call.app))


def unreact(feishu, call):
    message = named_message(feishu, call, recalled=230110)
    message.remove_reaction(call.app, lambda reaction: reaction.id == call.path["reaction"])
    return success(reaction_id=call.path["reaction"])
