"""Requesting a run, and changing one. The caller holds the group's lock."""

from typing import Any

from django.db.models import Count
from django.utils import timezone

from gonggong.accounts.models import User
from gonggong.bots import machines
from gonggong.bots.models import Seat
from gonggong.groups.log import emit
from gonggong.groups.messages import post_message
from gonggong.groups.models import Message
from gonggong.protocol.base import Reason
from gonggong.runs import queue
from gonggong.runs.models import WAITING, Run, RunState
from gonggong.runs.rules import objection
from gonggong.system.parameters import parameters
from gonggong.usage.budgets import runs_spent


def request_run(seat: Seat, requester: User, trigger: Message, request: str, **fields: Any) -> Run:
    """Always leaves a card, which explains itself when the bot will not run."""
    run = Run(group_id=seat.group_id, seat=seat, bot=seat.bot, requester=requester, request=request, **fields)
    run.trigger, run.card = trigger, post_message(seat.member, Message.Kind.RUN)
    run.chain = run.parent.chain if run.parent else run.id
    run.door = run.parent.door if run.parent else trigger.door
    if reason := objection(seat, requester) or queue_full(seat) or no_runs_left(seat, requester):
        run.state, run.reason, run.ended_at = RunState.REFUSED, reason.model_dump(), timezone.now()
    else:
        if not machines.is_online(seat.bot.machine_id):
            run.state, run.unreachable_since = RunState.WAITING_MACHINE, timezone.now()
        queue.dispatch(run.id)
    run.save(force_insert=True)
    emit(run.group_id, "run.updated", run.id)
    return run


def queue_full(seat: Seat) -> Reason | None:
    """Messages that were collected into a waiting run take a place each, and so does a paused run."""
    waiting = seat.runs.filter(state__in=[*WAITING, RunState.PAUSED]).aggregate(
        runs=Count("id", distinct=True), more=Count("additions")
    )
    if (count := sum(waiting.values())) and count >= parameters(seat.group_id)["queue_size"]:
        return Reason(code="queue_full", params={"bot": seat.member.name, "waiting": str(count)})
    return None


def no_runs_left(seat: Seat, requester: User) -> Reason | None:
    return runs_spent(seat, requester, waiting=seat.bot.runs.filter(state__in=WAITING, started_at=None))


def change_run(run: Run, **changes: Any) -> None:
    for field, value in changes.items():
        setattr(run, field, value)
    run.save(update_fields=list(changes))
    emit(run.group_id, "run.updated", run.id)


def add_notice(run: Run, notice: Reason) -> None:
    """A card says each thing once."""
    if (stored := notice.model_dump()) not in run.notices:
        change_run(run, notices=[*run.notices, stored])
