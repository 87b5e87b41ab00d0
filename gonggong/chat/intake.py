"""The one way in for a person's message, whatever surface it came from."""

import hashlib
import json
import math
import re
from dataclasses import astuple, dataclass, field
from datetime import timedelta

from django.shortcuts import get_object_or_404
from django.utils import timezone

from gonggong.accounts.limits import check_may_write
from gonggong.accounts.models import User
from gonggong.bots.actions import active_seats
from gonggong.bots.models import Seat
from gonggong.chat.commands import appending, recognise
from gonggong.chat.commands.call import all_seats
from gonggong.chat.commands.deciding import recognise_reply
from gonggong.chat.via import WEB, Via
from gonggong.groups import attachments
from gonggong.groups.access import membership
from gonggong.groups.log import writing_group
from gonggong.groups.messages import check_content, erase, find_mentions, post_message, post_notice
from gonggong.groups.models import Door, Group, Member, Message
from gonggong.protocol.base import Reason
from gonggong.runs import directing
from gonggong.runs.actions import request_run
from gonggong.runs.models import Run
from gonggong.system.db import lock
from gonggong.system.errors import Refusal
from gonggong.system.parameters import parameters
from gonggong.system.wording import word

CARRIES_A_TASK = re.compile(r"\s*[/／]schedule\s", re.IGNORECASE)  # whom the task mentions, it does not address
MINUTE = timedelta(minutes=1)
RECALL_WINDOW = timedelta(hours=24)
LINK_CODE = re.compile(r"/link\s+[0-9A-Z]{10}\s*")


@dataclass(frozen=True)
class Draft:
    client_id: str
    text: str = ""
    quote: str | None = None
    attachments: list[str] = field(default_factory=list)
    append_to: str | None = None

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(astuple(self)).encode()).hexdigest()


def receive(sender: User, group_id: str, draft: Draft, via: Via = WEB) -> Message:
    """Store the message and whatever it sets off, in one transaction. A repeat returns the first message."""
    check_may_write(sender)
    door = via.door or (Door.TOKEN if sender.limited_by else "")
    if door and draft.append_to:
        raise Refusal(403, "door_cannot_direct")
    check_content(draft.text, has_files=bool(draft.attachments))
    mentions, mentioned = find_mentions(group_id, draft.text)  # before the lock: parsing can be slow
    if not via.origin and LINK_CODE.fullmatch(mentions.bare):  # whoever read it here could act as its sender
        raise Refusal(400, "link_code_misplaced")

    with writing_group(group_id):
        author = membership(sender, group_id)
        if first := Message.objects.filter(author=author, client_id=draft.client_id).first():
            if first.digest != draft.digest and not first.recalled:
                raise Refusal(409, "client_id_reused")
            return first
        _check_rate(sender, door)
        quote = _quoted(author.group, draft.quote)
        files = attachments.unsent(author, draft.attachments)
        request = mentions.request or word("prompt_no_words", {}, author.group.language)

        def post(kind: str) -> Message:
            sent = {"text": draft.text, "client_id": draft.client_id, "digest": draft.digest}
            return post_message(
                author, kind, quote=quote, files=files, mentions=mentioned, origin=door or via.origin, **sent
            )

        seats = _addressed_seats(author.group, mentioned, quote)
        if door:
            if via.default_bot:
                seats = [get_object_or_404(active_seats(), group_id=group_id, bot_id=via.default_bot)]
            message = post(Message.Kind.TEXT)
            for seat in seats:
                request_run(seat, sender, message, request)
            return message
        to_people_only = mentioned and not seats and not CARRIES_A_TASK.match(draft.text)
        implied = all_seats(group_id) if via.to_bots and not seats else []
        run: Run | None
        if draft.append_to:
            run = get_object_or_404(author.group.runs, id=draft.append_to)
        elif run := appending.meant_run(draft.text, mentions, group_id, sender, seats, quote):
            request = appending.words(mentions, has_files=bool(files)) or word(
                "prompt_no_words", {}, author.group.language
            )
        if run:
            directing.check_may_append(run, sender)
            directing.append(run, sender, message := post(Message.Kind.TEXT), request)
            return message
        if not to_people_only and (command := recognise(mentions.bare, group_id, seats, via)):
            command(sender, message := post(Message.Kind.COMMAND))
            return message
        if not files and (reply := recognise_reply(mentions.bare, sender, seats or implied, quote, via)):
            reply(message := post(Message.Kind.COMMAND))
            return message
        message = post(Message.Kind.TEXT)
        for seat in seats or (_default_seat(author, implied, via) if via.to_bots else []):
            directing.address(seat, sender, message, request)
        return message


def receive_scheduled(seat: Seat, owner: User, task: str, occasion: Reason, mode_limit: str) -> Run:
    """A bot may have written the task, so it is never read as a command or a mention. The group's lock is held."""
    notice = post_notice(seat.member, occasion.code, **occasion.params)
    return request_run(seat, owner, notice, task, scheduled=True, mode_limit=mode_limit)


def _default_seat(author: Member, seats: list[Seat], via: Via) -> list[Seat]:
    """The surface's choice, or the only bot. It never guesses between several."""
    chosen = [seat for seat in seats if seat.bot_id == via.default_bot] or seats
    if len(chosen) == 1:
        return chosen
    post_notice(
        author, "which_bot" if seats else "no_bots_here", bots=" ".join(f"@{seat.member.name}" for seat in seats)
    )
    return []


def _quoted(group: Group, message_id: str | None) -> Message | None:
    if not message_id:
        return None
    if quote := group.messages.select_related("author").filter(id=message_id).exclude(kind=Message.Kind.NOTICE).first():
        return quote
    raise Refusal(400, "quote_unusable")


def _addressed_seats(group: Group, mentioned: list[str], quote: Message | None) -> list[Seat]:
    """Quoting a bot is the same as mentioning it, and a direct chat needs neither."""
    ids = [*mentioned, quote.author.subject] if quote and quote.author.kind == Member.Kind.BOT else mentioned
    direct = group.kind == Group.Kind.DIRECT
    if not (ids or direct):
        return []
    seats = active_seats().filter(group=group).select_related("bot__owner", "bot__machine")
    return list(seats) if direct else sorted(seats.filter(bot_id__in=ids), key=lambda seat: ids.index(seat.bot_id))


def _check_rate(sender: User, door: str) -> None:
    """Each door is counted apart, so that a noisy program cannot silence its person."""
    lock(f"sender {sender.id}")  # the limit spans groups
    limit, now = parameters()["messages_per_minute"], timezone.now()
    authors = Member.objects.filter(user=sender, active=True).values("id")
    recent = Message.objects.filter(author__in=authors, created_at__gt=now - MINUTE, client_id__isnull=False)
    recent = recent.filter(origin=door) if door else recent.exclude(origin__in=Door.values)
    if recent.count() >= limit:
        blocking = recent.order_by("-created_at").values_list("created_at", flat=True)[limit - 1]
        wait = math.ceil((blocking + MINUTE - now).total_seconds())
        raise Refusal(429, "rate_limited", limit=limit, retry_after=wait)


def check_own(message: Message, user: User) -> None:
    if message.author.user_id != user.id or message.kind == Message.Kind.NOTICE:
        raise Refusal(403, "own_messages_only")


def recall(user: User, message: Message) -> None:
    check_own(message, user)
    with writing_group(message.group_id):
        message.refresh_from_db()
        if message.recalled:
            return
        if timezone.now() - message.created_at > RECALL_WINDOW:
            raise Refusal(409, "recall_too_late")
        take_back(message)


def take_back(message: Message) -> None:
    """The caller holds the group's lock."""
    erase(message)
    directing.take_back(message)
