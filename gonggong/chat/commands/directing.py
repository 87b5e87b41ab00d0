"""Commands about a bot's runs and conversation."""

from collections.abc import Callable

from gonggong.bots import grants
from gonggong.bots.actions import change_seat
from gonggong.bots.models import Seat
from gonggong.chat.commands.call import Call
from gonggong.runs import policy
from gonggong.runs.actions import request_run
from gonggong.runs.ending import stop_run, stopped_by
from gonggong.runs.models import ACTIVE, LIVE, WAITING, RunState
from gonggong.runs.pausing import paused_until
from gonggong.runs.rules import objection

# Packages above this one add their own lines to /status.
MORE_STATUS: list[Callable[[Call], None]] = []


def show_help(call: Call) -> None:
    call.answer("help")


def status(call: Call) -> None:
    if not (seats := call.seats()):
        call.answer("no_bots_here")
    for seat in seats:
        live = seat.runs.filter(state__in=LIVE).first()
        if not live and objection(seat, seat.bot.owner):
            call.answer("status_not_ready", bot=seat.member.name, owner=seat.bot.owner.username)
            continue
        context = seat.context and seat.context["size"] and f"{seat.context['used'] / seat.context['size']:.0%}"
        call.answer(
            f"status_{live.state}" if live else "status_idle",
            bot=seat.member.name,
            requester=live.requester.username if live else "",
            waiting=seat.runs.filter(state__in=WAITING).count(),
            mode=seat.queue_mode,
            approval=seat.approval_mode,
            context=context or "–",
        )
        for run in seat.runs.filter(state=RunState.PAUSED).order_by("id"):
            call.answer(
                "status_paused", bot=seat.member.name, requester=run.requester.username, until=paused_until(run)
            )
    for more in MORE_STATUS:
        more(call)


def list_bots(call: Call) -> None:
    lines = [f"@{seat.member.name} ({seat.bot.agent}) {' '.join(seat.bot.role.split())[:80]}" for seat in call.seats()]
    call.answer("bots_here" if lines else "no_bots_here", bots="\n".join(map(str.strip, lines)))


def stop(call: Call) -> None:
    """Stops the run that each bot is on, or would start next. Those queued behind it go ahead."""
    if call.argument and not call.addressed:  # a misspelt name must not stop everyone's runs
        call.answer("command_takes_nothing", command=call.name)
        return
    queues = (seat.runs.filter(state__in=ACTIVE) for seat in call.seats())
    current = [min(runs, key=lambda run: (run.state not in LIVE, run.id)) for runs in queues if runs]
    for run in current:
        stop_run(run, stopped_by(call.sender))
    if not current:
        call.answer("nothing_to_stop")


def new(call: Call) -> None:
    """Takes effect in its turn: runs that were asked for before it keep the conversation that they were meant for."""
    if call.argument:  # it may be a request, which would be lost along with the conversation
        call.answer("command_takes_nothing", command=call.name)
        return
    for seat in filter(call.allowed, call.targets()):
        change_seat(seat, restart_seq=call.message.seq, restart_pending=True, context=None)
        grants.end_conversation(seat)
        policy.refresh(seat)
        call.answer("new_conversation", bot=seat.member.name)


def compact(call: Call) -> None:
    for seat in call.targets():
        request_run(seat, call.sender, call.message, f"/compact {call.argument}".strip(), command="compact")


def queue(call: Call) -> None:
    mode = call.argument.lower()
    if mode not in ("", "status", *Seat.QueueMode.values):
        call.answer("queue_usage")
    elif mode in ("", "status"):
        for seat in call.targets():
            call.answer(f"queue_{seat.queue_mode}", bot=seat.member.name)
    else:
        for seat in filter(call.allowed, call.targets()):
            change_seat(seat, queue_mode=mode)
            call.answer(f"queue_{mode}", bot=seat.member.name)


def pass_through(call: Call) -> None:
    for seat in call.targets():
        if offers(seat, call.name):
            request_run(seat, call.sender, call.message, f"/{call.name} {call.argument}".strip(), command="agent")
        else:
            call.answer("no_such_command", bot=seat.member.name, command=call.name)


def offers(seat: Seat, name: str) -> bool:
    return any(command["name"] == name for command in seat.commands)
