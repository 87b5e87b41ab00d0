"""Every write that follows from a call, or from finding that none is needed."""

import time
from datetime import timedelta
from typing import Any

from django.db.models import F, Q
from django.utils import timezone

from gonggong.bridges import connections
from gonggong.bridges.contract.failures import (
    ContentRefused,
    Failure,
    OutcomeUnknown,
    Screened,
    SignedOut,
    TryLater,
    Unconfirmed,
    WindowClosed,
)
from gonggong.bridges.contract.posts import Envelope, Sent
from gonggong.bridges.models import Delivery, RemoteMessage, ReplyToken
from gonggong.bridges.outbox import budget
from gonggong.bridges.outbox.parts import (
    FILE,
    PLAIN,
    PROGRESS,
    RETIRED,
    RICH,
    WHOLE,
    Part,
    Step,
    fingerprint,
    read_parts,
)
from gonggong.bridges.outbox.queue import announce, tell, touch
from gonggong.bridges.platforms import abilities_in
from gonggong.bridges.vault import seal
from gonggong.protocol.base import Reason
from gonggong.system import broadcast
from gonggong.system.db import writing
from gonggong.system.errors import Refusal

MAX_PAUSE = 60
FILE_HELD, FILE_ROUNDS = "im_held_file", 3
State = Delivery.State


def _row(delivery: Delivery) -> Any:
    return Delivery.objects.filter(id=delivery.id)


def _show(delivery: Delivery, state: str, reason: Reason | None) -> None:
    stored = reason.model_dump() if reason else None
    for each in [delivery, *delivery.merged.all()]:
        if (each.state, each.reason) != (state, stored):
            _row(each).update(state=state, reason=stored)
            announce(each, state, reason)


def finish(delivery: Delivery, *, live: bool) -> None:
    """It stays in the queue if it has changed meanwhile."""
    parts = [part for slot, part in read_parts(delivery.parts).items() if not slot.startswith(PROGRESS)]
    amiss = next((part for part in parts if part.state in ("failed", "unknown")), None)
    shown = any(part.state in ("sent", "recalled") for part in parts)
    with writing(shared=True):
        _row(delivery).filter(revision=delivery.revision).update(due=None, live=live, attempts=0, retry_at=None)
        _show(
            delivery, amiss.state if amiss else State.SENT if shown else State.SKIPPED, amiss.reason if amiss else None
        )


def rest(delivery: Delivery) -> None:
    with writing(shared=True):
        _row(delivery).filter(revision=delivery.revision).update(live=False)


def requeue(delivery: Delivery) -> None:
    with writing(shared=True):
        touch(_row(delivery))


def hold(delivery: Delivery, spent: budget.Budget, why: str) -> None:
    """Unless a message has just brought more sends, or it has changed meanwhile."""
    with writing(shared=True):
        unchanged = _row(delivery).select_for_update().filter(revision=delivery.revision)
        if budget.newest(delivery.chat, lock=True) == spent.newest and unchanged.first():
            _show(delivery, State.HELD, Reason(code=why))


def merge(head: Delivery, others: list[Delivery]) -> None:
    ids = [each.id for each in others]
    Delivery.objects.filter(digest_of__in=ids).update(digest_of=head)
    Delivery.objects.filter(id__in=ids).update(digest_of=head, due=None, live=False)
    _row(head).update(essential=head.essential or any(each.essential for each in others))


def give_up(delivery: Delivery, step: Step) -> None:
    """It may have arrived, and a repeat could show it twice."""
    with writing(shared=True):
        _keep(delivery, {step.slot: step.part.but(state="unknown", reason=Reason(code="im_outcome_unknown"))})


def _keep(delivery: Delivery, parts: dict[str, Part], **more: Any) -> None:
    delivery.parts |= {slot: part.model_dump(exclude_defaults=True) for slot, part in parts.items()}
    _row(delivery).update(parts=delivery.parts, **more)


def begin(delivery: Delivery, step: Step, envelope: Envelope, token: ReplyToken | None) -> None:
    """Before a first try, so that after a crash the same is tried again, or nothing is. In a transaction."""
    if token:
        budget.spend(token)
    if delivery.state == State.HELD:  # it had given way, and must be finished even if this is the last spare send
        _show(delivery, State.PENDING, None)
    ticket = envelope.ticket and seal([envelope.ticket.token, envelope.ticket.number])
    trying = step.part.but(
        state="trying",
        shows=fingerprint(step.post),
        live=step.post.live,
        tried_at=time.time(),
        token=token and token.id,
        ticket=ticket or "",
        prepared=seal(envelope.prepared) if envelope.prepared else "",
    )
    _keep(delivery, {step.slot: trying})


def succeed(delivery: Delivery, step: Step, envelope: Envelope, sent: Sent) -> None:
    """In a transaction."""
    part = read_parts(delivery.parts).get(step.slot, step.part)
    if step.verb in ("recall", "unreact"):
        part = part.but(state="recalled")
    else:
        part = part.but(state="sent", id=sent.id, handle=seal(sent.handle) if sent.handle else "", reason=None)
    if step.verb == "edit":
        part = part.but(shows=fingerprint(step.post), live=step.post.live)
    if not _row(delivery).exists():  # its chat has been unlinked meanwhile
        return
    _keep(delivery, {step.slot: part}, attempts=0, retry_at=None)
    if step.verb == "send":
        connections.count(delivery.chat.connection_id, "sent")
        if not envelope.ticket and abilities_in(delivery.chat).window:
            budget.note_unprompted(delivery.chat)
    if step.verb == "send" or sent.aliases:
        # A quote of a digest means its last answer.
        answers = Delivery.objects.filter(Q(id=delivery.id) | Q(digest_of=delivery), kind=Delivery.Kind.RUN)
        last = answers.order_by("message__run__ended_at").last() or delivery
        where = {"chat": delivery.chat, "message_id": last.message_id, "in_thread": envelope.in_thread}
        copies = (
            RemoteMessage(remote_id=name, alias=name != sent.id, **where) for name in [sent.id, *sent.aliases] if name
        )
        RemoteMessage.objects.bulk_create(copies, ignore_conflicts=True)


def fail(delivery: Delivery, step: Step, failure: Failure, token: ReplyToken | None) -> None:
    """In a transaction. `token` was to pay for it, and has not if it failed while it was being prepared."""
    part = read_parts(delivery.parts).get(step.slot, step.part) if step.part.state == "new" else step.part
    part = part if part.round == step.part.round else step.part
    if step.verb == "send":
        if isinstance(failure, WindowClosed):
            budget.close(delivery.chat, token.id if token else part.token)
        _fail_send(delivery, step, part, failure)
    elif isinstance(failure, TryLater | SignedOut):
        if not step.post.live:
            _postpone(delivery, failure)
    elif step.verb != "edit":
        _keep(delivery, {step.slot: part.but(state="sent" if step.verb == "react" else "recalled")})
    elif step.post.live:
        _keep(delivery, {step.slot: part.but(frozen=True)})
    elif isinstance(failure, Unconfirmed):
        _keep(delivery, {step.slot: part.but(state="unknown", live=False, reason=failure.reason)})
    elif part.live:  # the answer has yet to be seen
        _keep(delivery, {f"{step.slot}{RETIRED}": part.but(live=False), step.slot: part.afresh()})
    else:
        _keep(delivery, {step.slot: part.but(shows=fingerprint(step.post))})


def _fail_send(delivery: Delivery, step: Step, part: Part, failure: Failure) -> None:
    in_doubt = step.part.state == "trying"  # an earlier try may have arrived
    if isinstance(failure, OutcomeUnknown) or (in_doubt and isinstance(failure, TryLater | SignedOut)):
        _postpone(delivery, failure)
        return
    if part.token and not (in_doubt or isinstance(failure, WindowClosed)):
        budget.refund(part.token)

    if in_doubt and isinstance(failure, ContentRefused) and part.style == RICH and not (step.post.upload or part.live):
        _keep(delivery, {step.slot: part.but(style=PLAIN)})  # under the same key, which is dropped if it had arrived
    elif in_doubt and not isinstance(failure, Screened):
        give_up(delivery, step)
    elif isinstance(failure, TryLater | SignedOut | WindowClosed):
        _keep(delivery, {step.slot: Part(round=part.round, style=part.style)})
        if not isinstance(failure, WindowClosed):
            _postpone(delivery, failure)
    elif isinstance(failure, ContentRefused) and part.style < FILE and not (step.post.upload or step.post.live):
        _keep(delivery, {step.slot: part.afresh(part.style + 1)})
    elif step.slot == WHOLE and part.round + 1 < FILE_ROUNDS and abilities_in(delivery.chat).window:
        _keep(delivery, {step.slot: part.afresh()})  # a guest has no page on which to read it, or to press Resend
        _show(delivery, State.HELD, Reason(code=FILE_HELD))
        tell(delivery.chat, FILE_HELD)
    else:
        _keep(delivery, {step.slot: part.but(state="failed", live=step.post.live, reason=failure.reason)})
        connections.count(delivery.chat.connection_id, "failed")
        if isinstance(failure, Screened) and delivery.message_id and not step.post.live:
            tell(delivery.chat, failure.reason.code, language="", once=True, **failure.reason.params)
        elif step.slot == WHOLE and delivery.group_id:  # its opening has promised it
            tell(delivery.chat, "im_rest_not_sent", once=True)


def _postpone(delivery: Delivery, failure: Failure) -> None:
    seconds = max(getattr(failure, "wait", 0), min(0.5 * 2 ** min(delivery.attempts, 10), MAX_PAUSE))
    _row(delivery).update(attempts=F("attempts") + 1, retry_at=timezone.now() + timedelta(seconds=seconds))
    _show(delivery, State.PENDING, failure.reason)


def resend(delivery: Delivery) -> None:
    """Only the parts that did not arrive, or may not have. The agent is not run again."""
    with writing():
        delivery.refresh_from_db()
        delivery = delivery.digest_of or delivery
        amiss = {
            slot: part.afresh()
            for slot, part in read_parts(delivery.parts).items()
            if part.state in ("failed", "unknown")
        }
        if delivery.state not in (State.FAILED, State.UNKNOWN):
            raise Refusal(409, "im_nothing_to_resend")
        _keep(delivery, amiss)
        _show(delivery, State.PENDING, None)
        touch(_row(delivery))
        broadcast.wake_bridge(delivery.chat.connection_id)
