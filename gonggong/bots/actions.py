"""Every write to bots and seats."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet

from gonggong.accounts.models import User
from gonggong.bots import machines
from gonggong.bots.models import Bot, Machine, Seat
from gonggong.groups.actions import add_member, deactivate_member, rename_member
from gonggong.groups.log import emit, writing_group
from gonggong.groups.models import Group, Member
from gonggong.protocol.base import AgentInfo, Problem
from gonggong.protocol.calls import ListAgents
from gonggong.protocol.orders import CancelWorkspace, ReleaseSeat
from gonggong.system.db import writing
from gonggong.system.errors import Refusal

NEW_CONVERSATION: dict[str, Any] = {
    "session": "",
    "context": None,
    "commands": [],
    "steerable": True,
    "background_seq": 0,
}


def own_bots(owner: User) -> QuerySet[Bot]:
    return owner.bots.filter(deleted=False)


def active_seats() -> QuerySet[Seat]:
    return Seat.objects.filter(member__active=True).select_related("member", "bot", "workspace")


def check_may_host(owner: User, machine: Machine | None) -> None:
    if machine and machine.kind == Machine.Kind.HOSTED and not owner.may_host:
        raise Refusal(403, "hosting_not_allowed")


def find_agent(machine: Machine, name: str) -> AgentInfo:
    """Asks the machine, so call it outside a transaction."""
    inventory = machines.ask_about_agents(machine, ListAgents())
    for agent in inventory.agents:
        if agent.name == name:
            return agent
    if inventory.problem:  # the agent may well be in the file that cannot be read
        raise Problem(inventory.problem.code, **inventory.problem.params)
    raise Refusal(400, "no_such_agent", agent=name, known=", ".join(agent.name for agent in inventory.agents))


def create_bot(owner: User, *, trigger_list: Iterable[User] = (), **fields: Any) -> Bot:
    with writing():
        bot = Bot.objects.create(owner=owner, **fields)
        bot.trigger_list.set(trigger_list)
    return bot


def change_bot(bot: Bot, *, trigger_list: Iterable[User] | None = None, **fields: Any) -> None:
    """A conversation belongs to one agent, and a workspace to one machine."""
    changed = {field for field, value in fields.items() if getattr(bot, field) != value}
    with writing():
        for seat in bot.seats.select_related("member", "bot", "workspace").order_by("group_id"):
            with writing_group(seat.group_id):
                if "machine" in changed:
                    _release(seat)
                    seat.workspace = None
                if "name" in changed and seat.member.active:
                    rename_member(seat.member, fields["name"])
                fresh = NEW_CONVERSATION if changed & {"machine", "agent"} else {}
                change_seat(seat, workspace=seat.workspace, **fresh)
        for field in changed:
            setattr(bot, field, fields[field])
        bot.save(update_fields=changed)
        if trigger_list is not None:
            bot.trigger_list.set(trigger_list)


def seat_bot(group: Group, bot: Bot) -> Seat:
    """A bot that returns to a group finds its workspace and conversation as it left them."""
    with writing_group(group.id):
        member = add_member(group, bot.id, bot.name, kind=Member.Kind.BOT)
        mode = Seat.QueueMode.STEER if group.kind == Group.Kind.DIRECT else Seat.QueueMode.FOLLOWUP
        seat, _ = Seat.objects.get_or_create(member=member, defaults={"group": group, "bot": bot, "queue_mode": mode})
        emit(group.id, "seat.updated", seat.id)
    return seat


def unseat(seat: Seat) -> None:
    with writing_group(seat.group_id):
        deactivate_member(seat.member)
        emit(seat.group_id, "seat.updated", seat.id)
        _release(seat)


def _release(seat: Seat) -> None:
    if seat.workspace and seat.workspace.state == seat.workspace.State.PREPARING:
        machines.send_order(seat.bot.machine_id, CancelWorkspace(workspace=seat.workspace.id))
    machines.send_order(seat.bot.machine_id, ReleaseSeat(seat=seat.id))


def change_seat(seat: Seat, **changes: Any) -> None:
    """The caller holds the group's lock."""
    for field, value in changes.items():
        setattr(seat, field, value)
    seat.save(update_fields=list(changes))
    emit(seat.group_id, "seat.updated", seat.id)
