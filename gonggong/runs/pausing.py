"""A run that meets its provider's limit: a stand-in takes over, or it pauses and later queues for another turn."""

import math
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from django.utils import timezone

from gonggong.bots import machines
from gonggong.bots.actions import active_seats
from gonggong.bots.models import Seat
from gonggong.groups.log import writing_group
from gonggong.protocol.base import Reason
from gonggong.runs import handoffs, queue
from gonggong.runs.actions import add_notice, change_run, no_runs_left, queue_full
from gonggong.runs.ending import close_turn, end_run, settle_addition
from gonggong.runs.models import Addition, Run, RunState
from gonggong.system.parameters import parameters
from gonggong.usage import recording

MAX_BACKOFF = timedelta(hours=1)
MAX_PAUSE = timedelta(days=8)  # a weekly limit ends within this


def meet_limit(run: Run, reason: Reason, resets_at: float | None) -> None:
    """For a live run whose turn has just ended. The caller holds the group's lock."""
    limits, now = parameters(run.group_id), timezone.now()
    if run.stopping:
        end_run(run, RunState.STOPPED)
    elif run.trigger.recalled:  # there is no request left to repeat
        end_run(run, RunState.FAILED, reason)
    elif stand_in := _stand_in(run):
        _hand_to(stand_in, run, reason)
    elif run.turn >= limits["max_pauses"]:
        end_run(run, RunState.FAILED, Reason(code="limit_persists", params=reason.params | {"count": str(run.turn)}))
    elif resets_at and resets_at > (now + MAX_PAUSE).timestamp():
        end_run(
            run, RunState.FAILED, Reason(code="limit_too_long", params=reason.params | {"days": str(MAX_PAUSE.days)})
        )
    elif resets_at and resets_at > now.timestamp():
        _pause(run, reason, datetime.fromtimestamp(math.ceil(resets_at), UTC))
    else:
        _pause(
            run, reason, now + min(timedelta(seconds=limits["limit_backoff_seconds"] << min(run.turn, 12)), MAX_BACKOFF)
        )


def _pause(run: Run, reason: Reason, until: datetime) -> None:
    if run.command:  # its next prompt can hold nothing else
        for addition in run.additions.filter(state=Addition.State.PENDING):
            settle_addition(addition, Addition.State.REQUEUED)
    if not run.apart:
        recording.keep_baseline(run.id, run.seat_id, run.session)
    times = {"paused_at": timezone.now(), "resumes_at": until}
    change_run(run, state=RunState.PAUSED, reason=reason.model_dump(), turn=run.turn + 1, **times, **close_turn(run))
    queue.announce_places(run.seat_id)
    queue.advance_after(run)


def resume_due() -> None:
    """Any number of processes may call this at once."""
    due = Run.objects.filter(state=RunState.PAUSED, resumes_at__lte=timezone.now())
    for run_id, group_id in due.order_by("id").values_list("id", "group_id"):
        with writing_group(group_id):
            for run in due.filter(id=run_id):  # asked again under the lock
                away = None if machines.is_online(run.machine_id) else timezone.now()
                state = RunState.WAITING_MACHINE if away else RunState.QUEUED
                change_run(run, state=state, reason=None, resumes_at=None, unreachable_since=away)
                queue.announce_places(run.seat_id)
                queue.dispatch(run.id)


def paused_until(run: Run) -> str:
    """For a chat, which does not know its reader's time zone."""
    assert run.resumes_at
    zone = ZoneInfo(run.bot.time_zone)
    until = run.resumes_at.astimezone(zone)
    soon = run.paused_at and until - run.paused_at < timedelta(hours=20)
    return f"{until:{'%H:%M' if soon else '%Y-%m-%d %H:%M'}} ({zone})"


def _stand_in(run: Run) -> Seat | None:
    """One that would really start. An agent's own command means nothing to another."""
    if run.command or not run.bot.stand_in_id:
        return None
    if not (seat := active_seats().filter(group_id=run.group_id, bot=run.bot.stand_in_id).first()):
        return None
    limited_too = Run.objects.filter(chain=run.chain, seat=seat, reason__code=handoffs.STOOD_IN).exists()
    hindered = handoffs.obstacle(run, seat) or queue_full(seat) or no_runs_left(seat, run.requester)
    if limited_too or hindered or not machines.is_online(seat.bot.machine_id):
        add_notice(run, Reason(code="stand_in_unavailable", params={"bot": seat.member.name}))
        return None
    return seat


def _hand_to(stand_in: Seat, run: Run, reason: Reason) -> None:
    for addition in run.additions.filter(state=Addition.State.PENDING):
        settle_addition(addition, Addition.State.TAKEN)
    task = "\n\n".join([run.request, *(addition.request for addition in run.taken_additions())])
    end_run(run, RunState.STOPPED, Reason(code=handoffs.STOOD_IN, params=reason.params | {"bot": stand_in.member.name}))
    run.handoffs.create(index=run.handoffs.count(), target=stand_in, task=task)
    handoffs.settle(run, start=True)
