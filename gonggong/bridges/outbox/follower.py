"""Reads a group's event log for a link, and queues what its chat should show."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from gonggong.bridges import links, people
from gonggong.bridges.models import Chat, Delivery, Link, RemoteMessage
from gonggong.bridges.outbox.queue import enqueue, tell, touch
from gonggong.bridges.platforms import abilities_in
from gonggong.groups import log
from gonggong.groups.access import memberships
from gonggong.groups.models import Event, Member, Message
from gonggong.runs.models import Approval, Question, Run
from gonggong.system.db import writing

BATCH = 200
STALE = timedelta(days=1)  # chatter that a stopped connection missed is not sent once it is this old
Kind = Delivery.Kind


def follow_all(connection_id: str) -> None:
    """As far as the logs reach now, or a busy group would keep the sends from starting. Later events wake it again."""
    behind = Link.objects.filter(chat__connection=connection_id, seq__lt=F("group__seq"))
    for link in behind.select_related("chat__connection").annotate(head=F("group__seq")):
        for _ in range(link.seq, link.head, BATCH):
            if not _may_read(link):
                _cut_off(link)
                break
            follow(link)


def drop_stale(connection_id: str) -> None:
    """Before a connection takes up its queue again. What is held has a reason, and stays."""
    untried = {"due__isnull": False, "parts": {}, "reason__isnull": True, "merged": None}
    missed = Delivery.objects.filter(chat__connection=connection_id, essential=False, **untried)
    if (stale := missed.filter(created_at__lt=timezone.now() - STALE)).exists():
        with writing(shared=True):
            stale.update(due=None, state=Delivery.State.SKIPPED)


def _may_read(link: Link) -> bool:
    """A direct chat gets no more than its person could read on the page."""
    if link.chat.kind == Chat.Kind.GROUP:
        return True
    user = link.chat.person and people.admitted(link.chat.person)
    return bool(user and memberships(user).filter(group_id=link.group_id).exists())


def _cut_off(link: Link) -> None:
    with writing():
        links.unlink(link, None)
        if link.current:  # or else their next request would go to another group, with no word of why
            tell(link.chat, "im_left_group", language=link.group.language)


def follow(link: Link, before: int | None = None) -> None:
    with writing(shared=True):
        cursor = Link.objects.filter(id=link.id)
        if (seq := cursor.select_for_update().values_list("seq", flat=True).first()) is None:
            return
        head = log.heads([link.group_id])[link.group_id]
        events = log.events_after(link.group_id, seq, BATCH if before is None else min(BATCH, before - seq))
        for event in events:
            _take(link, event)
        cursor.update(seq=events[-1].seq if events else head)


def _take(link: Link, event: Event) -> None:
    chat, abilities = link.chat, abilities_in(link.chat)
    cards = chat.deliveries.filter(kind=Kind.RUN)
    match event.type:
        case "message.created":
            message = Message.objects.select_related("author").filter(id=event.ref).first()
            if message and message.notice and message.quote_id:
                _answer(link, message)
            elif message and _mirrored(link, message):
                show(chat, message, essential=message.kind == Message.Kind.RUN)
        case "message.updated" if message := Message.objects.filter(id=event.ref).first():
            if message.recalled:
                touch(chat.deliveries.filter(kind=Kind.MESSAGE, ref=message.id))
            if abilities.reactions and message.reactions:
                enqueue(chat, Kind.REACTIONS, message.id, group_id=link.group_id, message=message)
        case "run.updated":
            # Where a card cannot be edited, its answer takes its turn when the run ends.
            touch(
                cards.filter(ref__in=Run.objects.filter(id=event.ref).values("card")), to_the_back=not abilities.edits
            )
        case "approval.updated" | "question.updated":
            kind = event.type.partition(".")[0]
            asks = (Approval if kind == Kind.APPROVAL else Question).objects.filter(id=event.ref)
            card = asks.values_list("run__card", flat=True).first()
            if card and (link.current or cards.filter(ref=card).exists()):
                enqueue(chat, kind, event.ref, group_id=link.group_id, message_id=card)


def _answer(link: Link, notice: Message) -> None:
    """A command's answer goes where it was typed. What a group chat may not read goes to the sender's direct chat."""
    chat = link.chat
    if not RemoteMessage.objects.filter(chat=chat, message=notice.quote_id, theirs=True).exists():
        if _mirrored(link, notice):
            show(chat, notice, essential=False)
        return
    show(chat, notice, essential=True)
    if notice.aside and chat.kind == Chat.Kind.GROUP:
        theirs = chat.connection.chats.filter(kind=Chat.Kind.DIRECT, person__user=notice.author.user_id)
        if direct := theirs.order_by("id").last():
            tell(direct, notice.aside["code"], language=notice.group.language, **notice.aside["params"])


def _mirrored(link: Link, message: Message) -> bool:
    if not link.current or message.copies.filter(chat=link.chat).exists():
        return False
    if message.kind == Message.Kind.RUN:
        return True
    if message.created_at < timezone.now() - STALE:
        return False
    if link.mirror == Link.Mirror.ALL:
        return True
    by_bot = message.kind == Message.Kind.TEXT and message.author.kind == Member.Kind.BOT
    return by_bot or message.triggered.exists() or message.additions.exists()


def show(chat: Chat, message: Message, *, essential: bool) -> None:
    kind = Kind.RUN if message.kind == Message.Kind.RUN else Kind.MESSAGE
    enqueue(chat, kind, message.id, group_id=message.group_id, message=message, essential=essential)
