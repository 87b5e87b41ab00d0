"""The lines that /status gives on a group's linked chats."""

from collections import Counter

from gonggong.bridges.connections import true_state
from gonggong.bridges.models import Chat, Delivery, Link
from gonggong.chat.commands.call import Call
from gonggong.system.wording import word

AMISS = [Delivery.State.HELD, Delivery.State.FAILED, Delivery.State.UNKNOWN]


def report(call: Call) -> None:
    group, lines = call.message.group, []
    for link in Link.objects.filter(group=group, current=True).select_related("chat__connection").order_by("id")[:20]:
        chat, connection = link.chat, link.chat.connection
        amiss = Counter(chat.deliveries.filter(group=group, state__in=AMISS).values_list("state", flat=True))
        state = word(f"im_state_{true_state(connection)}", {}, group.language)
        counts = [word(f"im_status_{name}", {"count": amiss[name]}, group.language) for name in AMISS if amiss[name]]
        lines.append(" ".join([f"{connection.name} · {chat_label(chat)}: {state}.", *counts]))
    if lines:
        call.answer("im_status", chats="\n".join(lines))


def chat_label(chat: Chat) -> str:
    return chat.name or f"…{chat.remote_id[-6:]}"
