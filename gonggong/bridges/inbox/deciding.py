"""What a chat adds to the rules on who decides. It only ever narrows them."""

from datetime import datetime

from gonggong.accounts.models import User
from gonggong.bridges.models import Chat, Delivery, Identity
from gonggong.bridges.outbox.cards import offered
from gonggong.bridges.outbox.parts import read_parts
from gonggong.bridges.outbox.rendering import Screen
from gonggong.runs import asks
from gonggong.runs.models import Approval
from gonggong.system.errors import Refusal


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
    """The message that releases a held request was written without seeing it, and must not settle it."""
    kind = Delivery.Kind.APPROVAL if isinstance(asked, Approval) else Delivery.Kind.QUESTION
    stored = chat.deliveries.filter(kind=kind, ref=asked.id).values_list("parts", flat=True).first()
    if any(part.held and not 0 < part.tried_at < heard_at.timestamp() for part in read_parts(stored or {}).values()):
        raise Refusal(409, "im_not_seen_yet", number=asked.number)
