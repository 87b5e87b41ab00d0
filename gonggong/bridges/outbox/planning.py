"""Chooses a chat's next call. Only the chat's own sender comes here, one call at a time."""

import math
import time
from dataclasses import dataclass, replace
from itertools import takewhile

from django.db.models import QuerySet
from django.utils import timezone

from gonggong.bridges.contract.posts import Envelope, Ticket
from gonggong.bridges.links import group_name
from gonggong.bridges.models import Chat, Delivery, RemoteMessage, ReplyToken
from gonggong.bridges.outbox import digests, records
from gonggong.bridges.outbox.budget import RESERVED, Budget, budget_of, kept_from
from gonggong.bridges.outbox.content import Content, content_of, screen_for
from gonggong.bridges.outbox.parts import Part, Step, next_reaction, next_recall, next_step, read_parts
from gonggong.bridges.platforms import abilities_in, place_of
from gonggong.bridges.vault import unseal
from gonggong.groups.models import Message
from gonggong.system.db import writing

SHORT_WINDOW = 900  # seconds, which a run may well outlast


@dataclass(frozen=True)
class Job:
    delivery: Delivery
    step: Step
    envelope: Envelope
    token: ReplyToken | None = None  # to be spent on it
    postscript: str = ""  # true only now, such as how to get the rest when this is all that the budget allows


def _chat(chat_id: str) -> Chat | None:
    return Chat.objects.select_related("connection").filter(id=chat_id).first()


def _queue(chat: Chat) -> QuerySet[Delivery]:
    return chat.deliveries.filter(due__isnull=False).select_related("group", "message__author").order_by("due", "id")


def next_job(chat_id: str) -> Job | float | None:
    """Or else the seconds until there is one; None when the chat is up to date, or all that is left is held."""
    while chat := _chat(chat_id):
        # Read first, so that a message which releases what was held cannot pay for something behind it.
        budget = budget_of(chat, window) if (window := abilities_in(chat).window) else None
        if not (head := _head(chat, budget)):
            break
        if head.retry_at and (wait := (head.retry_at - timezone.now()).total_seconds()) > 0:
            return wait
        if job := _plan(head, budget):
            return job
    return None


def _head(chat: Chat, budget: Budget | None) -> Delivery | None:
    """With no send to spare, chatter that the platform has put off lets the others by, and held chatter stays held."""
    queue = _queue(chat)
    ready = queue.exclude(state=Delivery.State.HELD)
    head = ready.first()
    if not budget or (head and (head.essential or not head.retry_at)):
        return head
    if budget.token_for(essential=False, essentials_waiting=queue.filter(essential=True).count()):
        return head or queue.exclude(reason__code=records.FILE_HELD).first()
    return head and (ready.filter(essential=True).first() or head)


def _plan(delivery: Delivery, budget: Budget | None) -> Job | None:
    """None once it has dealt with the delivery in some way that needs no call."""
    abilities, parts = abilities_in(delivery.chat), read_parts(delivery.parts)
    if delivery.kind == Delivery.Kind.REACTIONS:
        return _reaction(delivery, parts)
    content = content_of(delivery)
    recalled = delivery.message and delivery.message.recalled and not content.posts
    step = next_recall(parts, abilities) if recalled else next_step(content.posts, parts, abilities)
    if not step or (step.verb == "edit" and step.post.live):  # progress goes by the clock
        records.finish(delivery, live=content.working or bool(step))
        return None
    job = Job(delivery, step, _envelope(delivery, step, content))
    if step.verb != "send":
        return job
    if step.part.state == "trying":
        fresh = time.time() - step.part.tried_at < abilities.repeats_dropped_for
        if fresh and (step.part.ticket or not abilities.repeats_need_ticket):
            return job
        records.give_up(delivery, step)
        return None
    return _pay(job, content, budget) if budget else job


def _pay(job: Job, content: Content, budget: Budget) -> Job | None:
    delivery, queue = job.delivery, _queue(job.delivery.chat)
    essential = delivery.essential and not content.progress
    token = budget.token_for(
        essential=essential, essentials_waiting=queue.filter(essential=True).exclude(id=delivery.id).count()
    )
    why = "im_held" if essential or not budget.left else "im_held_chatter"
    if token and budget.left <= RESERVED and kept_from(delivery):
        token, why = None, "im_held_for_own"
    if not (token or (budget.unprompted and not content.progress)):
        if content.progress:
            records.finish(delivery, live=content.working)
        else:
            records.hold(delivery, budget, why)
        return None
    if others := digests.companions(digests.Waiting(delivery, content), queue, budget):
        with writing(shared=True):
            records.merge(delivery, others)
        return None
    ticket = Ticket(unseal(token.token), token.numbered + 1) if token else None
    last_word = _last_word(job, content, budget) if token and not budget.takes_unprompted else ""
    postscript = "\n".join(filter(None, [_origin(delivery), last_word]))
    return replace(job, envelope=replace(job.envelope, ticket=ticket), token=token, postscript=postscript)


def _origin(delivery: Delivery) -> str:
    """A run still reports to a chat that has moved on, where a plain reply would go to another group."""
    left = delivery.chat.links.filter(group=delivery.group_id, current=False).select_related("group").first()
    if not (left and (reader := delivery.chat.person and delivery.chat.person.user)):
        return ""
    return screen_for(delivery).say("im_from_group", group=group_name(left.group, reader))


def _last_word(job: Job, content: Content, budget: Budget) -> str:
    """A file can carry no words, so the text before it speaks for it."""
    later = list(content.posts.values())[list(content.posts).index(job.step.slot) + 1 :]
    then_left = budget.left - 1 - len(list(takewhile(lambda post: post.upload, later)))
    if then_left <= 0:
        return screen_for(job.delivery).say("im_last_word")
    if content.progress and (seconds := (budget.tokens[-1].expires_at - timezone.now()).total_seconds()) < SHORT_WINDOW:
        return screen_for(job.delivery).say("im_window_closes", minutes=math.ceil(seconds / 60))
    rationed = budget.takes_unprompted is False and then_left <= RESERVED < budget.left
    return screen_for(job.delivery).say("im_last_chatter") if rationed else ""


def _reaction(delivery: Delivery, parts: dict[str, Part]) -> Job | None:
    """Our app stands for everyone who reacted somewhere else."""
    assert delivery.message
    copies = list(delivery.message.copies.filter(chat=delivery.chat, alias=False).order_by("id"))
    there = [reaction for copy in copies for reaction in copy.reactions]
    chosen = delivery.message.reactions.items()
    wanted = {emoji for emoji, people in chosen if any([emoji, person["id"]] not in there for person in people)}
    if copies and (step := next_reaction(wanted, parts)):
        return Job(delivery, step, Envelope(place_of(delivery.chat), delivery.id, reply_to=copies[0].remote_id))
    records.finish(delivery, live=False)
    return None


def _envelope(delivery: Delivery, step: Step, content: Content) -> Envelope:
    part = step.part
    envelope = Envelope(
        place_of(delivery.chat),
        f"{delivery.id}-{step.slot[-12:].replace('~', 'r')}-{part.round}",
        ticket=Ticket(*unseal(part.ticket)) if part.ticket else None,
        repeat=part.state == "trying",
        prepared=unseal(part.prepared) if part.prepared else {},
    )
    copies = _copies(delivery.chat, content.answers) if abilities_in(delivery.chat).quotes else []
    if copies and (copies[0].in_thread or (content.quotes and step.slot == "0")):
        aliases = tuple(copy.remote_id for copy in copies if copy.alias)
        return replace(envelope, reply_to=copies[0].remote_id, reply_aliases=aliases, in_thread=copies[0].in_thread)
    return envelope


def _copies(chat: Chat, message: Message | None) -> list[RemoteMessage]:
    return list(message.copies.filter(chat=chat).order_by("alias", "id")) if message else []


def progress_jobs(chat_id: str) -> list[Job] | None:
    """For the runs that are working; None when there are none. Progress is never queued, so it delays nothing."""
    if not (chat := _chat(chat_id)) or not (cards := list(chat.deliveries.filter(live=True).select_related("group"))):
        return None
    abilities, jobs = abilities_in(chat), []
    for delivery in cards:
        content = content_of(delivery)
        step = next_step(content.posts, read_parts(delivery.parts), abilities)
        if step and step.verb == "edit" and step.post.live:
            jobs.append(Job(delivery, step, _envelope(delivery, step, content)))
        elif step and step.post.live and step.part.state == "new" and delivery.due is None and _spare(chat):
            records.requeue(delivery)  # its first words open a stream
        elif not content.working:
            records.rest(delivery)
    window = abilities.window if abilities.typing_seconds and not jobs else None
    if window and (tokens := budget_of(chat, window).tokens):  # typing promises a message, so one must be possible
        token = tokens[-1]
        envelope = Envelope(place_of(chat), chat.id, ticket=Ticket(unseal(token.token), token.numbered))
        jobs.append(Job(cards[0], Step("type", "", Part()), envelope))
    return jobs


def _spare(chat: Chat) -> bool:
    if not (window := abilities_in(chat).window):
        return True
    return bool(budget_of(chat, window).token_for(essential=False, essentials_waiting=0))
