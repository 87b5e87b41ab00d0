"""Whether a bot will work for someone. Asked when a run is requested, and again when its turn comes."""

from gonggong.accounts.models import User
from gonggong.bots.models import Bot, Machine, Seat, Workspace
from gonggong.protocol.base import Reason
from gonggong.runs.models import Run
from gonggong.usage.budgets import tokens_spent


def objection(seat: Seat, requester: User) -> Reason | None:
    bot = seat.bot
    if code := not_allowed(bot, requester) or grounded(bot) or _no_workspace(seat):
        return Reason(code=code, params={"bot": seat.member.name, "owner": bot.owner.username})
    return tokens_spent(seat, requester)


def not_allowed(bot: Bot, requester: User) -> str | None:
    if requester.id == bot.owner_id:
        return None
    if bot.trigger_scope == Bot.TriggerScope.OWNER:
        return "owner_only"
    if bot.trigger_scope == Bot.TriggerScope.LIST and not bot.trigger_list.contains(requester):
        return "not_on_list"
    return None


def may_direct(run: Run, user: User) -> bool:
    """Whether they may append to a run, steer it, interrupt it or retry it."""
    return user.id in (run.requester_id, run.bot.owner_id)


def grounded(bot: Bot) -> str | None:
    """Why the bot may not work at all."""
    if bot.offered_by_id:
        return "bot_unconfirmed"
    if not bot.machine:
        return "bot_unbound"
    if bot.machine.revoked:
        return "machine_revoked"
    if not bot.owner.is_active:
        return "owner_disabled"
    if bot.machine.kind == Machine.Kind.HOSTED and not bot.owner.may_host:
        return "hosting_withdrawn"
    return None


def _no_workspace(seat: Seat) -> str | None:
    if not seat.workspace:
        return "no_workspace"
    if seat.workspace.state == Workspace.State.FAILED:
        return "workspace_unusable"
    return None
