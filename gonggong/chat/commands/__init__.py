"""Slash commands. Each runs under its group's lock. A slash that opens anything else, such as a path, is text."""

from collections.abc import Callable
from functools import partial

from gonggong.accounts.models import User
from gonggong.bots.models import Seat
from gonggong.chat.commands import deciding, directing, modes
from gonggong.chat.commands.call import Call, all_seats
from gonggong.chat.via import Via
from gonggong.groups.models import Message

# Packages above this one add their own.
COMMANDS: dict[str, Callable[[Call], None]] = {
    "help": directing.show_help,
    "status": directing.status,
    "bots": directing.list_bots,
    "stop": directing.stop,
    "new": directing.new,
    "compact": directing.compact,
    "queue": directing.queue,
    "approve": deciding.approve,
    "deny": deciding.deny,
    "answer": deciding.answer,
    "mode": modes.mode,
    "yolo": modes.yolo,
}
ALIASES = {"cancel": "stop", "reset": "new"}


def recognise(text: str, group_id: str, addressed: list[Seat], via: Via) -> Callable[[User, Message], None] | None:
    """The command that the text gives, ready to be run for its sender and its stored message."""
    if not text.startswith(("/", "／")):
        return None
    word, *rest = text.split(maxsplit=1)
    name = word[1:]
    handler = COMMANDS.get(ALIASES.get(name.lower(), name.lower()))
    if not handler and any(directing.offers(seat, name) for seat in addressed or all_seats(group_id)):
        handler = directing.pass_through
    call = partial(Call, name, "".join(rest), addressed)
    return (lambda sender, message: handler(call(sender, message, via))) if handler else None
