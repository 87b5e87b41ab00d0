"""A run's life: requested, started, stopped, ended, retried."""

from typing import Any

from django.utils import timezone

from gonggong.accounts.models import User
from gonggong.bots import machines
from gonggong.bots.models import Bot, Seat
from gonggong.bots.workspaces import describe
from gonggong.groups.access import memberships
from gonggong.groups.actions import post_message, rewrite_message
from gonggong.groups.log import emit, writing_group
from gonggong.groups.models import Message
from gonggong.protocol.base import Reason
from gonggong.protocol.orders import StartRun, StopRun
from gonggong.runs import approvals, prompts, queue
from gonggong.runs.models import ACTIVE, LIVE, WAITING, Run, RunState, Step
from gonggong.runs.rules import objection
from gonggong.system.errors import Refusal
from gonggong.system.parameters import parameters


def request_run(seat: Seat, requester: User, trigger: Message, request: str, retry_of: Run | None = None) -> Run:
    """Always leaves a card, which explains itself when the bot will not run. The caller holds the group's lock."""
    card = post_message(seat.member, Message.Kind.RUN)
    run = Run(group_id=seat.group_id, seat=seat, bot=seat.bot, requester=requester, request=request)
    run.trigger, run.card, run.retry_of = trigger, card, retry_of
    if reason := objection(seat, requester) or _queue_full(seat):
        run.state, run.reason, run.ended_at = RunState.REFUSED, reason.model_dump(), timezone.now()
    else:
        queue.dispatch(run.id)
    run.save(force_insert=True)
    emit(run.group_id, "run.updated", run.id)
    return run


def _queue_full(seat: Seat) -> Reason | None:
    waiting = seat.runs.filter(state__in=WAITING).count()
    if waiting and waiting >= parameters()["queue_size"]:
        return Reason(code="queue_full", params={"bot": seat.member.name, "waiting": str(waiting)})
    return None


def start_run(run_id: str) -> None:
    """Hand the run to its machine, if its turn has come. However often this is called, it starts once."""
    group_id, bot_id = Run.objects.values_list("group_id", "bot_id").get(id=run_id)
    with writing_group(group_id):
        bot = Bot.objects.select_for_update(of=["self"]).select_related("owner", "machine").get(id=bot_id)
        places = queue.places(bot_id)
        if run_id not in places or places[run_id].waiting_for:
            return
        related = ["seat__member", "seat__workspace", "requester", "trigger", "group"]
        run = Run.objects.select_related(*related).get(id=run_id)
        run.bot = run.seat.bot = bot
        if not (run.requester.is_active and memberships(run.requester).filter(group_id=group_id).exists()):
            end_run(run, RunState.VOIDED, Reason(code="requester_left"))
        elif reason := objection(run.seat, run.requester):
            end_run(run, RunState.FAILED if reason.code == "workspace_unusable" else RunState.REFUSED, reason)
        elif machines.is_online(bot.machine_id):
            machines.send_order(bot.machine_id, _start_order(run))
            change_run(run, state=RunState.RUNNING, started_at=timezone.now())
            if len(places) > 1:
                queue.announce_places(run.seat_id)


def _start_order(run: Run) -> StartRun:
    seat, limits = run.seat, parameters()
    assert seat.workspace, "a seat without one is refused"
    context, recap = prompts.surroundings(run, limits["background_messages"])
    return StartRun(
        run=run.id,
        seat=seat.id,
        agent=run.bot.agent,
        model=run.bot.model,
        workspace=describe(seat.workspace),
        session=seat.session,
        context=context,
        recap=recap,
        request=run.request,
        idle_seconds=limits["agent_idle_seconds"],
        stall_seconds=limits["stall_seconds"],
        command_stall_seconds=limits["command_stall_seconds"],
    )


def change_run(run: Run, **changes: Any) -> None:
    """The caller holds the group's lock."""
    for field, value in changes.items():
        setattr(run, field, value)
    run.save(update_fields=list(changes))
    emit(run.group_id, "run.updated", run.id)


def end_run(run: Run, state: str, reason: Reason | None = None) -> None:
    """The caller holds the group's lock. Only a completed run's card becomes a reply."""
    approvals.withdraw(run)
    run.steps.filter(status=Step.Status.RUNNING).update(status=Step.Status.FAILED)
    if state == RunState.COMPLETED:
        rewrite_message(run.card_id, run.group_id, run.reply)
        seq = run.trigger.seq
        Seat.objects.filter(id=run.seat_id, background_seq__lt=seq).update(background_seq=seq)
    why_stopped = run.reason if state == RunState.STOPPED else None  # left there by `stop_run`
    stored = reason.model_dump() if reason else why_stopped
    change_run(run, state=state, reason=stored, ended_at=timezone.now(), stopping=False, step=None)
    queue.announce_places(run.seat_id)
    queue.advance(run.bot_id)


def stop_run(run: Run, reason: Reason) -> None:
    """A live run stays live until its machine reports that its commands have ended."""
    with writing_group(run.group_id):
        run.refresh_from_db()
        if run.state in WAITING:
            end_run(run, RunState.STOPPED, reason)
        elif run.state in LIVE and not run.stopping:
            machines.send_order(run.bot.machine_id, StopRun(run=run.id))
            approvals.withdraw(run)
            change_run(run, state=RunState.RUNNING, stopping=True, reason=reason.model_dump())


def stopped_by(user: User) -> Reason:
    return Reason(code="stopped_by", params={"name": user.username})


def abandon_runs(seat: Seat) -> None:
    """For a bot that is leaving the group. The caller holds the group's lock."""
    for run in seat.runs.filter(state__in=ACTIVE).order_by("-id"):
        if run.state in WAITING:
            end_run(run, RunState.VOIDED, Reason(code="bot_removed"))
        else:
            stop_run(run, Reason(code="bot_removed"))


def retry_run(run: Run, user: User) -> Run:
    """A new run of the same request. A second click finds the first one's."""
    if user.id not in (run.requester_id, run.bot.owner_id):
        raise Refusal(403, "retry_not_allowed")
    with writing_group(run.group_id):
        run.refresh_from_db()
        if run.state in ACTIVE:
            raise Refusal(409, "run_not_ended")
        if again := Run.objects.filter(retry_of=run).first():
            return again
        if not run.seat.member.active:
            raise Refusal(409, "bot_removed")
        again = request_run(run.seat, run.requester, run.trigger, run.request, retry_of=run)
        emit(run.group_id, "run.updated", run.id)
        emit(run.group_id, "message.updated", run.trigger_id)
    return again
