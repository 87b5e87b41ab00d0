"""What people do to runs under way: queue behind them, append, steer, interrupt, retry, and take a request back."""

from gonggong.accounts.models import User
from gonggong.bots import machines
from gonggong.bots.models import Seat
from gonggong.groups import alerts
from gonggong.groups.log import emit, writing_group
from gonggong.groups.models import Message
from gonggong.protocol.base import Reason
from gonggong.protocol.orders import Append
from gonggong.runs import asks, queue
from gonggong.runs.actions import no_runs_left, queue_full, request_run
from gonggong.runs.ending import end_run, settle_addition, stop_run
from gonggong.runs.handoffs import was_taken_over
from gonggong.runs.models import ACTIVE, LIVE, WAITING, Addition, Run, RunState
from gonggong.runs.prompts import Prompt
from gonggong.runs.rules import may_direct, objection
from gonggong.system.errors import Refusal
from gonggong.system.parameters import parameters


def address(seat: Seat, sender: User, message: Message, request: str) -> None:
    """A mention of the seat's bot, handled as its queue mode says. The caller holds the group's lock."""
    mode = seat.queue_mode
    if mode == Seat.QueueMode.FOLLOWUP or objection(seat, sender) or queue_full(seat):
        request_run(seat, sender, message, request)
        return
    live = seat.runs.filter(state__in=LIVE).first()
    waiting = seat.runs.filter(state__in=WAITING, requester=sender, hop=0, turn=0, command="", door="").order_by("id")
    live = live if live and may_direct(live, sender) else None
    same_conversation = seat.runs.filter(card__seq__gt=seat.restart_seq, scheduled=False)  # no /new has been sent since
    if mode == Seat.QueueMode.COLLECT and (last := (waiting & same_conversation).last()):
        _add(last, sender, message, request, Addition.Kind.COLLECT)
    elif (
        mode == Seat.QueueMode.STEER
        and seat.steerable
        and live
        and _takes_more(live)
        and same_conversation.contains(live)
    ):
        _add(live, sender, message, request, Addition.Kind.STEER)
    elif mode == Seat.QueueMode.INTERRUPT and live and not no_runs_left(seat, sender):
        for run in [*waiting.filter(urgent=True), live]:
            stop_run(run, Reason(code="interrupted_by", params={"name": sender.username}))
        request_run(seat, sender, message, request, urgent=True)
        queue.announce_places(seat.id)
    else:
        request_run(seat, sender, message, request)


def _takes_more(run: Run) -> bool:
    unread = run.additions.filter(state=Addition.State.PENDING).count()
    return run.state in LIVE and not (run.stopping or run.command) and unread < parameters(run.group_id)["queue_size"]


def check_may_append(run: Run, sender: User) -> None:
    if not may_direct(run, sender):
        raise Refusal(403, "append_not_allowed")
    if run.state not in LIVE or run.stopping:
        waits = "run_paused" if run.paused_at else "run_not_started"
        raise Refusal(409, waits if run.state in (*WAITING, RunState.PAUSED) else "run_ended")
    if reason := objection(run.seat, sender):
        raise Refusal(403, reason.code, **reason.params)
    if not _takes_more(run):
        raise Refusal(409, "run_takes_no_more")


def check_own_door_run(run: Run, user: User) -> None:
    """An outside program may stop only what came through a door for the same person."""
    if not run.door or run.requester_id != user.id:
        raise Refusal(403, "door_cannot_direct")


def append(run: Run, sender: User, message: Message, request: str) -> None:
    """Interrupt the run, and go on with these words added. The caller holds the lock, and has checked the right."""
    _add(run, sender, message, request, Addition.Kind.APPEND)
    asks.withdraw(run)
    asks.show_whether_waiting(run)


def _add(run: Run, sender: User, message: Message, request: str, kind: str) -> None:
    addition = run.additions.create(message=message, sender=sender, request=request, kind=kind)
    if kind != Addition.Kind.COLLECT:
        prompt = Prompt(run)
        prompt.announce_addition(sender)
        prompt.add_message(message)
        steer = kind == Addition.Kind.STEER
        order = Append(
            run=run.id, key=addition.id, steer=steer, context=prompt.blocks, files=prompt.files, request=request
        )
        machines.send_order(run.machine_id, order)


def append_instead(queued: Run, user: User) -> Run:
    """Move a waiting request into the run that it waits behind, which is returned."""
    with writing_group(queued.group_id):
        queued.refresh_from_db()
        live = queued.seat.runs.filter(state__in=LIVE).first()
        if user.id != queued.requester_id:
            raise Refusal(403, "append_not_allowed")
        if not live or queued.state not in WAITING or queued.command or queued.hop or queued.door or queued.turn:
            raise Refusal(409, "nothing_to_append")
        check_may_append(live, user)
        collected = list(queued.additions.filter(state=Addition.State.PENDING))
        queued.additions.filter(state=Addition.State.PENDING).delete()
        for message, request in [(queued.trigger, queued.request), *((a.message, a.request) for a in collected)]:
            live.additions.filter(message=message).delete()  # a steer that the agent could not take
            append(live, user, message, request)
            emit(live.group_id, "message.updated", message.id)
        end_run(queued, RunState.VOIDED, Reason(code="appended"))
    return live


def retry_run(run: Run, user: User) -> Run:
    """A new run of the same request, with what was added to it. A second click finds the first one's."""
    if not may_direct(run, user):
        raise Refusal(403, "retry_not_allowed")
    with writing_group(run.group_id):
        run.refresh_from_db()
        with_stand_in = was_taken_over(run) and Run.objects.filter(chain=run.chain, state__in=ACTIVE).exists()
        if run.state in ACTIVE or with_stand_in:
            raise Refusal(409, "run_not_ended")
        if again := Run.objects.filter(retry_of=run).first():
            return again
        if not run.seat.member.active:
            raise Refusal(409, "bot_removed")
        if run.trigger.recalled:
            raise Refusal(409, "request_recalled")
        kept = ("command", "parent", "hop", "model", "mode_limit", "scheduled")
        same = {field: getattr(run, field) for field in kept}
        again = request_run(run.seat, run.requester, run.trigger, run.request, retry_of=run, **same)
        added = run.additions.filter(message__recalled=False).exclude(state=Addition.State.REQUEUED)
        for addition in added if again.state in WAITING else []:
            _add(again, addition.sender, addition.message, addition.request, Addition.Kind.COLLECT)
            emit(run.group_id, "message.updated", addition.message_id)
        alerts.see(run.card.alerts.all())
        emit(run.group_id, "run.updated", run.id)
        emit(run.group_id, "message.updated", run.trigger_id)
    return again


def take_back(message: Message) -> None:
    """For a recalled message: what waits is voided, what is live goes on. The caller holds the group's lock."""
    for addition in message.additions.filter(state=Addition.State.PENDING, kind=Addition.Kind.COLLECT):
        settle_addition(addition, Addition.State.DROPPED)
    message.additions.update(request="")
    message.triggered.update(request="")
    for run in message.triggered.filter(state__in=[*WAITING, RunState.PAUSED]):
        end_run(run, RunState.STOPPED if run.turn else RunState.VOIDED, Reason(code="trigger_recalled"))
