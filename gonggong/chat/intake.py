"""The one way in for a person's message, whatever surface it came from."""

import math
from datetime import timedelta

from django.utils import timezone

from gonggong.accounts.models import User
from gonggong.bots.actions import active_seats
from gonggong.bots.models import Seat
from gonggong.chat.commands import COMMANDS
from gonggong.chat.mentions import parse_mentions
from gonggong.groups.access import membership, memberships
from gonggong.groups.actions import post_message
from gonggong.groups.log import writing_group
from gonggong.groups.models import Group, Message
from gonggong.runs.actions import request_run
from gonggong.system.errors import Refusal
from gonggong.system.parameters import parameters

MAX_MESSAGE = 32_000
MINUTE = timedelta(minutes=1)


def receive(sender: User, group_id: str, text: str, client_id: str) -> Message:
    """Store the message, and its runs or its command, in one transaction. A repeat returns the first message."""
    group = membership(sender, group_id).group
    if len(text) > MAX_MESSAGE:
        raise Refusal(400, "message_too_long", limit=MAX_MESSAGE, length=len(text))
    if not text.strip():
        raise Refusal(400, "message_empty")
    names = group.members.filter(active=True).values_list("name", flat=True)
    mentions = parse_mentions(text, names if "@" in text or "＠" in text else [])

    with writing_group(group_id):
        author = membership(sender, group_id)  # again, now that nobody can remove them
        if first := Message.objects.filter(author=author, client_id=client_id).first():
            if first.text != text:
                raise Refusal(409, "client_id_reused")
            return first
        _check_rate(sender)
        seats = _addressed_seats(group, mentions.names)
        if command := COMMANDS.get(mentions.words.lower()):
            message = post_message(author, Message.Kind.COMMAND, text=text, client_id=client_id)
            command(author, sender, seats if mentions.names else None)
            return message
        message = post_message(author, Message.Kind.TEXT, text=text, client_id=client_id)
        for seat in seats:
            request_run(seat, sender, message, mentions.request or text)
        return message


def _addressed_seats(group: Group, names: list[str]) -> list[Seat]:
    seats = active_seats().filter(group=group).select_related("bot__owner", "bot__machine")
    if group.kind == Group.Kind.DIRECT:
        return list(seats)
    return sorted(seats.filter(member__name__in=names), key=lambda seat: names.index(seat.member.name)) if names else []


def _check_rate(sender: User) -> None:
    limit, now = parameters()["messages_per_minute"], timezone.now()
    recent = Message.objects.filter(
        author__in=memberships(sender).values("id"), created_at__gt=now - MINUTE, client_id__isnull=False
    )
    if recent.count() >= limit:
        blocking = recent.order_by("-created_at").values_list("created_at", flat=True)[limit - 1]
        raise Refusal(
            429, "rate_limited", limit=limit, retry_after=math.ceil((blocking + MINUTE - now).total_seconds())
        )
