"""A bot's approval mode in one group."""

from gonggong.bots.actions import set_mode
from gonggong.bots.models import Bot
from gonggong.chat.commands.call import Call
from gonggong.runs import policy


def mode(call: Call) -> None:
    _choose(call, {name: name for name in Bot.ApprovalMode.values}, "mode_usage")


def yolo(call: Call) -> None:
    _choose(call, {"on": "yolo", "off": "ask", "auto": "auto"}, "yolo_usage")


def _choose(call: Call, modes: dict[str, str], usage: str) -> None:
    word = call.argument.lower()
    if word not in ("", "status", *modes):
        call.answer(usage)
        return
    for seat in call.targets():
        if word in modes and call.sender.id != seat.bot.owner_id:
            call.answer("owner_sets_mode", bot=seat.member.name, owner=seat.bot.owner.username)
            continue
        if word in modes:
            set_mode(seat, modes[word])
            policy.refresh(seat)
        call.answer(f"mode_{seat.approval_mode}", bot=seat.member.name)
