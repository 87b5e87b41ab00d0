"""What a chat adds to the rules on who decides. It only ever narrows them."""

import unicodedata
from datetime import datetime

from gonggong.accounts.models import User
from gonggong.bridges.models import Chat, Delivery, Identity
from gonggong.bridges.outbox.cards import offered
from gonggong.bridges.outbox.parts import PROGRESS, read_parts
from gonggong.bridges.outbox.queue import enqueue
from gonggong.bridges.outbox.rendering import Screen
from gonggong.bridges.platforms import abilities_in
from gonggong.chat.commands.deciding import SHORTCUTS
from gonggong.runs import asks
from gonggong.runs.models import Approval, Question
from gonggong.system.errors import Refusal

RECENT = 50  # cards, among which the last one shown is sought


def check_decision(
    chat: Chat, identity: Identity, approval: Approval, user: User, decision: str, *, pointed_at: bool
) -> None:
    """`pointed_at`: by a click or a quote, rather than by its number alone."""
    connection = chat.connection
    named = identity.remote_id in [*connection.approvers, *connection.admins]
    if connection.approvers and not named and user.id != approval.run.bot.owner_id:
        raise Refusal(403, "im_not_an_approver_here")
    if decision != Approval.Decision.DENY and not offered(Screen(chat, approval.group.language), approval):
        raise Refusal(409, "im_approval_too_long", number=approval.number)
    elsewhere = chat.links.exclude(group=approval.group).values("group")
    if not pointed_at and Approval.objects.filter(state=asks.PENDING, group__in=elsewhere).exists():
        raise Refusal(409, "im_quote_the_card")  # each group numbers its own


def check_seen(chat: Chat, heard_at: datetime, asked: asks.Asked) -> None:
    """Where sends wait their turn, a message that was written before a request went out must not settle it."""
    if not abilities_in(chat).window:
        return
    kind = Delivery.Kind.APPROVAL if isinstance(asked, Approval) else Delivery.Kind.QUESTION
    delivery = enqueue(chat, kind, asked.id, group_id=asked.group_id, message_id=asked.run.card_id)
    if not _shown_at(delivery, heard_at):
        raise Refusal(409, "im_not_seen_yet", number=asked.number)


def check_stray(chat: Chat, heard_at: datetime, group_id: str, text: str) -> None:
    """A `1` for a card that cannot show it is settled, or that is another group's, must not become a request."""
    if not abilities_in(chat).window or unicodedata.normalize("NFKC", text) not in SHORTCUTS:
        return
    kinds = [Delivery.Kind.APPROVAL, Delivery.Kind.QUESTION, Delivery.Kind.RUN]
    recent = chat.deliveries.filter(kind__in=kinds).select_related("digest_of").order_by("-id")[:RECENT]
    last = max(recent, key=lambda delivery: _shown_at(delivery, heard_at), default=None)
    if not last or last.kind == Delivery.Kind.RUN or not _shown_at(last, heard_at):
        return
    if last.group_id != group_id and asks.pending(id=last.ref):
        raise Refusal(409, "im_quote_to_reply")
    if not asks.pending(group_id=group_id):
        kind = Approval if last.kind == Delivery.Kind.APPROVAL else Question
        asks.check_open(kind.objects.get(id=last.ref))


def _shown_at(delivery: Delivery, before: datetime) -> float:
    """0 if it had not gone out by then."""
    parts = read_parts((delivery.digest_of or delivery).parts)
    times = (part.tried_at for slot, part in parts.items() if not slot.startswith(PROGRESS) and part.state != "failed")
    return max((at for at in times if at < before.timestamp()), default=0)
