"""Changes to people and bots that reach into runs."""

from typing import Any

from gonggong.accounts.models import User
from gonggong.bots import actions as bots
from gonggong.bots import grants, offers, workspaces
from gonggong.bots.models import Bot, Grant, Seat
from gonggong.groups import actions as groups
from gonggong.groups.access import check_group_admin, check_not_direct
from gonggong.groups.alerts import inbox_changed
from gonggong.groups.log import writing_group
from gonggong.groups.models import Group, Member
from gonggong.runs import asks, policy, queue
from gonggong.runs.ending import abandon_runs
from gonggong.runs.models import LIVE
from gonggong.system.db import writing
from gonggong.system.errors import Refusal


def open_direct_chat(user: User, peer: User | Bot) -> Group:
    if peer == user:
        raise Refusal(400, "chat_with_self")
    with writing():
        group = groups.open_direct_chat(user, peer.id)
        if isinstance(peer, Bot):
            bots.seat_bot(group, peer)
        else:
            groups.add_person(group, peer, user)
    return group


def remove_member(actor: Member, by: User, member: Member) -> None:
    """A person's bots leave with them: only an owner in the group can answer their requests."""
    check_not_direct(actor.group)
    with writing_group(actor.group_id):
        seats = bots.active_seats().filter(group_id=actor.group_id)
        leaving = list(seats.filter(bot__owner_id=member.user_id) if member.user_id else seats.filter(member=member))
        responsible = member.user_id or next((seat.bot.owner_id for seat in leaving), None)
        if actor.user_id != responsible:
            check_group_admin(actor)
        for seat in leaving:
            _remove_seat(seat, by)
        if member.user_id:
            groups.deactivate_member(member, by)


def _remove_seat(seat: Seat, by: User) -> None:
    with writing_group(seat.group_id):
        abandon_runs(seat)
        bots.unseat(seat, by)


def delete_bot(bot: Bot) -> None:
    """Its messages, runs and workspaces stay."""
    with writing():
        for seat in bots.active_seats().filter(bot=bot).order_by("group_id"):
            _remove_seat(seat, bot.owner)
        offers.settle_offer(bot, confirmed=False)
        Bot.objects.filter(id=bot.id).update(deleted=True)
        Bot.objects.filter(stand_in=bot).update(stand_in=None)


def change_bot(bot: Bot, **fields: Any) -> None:
    machine, agent = fields.get("machine", bot.machine), fields.get("agent", bot.agent)
    moving = (machine, agent) != (bot.machine, bot.agent)
    if moving and machine:
        bots.check_may_host(bot.owner, machine)
        bots.find_agent(machine, agent)
    with writing():
        if moving and bot.runs.filter(state__in=LIVE).exists():
            raise Refusal(409, "bot_busy")
        for asked in asks.pending(run__bot=bot):  # those who lose the right to decide must hear of it too
            inbox_changed(asks.deciders(asked).values_list("subject", flat=True))
        bots.change_bot(bot, **fields)
        for seat in bot.seats.order_by("group_id"):
            with writing_group(seat.group_id):
                policy.refresh(seat)
                for asked in asks.pending(run__seat=seat):  # others may decide it now
                    asks.announce(asked)
        queue.advance(bot.id)  # it may now be allowed more runs at once


def change_seat(seat: Seat, approval_mode: str = "", **changes: Any) -> None:
    with writing_group(seat.group_id):
        bots.change_seat(seat, **changes)
        if approval_mode:
            bots.set_mode(seat, approval_mode)
            policy.refresh(seat)


def revoke_grant(grant: Grant, by: User) -> None:
    with writing_group(grant.seat.group_id):
        grants.revoke([grant], by)
        policy.refresh(grant.seat)


def set_workspace(seat: Seat, **choice: str) -> None:
    bots.check_may_host(seat.bot.owner, seat.bot.machine)
    workspace = workspaces.checked_workspace(seat.bot.machine_id, **choice)
    with writing_group(seat.group_id):
        seat.refresh_from_db()
        if seat.runs.filter(state__in=LIVE).exists():
            raise Refusal(409, "bot_busy")
        workspaces.set_workspace(seat, workspace)
