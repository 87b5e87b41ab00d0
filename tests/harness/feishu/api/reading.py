"""An app reads messages back."""

from tests.harness.feishu.api.finding import joined_chat, named_message, number, page
from tests.harness.feishu.errors import field, require
from tests.harness.feishu.wire import as_item, as_reaction, success

OLDEST_FIRST, NEWEST_FIRST = "ByCreateTimeAsc", "ByCreateTimeDesc"
LAST_SECOND = 10**10 - 1  # a time in milliseconds is past it


def fetch(feishu, call):
    return success(items=[as_item(named_message(feishu, call, recalled=None), call)])


def history(feishu, call):
    """A chat's history holds the roots of its threads, but not their replies."""
    container_type = field(call.query, "container_id_type", among=("chat", "thread"))
    container = field(call.query, "container_id")
    require(container in (feishu.chats if container_type == "chat" else feishu.threads), 230001, "invalid container_id")
    chat = joined_chat(call)
    require(chat.type == "p2p" or "im:message.group_msg" in call.app.scopes, 230027, "need scope: im:message.group_msg")
    if container_type == "thread":
        messages = [message for message in chat.log if message.thread_id == container]
    else:
        start, end = number(call, "start_time", 0, LAST_SECOND), number(call, "end_time", LAST_SECOND, LAST_SECOND)
        messages = [message for message in chat.log if not message.thread and start <= message.created // 1000 <= end]
    if field(call.query, "sort_type", among=(OLDEST_FIRST, NEWEST_FIRST), optional=True) == NEWEST_FIRST:
        messages.reverse()
    return success(**page(call, messages, lambda message: as_item(message, call)))


def reactions(feishu, call):
    message, emoji = named_message(feishu, call, recalled=230110), call.query.get("reaction_type")
    chosen = [reaction for reaction in message.reacted if emoji in (None, reaction.emoji)]
    return success(**page(call, chosen, lambda reaction: as_reaction(reaction, call.app)))
