"""Slash commands. Each runs under its group's lock, with the seats that were named, or None when none was."""

from collections.abc import Callable

from gonggong.accounts.models import User
from gonggong.bots.models import Seat
from gonggong.groups.actions import post_message
from gonggong.groups.models import Member, Message
from gonggong.protocol.base import Reason
from gonggong.runs.actions import stop_run, stopped_by
from gonggong.runs.models import ACTIVE, Run


def stop(author: Member, sender: User, seats: list[Seat] | None) -> None:
    """Stops the run that each bot is on, or would start next. Those queued behind it go ahead."""
    runs = Run.objects.filter(group_id=author.group_id, state__in=ACTIVE)
    if seats is not None:
        runs = runs.filter(seat__in=seats)
    current = {run.seat_id: run for run in sorted(runs, key=lambda run: run.id, reverse=True)}
    for run in current.values():
        stop_run(run, stopped_by(sender))
    if not current:
        post_message(author, Message.Kind.NOTICE, notice=Reason(code="nothing_to_stop").model_dump())


COMMANDS: dict[str, Callable[[Member, User, list[Seat] | None], None]] = {"/stop": stop, "/cancel": stop}
