"""A bot that an admin makes for someone else. From the first it is theirs alone, and inert until they confirm it."""

from typing import Any

from gonggong.accounts.models import User
from gonggong.bots.actions import check_may_host, create_bot
from gonggong.bots.models import Bot
from gonggong.system import broadcast
from gonggong.system.audit import audit
from gonggong.system.db import writing
from gonggong.system.errors import Refusal


def offer_bot(maker: User, owner: User, **fields: Any) -> Bot:
    """The machine is not asked anything: it is not the maker's to reach."""
    if not maker.is_admin:
        raise Refusal(403, "admin_only")
    if machine := fields.get("machine"):
        check_may_host(owner, machine)
        known = [agent["name"] for agent in machine.inventory.get("agents", [])]
        if fields["agent"] not in known:
            raise Refusal(400, "no_such_agent", agent=fields["agent"], known=", ".join(known))
    with writing():
        bot = create_bot(owner, offered_by=maker, **fields)
        _note("bot_offered", maker, bot)
    return bot


def settle_offer(bot: Bot, *, confirmed: bool) -> None:
    """Does nothing for a bot that is not on offer. Declining is deleting, which is the caller's to do."""
    with writing():
        if Bot.objects.filter(id=bot.id, offered_by__isnull=False).update(offered_by=None):
            _note("bot_confirmed" if confirmed else "bot_declined", bot.owner, bot)
    bot.offered_by = None


def _note(action: str, actor: User, bot: Bot) -> None:
    audit(action, actor, bot=bot.name, owner=bot.owner.username)
    broadcast.passing("bot.updated", {"id": bot.id}, user=bot.owner_id)
