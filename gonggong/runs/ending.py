"""Stopping a run, and all that follows from its end."""

from datetime import datetime

from django.db.models.functions import Left
from django.utils import timezone

from gonggong.accounts.models import User
from gonggong.bots import machines
from gonggong.bots.models import Seat
from gonggong.groups.alerts import alert
from gonggong.groups.log import emit, writing_group
from gonggong.groups.messages import write_reply
from gonggong.groups.models import Alert
from gonggong.protocol.base import MAX_TITLE, Reason
from gonggong.protocol.orders import StopRun
from gonggong.runs import asks, handoffs, queue
from gonggong.runs.actions import change_run, request_run
from gonggong.runs.models import ACTIVE, LIVE, WAITING, Addition, Run, RunState, Step
from gonggong.runs.rules import grounded
from gonggong.usage.models import Usage

LISTED_COMMANDS = 20  # on the card; the steps have them all


def end_run(run: Run, state: str, reason: Reason | None = None) -> None:
    """The caller holds the group's lock. Only a completed run's card becomes a reply."""
    called_off = run.stopping or state == RunState.STOPPED  # it may have completed just as it was being stopped
    if run.started_at and state in (RunState.VOIDED, RunState.REFUSED):  # it had worked before a pause
        state = RunState.FAILED
    closed = close_turn(run, completed=state == RunState.COMPLETED)
    if state == RunState.COMPLETED:
        write_reply(run.card, run.id, run.reply)
    if state == RunState.FAILED:
        alert(run.requester_id, Alert.Kind.FAILED, run.card)
    why_stopped = run.reason if state == RunState.STOPPED else None  # left there by `stop_run`
    stored = reason.model_dump() if reason else why_stopped
    now = timezone.now()
    change_run(run, state=state, reason=stored, ended_at=now, stopping=False, **closed, **end_of_pause(run, now))
    if run.started_at and run.ended_at:
        seconds = round((run.ended_at - run.started_at).total_seconds() - run.paused_seconds, 3)
        Usage.objects.filter(run=run).update(state=state, seconds=seconds)

    for addition in run.additions.filter(state=Addition.State.PENDING):
        lapses = called_off or (reason and reason.code == "bot_removed")
        settle_addition(addition, Addition.State.DROPPED if lapses else Addition.State.REQUEUED)
    handoffs.settle(run, start=state == RunState.COMPLETED and not called_off)
    queue.announce_places(run.seat_id)
    queue.advance_after(run)


def close_turn(run: Run, *, completed: bool = False) -> dict[str, object]:
    """Returns what is to be changed in the run."""
    asks.withdraw(run)
    run.steps.filter(status=Step.Status.RUNNING).update(status=Step.Status.FAILED)
    if not (run.command or run.apart or run.paused_at) and (completed or run.reply or run.steps.exists()):
        _note_heard(run)
    return {"left_at": run.left_at, "step": None, "unreachable_since": None, **_commands(run)}


def end_of_pause(run: Run, now: datetime) -> dict[str, object]:
    """What is to be changed in the run, if anything."""
    if not run.paused_at:
        return {}
    seconds = run.paused_seconds + (now - run.paused_at).total_seconds()
    return {"paused_at": None, "resumes_at": None, "paused_seconds": seconds}


def _note_heard(run: Run) -> None:
    """Its agent has had the prompt, so the next need not repeat it."""
    seat = Seat.objects.filter(id=run.seat_id)
    seat.filter(background_seq__lt=run.trigger.seq).update(background_seq=run.trigger.seq)
    if run.seat.undone and run.started_at:
        seat.update(undone=[note for note in run.seat.undone if note["at"] > run.started_at.timestamp()])


def _commands(run: Run) -> dict[str, object]:
    ran = list(
        run.steps.exclude(command="").order_by("number").values_list(Left("command", MAX_TITLE), "exit_code", "status")
    )
    last = [
        {"command": command, "exit_code": code, "status": status} for command, code, status in ran[-LISTED_COMMANDS:]
    ]
    return {"commands": last, "command_count": len(ran)}


def settle_addition(addition: Addition, state: str) -> None:
    """The caller holds the group's lock, and has checked that it is pending: so it is requeued at most once."""
    addition.state = Addition.State.DROPPED if state == Addition.State.REQUEUED and addition.message.recalled else state
    addition.save(update_fields=["state"])
    if addition.state == Addition.State.REQUEUED:
        request_run(addition.run.seat, addition.sender, addition.message, addition.request)
    emit(addition.run.group_id, "message.updated", addition.message_id)


def stop_run(run: Run, reason: Reason) -> None:
    """A live run stays live until its machine reports that its commands have ended."""
    with writing_group(run.group_id):
        run.refresh_from_db()
        if run.state in (*WAITING, RunState.PAUSED):
            end_run(run, RunState.STOPPED, reason)
        elif run.state in LIVE and not run.stopping:
            machines.send_order(run.machine_id, StopRun(run=run.id))
            asks.withdraw(run)
            change_run(run, state=RunState.RUNNING, stopping=True, reason=reason.model_dump())


def stop_chain(link: Run, reason: Reason) -> None:
    with writing_group(link.group_id):
        for run in Run.objects.filter(chain=link.chain).only("group"):
            stop_run(run, reason)


def stopped_by(user: User) -> Reason:
    return Reason(code="stopped_by", params={"name": user.username})


def stop_grounded_runs() -> None:
    """Those whose bot's owner has been disabled, or may no longer host, since they started."""
    for run in Run.objects.filter(state__in=LIVE, stopping=False).select_related("bot__owner", "bot__machine"):
        if code := grounded(run.bot):
            stop_run(run, Reason(code=code, params={"owner": run.bot.owner.username}))


def abandon_runs(seat: Seat) -> None:
    """For a bot that is leaving the group. The caller holds the group's lock."""
    for run in seat.runs.filter(state__in=ACTIVE).order_by("-id"):
        if not run.started_at:
            end_run(run, RunState.VOIDED, Reason(code="bot_removed"))
        else:
            stop_run(run, Reason(code="bot_removed"))
