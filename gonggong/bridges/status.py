"""The lines that /status gives on a group's linked chats."""

from collections import Counter, defaultdict

from django.db.models import Q

from gonggong.bridges.connections import true_state
from gonggong.bridges.models import Chat, Connection, Delivery, Link
from gonggong.bridges.outbox.budget import GAVE_WAY
from gonggong.chat.commands.call import Call
from gonggong.system.wording import word

AMISS = [Delivery.State.HELD, Delivery.State.FAILED, Delivery.State.UNKNOWN]
UP = [Connection.State.ONLINE, Connection.State.DEGRADED]
SPARED = "spared"  # held while sends are left
LISTED = 20


def report(call: Call) -> None:
    group, lines = call.message.group, []
    stuck = Q(state=Delivery.State.PENDING) & (Q(retry_at__isnull=False) | ~Q(chat__connection__state__in=UP))
    rows = Delivery.objects.filter(Q(state__in=AMISS) | stuck, group=group)
    amiss = rows.values_list("chat", "state", "reason__code")
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for chat_id, state, reason in amiss:
        counts[chat_id][SPARED if state == Delivery.State.HELD and reason in GAVE_WAY else state] += 1
    linked = Link.objects.filter(group=group, current=True).select_related("chat__connection", "chat__person__user")
    for link in sorted(linked, key=lambda link: (link.chat_id not in counts, link.id))[:LISTED]:
        chat, connection = link.chat, link.chat.connection
        state = word(f"im_state_{true_state(connection)}", {}, group.language)
        parts = [word(f"im_status_{name}", {"count": n}, group.language) for name, n in sorted(counts[chat.id].items())]
        names = {"connection": connection.name, "chat": chat_label(chat), "state": state}
        lines.append(" ".join([word("im_status_chat", names, group.language), *parts]))
    if lines:
        call.answer("im_status", chats="\n".join(lines))


def chat_label(chat: Chat) -> str:
    """Some platforms give no names."""
    user = not chat.name and chat.person and chat.person.user
    return user.username if user else chat.name or f"…{chat.remote_id.partition('@')[0][-6:]}"
