"""Every write to bots and seats."""

from functools import partial
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from gonggong.accounts.models import User
from gonggong.bots import grants, machines
from gonggong.bots.models import LIMITS, Bot, Machine, Seat
from gonggong.groups.access import membership
from gonggong.groups.actions import add_member, deactivate_member, rename_member
from gonggong.groups.log import emit, writing_group
from gonggong.groups.models import Group, Member
from gonggong.protocol.base import AgentInfo, Problem
from gonggong.protocol.calls import ListAgents
from gonggong.protocol.orders import CancelWorkspace, ReleaseSeat
from gonggong.protocol.reports import Inventory
from gonggong.system.audit import audit, list_changes
from gonggong.system.db import writing
from gonggong.system.errors import Refusal

LISTS = ["trigger_list", "approvers", "project_users", "trusted_bots"]
TRUST_SETTINGS = ["trigger_scope", "requesters_decide", "publishes_card"]


def own_bots(owner: User) -> QuerySet[Bot]:
    return owner.bots.filter(deleted=False)


def active_seats() -> QuerySet[Seat]:
    return Seat.objects.filter(member__active=True).select_related("member", "bot__machine", "workspace")


def visible_seat(user: User, group_id: str, bot_id: str) -> Seat:
    return get_object_or_404(active_seats(), group=membership(user, group_id).group, bot_id=bot_id)


def peers(bot: Bot) -> QuerySet[Bot]:
    """The bots that share a group with it, itself among them."""
    beside = active_seats().filter(group__in=active_seats().filter(bot=bot).values("group"))
    return Bot.objects.filter(id__in=beside.values("bot"))


def _check_stand_in(bot: Bot, stand_in: Bot | None) -> None:
    if stand_in and (stand_in == bot or not (own_bots(bot.owner) | peers(bot)).contains(stand_in)):
        raise Refusal(400, "no_such_stand_in")


def check_may_host(owner: User, machine: Machine | None) -> None:
    if machine and machine.kind == Machine.Kind.HOSTED and not owner.may_host:
        raise Refusal(403, "hosting_not_allowed")
    if machine and machine.kind == Machine.Kind.BOUND and machine.owner_id != owner.id:
        raise Refusal(403, "machine_not_yours")
    if machine and machine.revoked:
        raise Refusal(409, "machine_revoked")


def find_agent(machine: Machine, name: str) -> AgentInfo:
    """Asks the machine, so call it outside a transaction. One that is away is taken at its last word."""
    away = machine.inventory and not machines.is_online(machine.id)
    inventory = Inventory(**machine.inventory) if away else machines.ask_about_agents(machine, ListAgents())
    for agent in inventory.agents:
        if agent.name == name:
            return agent
    if inventory.problem:  # the agent may well be in the file that cannot be read
        raise Problem(inventory.problem.code, **inventory.problem.params)
    raise Refusal(400, "no_such_agent", agent=name, known=", ".join(agent.name for agent in inventory.agents))


def create_bot(owner: User, **fields: Any) -> Bot:
    lists = {name: fields.pop(name) for name in LISTS if name in fields}
    with writing():
        if not fields.get("offered_by"):  # an offered bot's settings are audited as the offer and its confirmation
            plain = Bot(owner=owner, name=fields["name"])
            chosen_settings = {field: value for field, value in fields.items() if getattr(plain, field) != value}
            _audit_trust(plain, chosen_settings, {name: set(chosen) for name, chosen in lists.items()})
        bot = Bot.objects.create(owner=owner, **fields)
        _check_stand_in(bot, bot.stand_in)
        for name, chosen in lists.items():
            getattr(bot, name).set(chosen)
    return bot


def change_bot(bot: Bot, **fields: Any) -> None:
    """A conversation belongs to one agent, and a workspace to one machine. Choosing a mode sets it in every group."""
    lists = {name: set(fields.pop(name)) for name in LISTS if name in fields}
    lists = {name: chosen for name, chosen in lists.items() if chosen != set(getattr(bot, name).all())}
    changed = {field: value for field, value in fields.items() if getattr(bot, field) != value}
    _check_stand_in(bot, changed.get("stand_in"))
    with writing():
        for seat in bot.seats.select_related("member", "bot", "workspace").order_by("group_id"):
            with writing_group(seat.group_id):
                if "machine" in changed:
                    _release(seat)
                    seat.workspace = seat.default_workspace = None
                if "name" in changed and seat.member.active:
                    rename_member(seat.member, fields["name"])
                if "approval_mode" in fields:
                    set_mode(seat, fields["approval_mode"] if seat.mode_override else seat.approval_mode)
                    seat.mode_override = ""
                if changed.keys() & {"machine", "agent"}:
                    begin_afresh(seat)
                places = {"workspace": seat.workspace, "default_workspace": seat.default_workspace}
                change_seat(seat, mode_override=seat.mode_override, **places)
        _audit_trust(bot, changed, lists)
        _audit_limits(bot, changed)
        for field, value in changed.items():
            setattr(bot, field, value)
        bot.save(update_fields=changed)
        for name, chosen in lists.items():
            getattr(bot, name).set(chosen)
        grants.revoke_unbacked(bot)


def _audit_trust(bot: Bot, changed: dict[str, Any], lists: dict[str, set[Any]]) -> None:
    if "approval_mode" in changed:
        audit("mode_changed", bot.owner, bot=bot.name, before=bot.approval_mode, after=changed["approval_mode"])
    record = partial(audit, "trust_changed", bot.owner, bot=bot.name)
    for setting in filter(changed.__contains__, TRUST_SETTINGS):
        record(setting=setting, after=changed[setting])
    for setting, chosen in lists.items():
        for kind, one in list_changes(set(getattr(bot, setting).all()), chosen):
            record(setting=setting, kind=kind, item=getattr(one, "username", None) or one.name)
    for kind, door in list_changes(bot.trusted_doors, changed.get("trusted_doors", bot.trusted_doors)):
        record(setting="trusted_doors", kind=kind, item=door)
    for kind, rule in list_changes(bot.deny_rules, changed.get("deny_rules", bot.deny_rules)):
        record(setting="deny_rules", kind=f"rule_{kind}", rule=rule["kind"], item=rule["pattern"])


def _audit_limits(bot: Bot, changed: dict[str, Any]) -> None:
    for setting in filter(changed.__contains__, [*LIMITS, "time_zone"]):
        before, after = ("∞" if value is None else value for value in (getattr(bot, setting), changed[setting]))
        audit("limit_changed", bot.owner, bot=bot.name, setting=setting, before=before, after=after)


def set_mode(seat: Seat, mode: str) -> None:
    """In this group alone. The caller holds the group's lock, and has checked that it is the owner who asks."""
    if mode != seat.approval_mode:
        audit("mode_changed", seat.bot.owner, seat.group, bot=seat.member.name, before=seat.approval_mode, after=mode)
        change_seat(seat, mode_override="" if mode == seat.bot.approval_mode else mode)


def begin_afresh(seat: Seat) -> None:
    """For another agent or workspace. The caller holds the group's lock."""
    grants.end_conversation(seat)
    change_seat(seat, session="", context=None, commands=[], steerable=True, background_seq=0, undone=[])


def seat_bot(group: Group, bot: Bot) -> Seat:
    """A bot that returns to a group finds its workspace and conversation as it left them."""
    with writing_group(group.id):
        member = add_member(group, bot.id, bot.name, bot.owner, kind=Member.Kind.BOT)
        mode = Seat.QueueMode.STEER if group.kind == Group.Kind.DIRECT else Seat.QueueMode.FOLLOWUP
        seat, _ = Seat.objects.get_or_create(member=member, defaults={"group": group, "bot": bot, "queue_mode": mode})
        emit(group.id, "seat.updated", seat.id)
    return seat


def unseat(seat: Seat, by: User) -> None:
    with writing_group(seat.group_id):
        deactivate_member(seat.member, by)
        grants.end_conversation(seat)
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
