"""A bot's daily limits. A run belongs to the day on which it starts, in the bot's time zone."""

from datetime import datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Count, F, Q, QuerySet, Sum
from django.utils import timezone

from gonggong.accounts.models import User
from gonggong.bots.models import LIMITS, Bot, Seat
from gonggong.protocol.base import Reason
from gonggong.system.db import lock
from gonggong.usage.models import TOKENS, Usage

LIMITED = Q(*((f"{limit}__isnull", False) for limit in LIMITS), _connector=Q.OR)


def day_of(moment: datetime, zone: ZoneInfo) -> tuple[datetime, datetime]:
    """Its first moment, and the next day's."""
    day = moment.astimezone(zone).date()
    return datetime.combine(day, time(), zone), datetime.combine(day + timedelta(days=1), time(), zone)


def lock_limited_bots(group_id: str) -> None:
    """After the group's lock. All at once and in order, since one message may ask several."""
    for bot_id in Bot.objects.filter(LIMITED, seats__group=group_id).order_by("id").values_list("id", flat=True):
        lock(f"bot {bot_id}")


def tokens_spent(seat: Seat, requester: User) -> Reason | None:
    bot = seat.bot
    if bot.daily_tokens is None and bot.daily_tokens_per_person is None:
        return None
    own = Q(requester=requester)
    used = _today(bot).aggregate(all=Sum(TOKENS, default=0), own=Sum(TOKENS, filter=own, default=0))
    since = TOKENS - F("carried_tokens")
    carried = Usage.objects.filter(bot=bot, carried_at__gte=_midnight(bot))
    more = carried.aggregate(all=Sum(since, default=0), own=Sum(since, filter=own, default=0))
    everyones, theirs = (used[whose] + more[whose] for whose in used)
    return _reached(seat, requester, daily_tokens=everyones, daily_tokens_per_person=theirs)


def note_resumed(bot: Bot, usage: Usage) -> None:
    """The tokens that a run uses after a pause count on the day on which it resumes."""
    if (usage.carried_at or usage.started_at) < _midnight(bot):
        Usage.objects.filter(pk=usage.pk).update(carried_at=timezone.now(), carried_tokens=usage.tokens or 0)


def runs_spent(seat: Seat, requester: User, waiting: QuerySet[Any] | None = None) -> Reason | None:
    """Runs that are `waiting` have their places already. The caller holds the group's lock."""
    bot = seat.bot
    if bot.daily_runs is None and bot.daily_runs_per_person is None:
        return None
    lock_limited_bots(seat.group_id)
    counts = {"all": Count("pk"), "own": Count("pk", filter=Q(requester=requester))}
    found = [runs.aggregate(**counts) for runs in (_today(bot), waiting) if runs is not None]
    everyones, own = (sum(count[whose] for count in found) for whose in counts)
    return _reached(seat, requester, daily_runs=everyones, daily_runs_per_person=own)


def _today(bot: Bot) -> QuerySet[Usage]:
    return Usage.objects.filter(bot=bot, started_at__gte=_midnight(bot))


def _midnight(bot: Bot) -> datetime:
    return day_of(timezone.now(), ZoneInfo(bot.time_zone))[0]


def _reached(seat: Seat, requester: User, **used: int) -> Reason | None:
    bot = seat.bot
    for name, amount in used.items():
        if (limit := getattr(bot, name)) is not None and amount >= limit:
            resets = f"{day_of(timezone.now(), ZoneInfo(bot.time_zone))[1]:%Y-%m-%d %H:%M} ({bot.time_zone})"
            names = {"bot": seat.member.name, "owner": bot.owner.username, "name": requester.username}
            return Reason(code=f"over_{name}", params={**names, "limit": f"{limit:,}", "resets": resets})
    return None
