"""Usage added up. A sum of what no run reported is None, and each sum says how many runs it lacks."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Count, F, Q, QuerySet, Sum
from django.db.models.functions import TruncDate

from gonggong.accounts.models import User
from gonggong.bots.models import Bot
from gonggong.groups.models import Group, Member
from gonggong.usage.models import MILLION, TOKENS, Usage

Row = dict[str, Any]

_COLUMNS = {
    "runs": Count("pk"),
    "time": Sum("seconds", default=0),
    "tokens": Sum(TOKENS),
    "without_tokens": Count("pk", filter=Q(input_tokens=None)),
    "partial_tokens": Count("pk", filter=Q(partial=True, input_tokens__isnull=False)),
    "cost": Sum("cost_millionths"),
    "without_cost": Count("pk", filter=Q(cost_millionths=None)),
}


def summarise(usage: QuerySet[Usage], since: date, until: date, zone: ZoneInfo) -> Row:
    days = _parts(usage, TruncDate("started_at", tzinfo=zone))
    period = (since + timedelta(days=offset) for offset in range((until - since).days + 1))
    bots, people, groups = (_parts(usage, F(field)) for field in ("bot", "requester", "group"))
    return {
        "total": _add(part for parts in days.values() for part in parts),
        "days": [{"id": str(day), "name": str(day), **_add(days.get(day, []))} for day in period],
        "bots": _named(bots, _bot_names(bots)),
        "people": _named(people, dict(User.objects.filter(id__in=people).values_list("id", "username"))),
        "groups": _named(groups, group_names(groups)),
    }


def group_names(ids: Iterable[str]) -> dict[str, str]:
    """A direct chat goes by the names of the two in it."""
    names = dict(Group.objects.filter(id__in=ids).values_list("id", "name"))
    direct = Member.objects.filter(group__in=names, group__kind=Group.Kind.DIRECT).order_by("-kind")
    for group, name in direct.values_list("group_id", "name"):
        names[group] = f"{names[group]} ↔ {name}" if names[group] else name
    return names


def _bot_names(ids: Iterable[str]) -> dict[str, str]:
    """With their owners', since many people call a bot the same."""
    bots = Bot.objects.filter(id__in=ids).values_list("id", "name", "owner__username")
    return {bot: f"{name} ({owner})" for bot, name, owner in bots}


def _parts(usage: QuerySet[Usage], key: Any) -> dict[Any, list[Row]]:
    """For each key, a row for each currency."""
    parts: dict[Any, list[Any]] = defaultdict(list)
    for part in usage.values("currency", key=key).annotate(**_COLUMNS):
        parts[part["key"]].append(part)
    return parts


def _named(parts: dict[Any, list[Row]], names: dict[str, str]) -> list[Row]:
    rows = [{"id": key, "name": names.get(key, ""), **_add(found)} for key, found in parts.items()]
    return sorted(rows, key=lambda row: (-(row["tokens"] or 0), -row["runs"], row["name"]))


def _add(parts: Iterable[Row]) -> Row:
    total: Row = dict.fromkeys(["runs", "without_tokens", "partial_tokens", "without_cost"], 0)
    seconds, tokens, costs = 0.0, [], defaultdict[str, int](int)
    for part in parts:
        total = {name: count + part[name] for name, count in total.items()}
        seconds += part["time"]
        if part["tokens"] is not None:
            tokens.append(part["tokens"])
        if part["cost"] is not None:
            costs[part["currency"]] += part["cost"]
    return total | {
        "seconds": round(seconds, 3),
        "tokens": sum(tokens) if tokens or not total["runs"] else None,
        "costs": [{"currency": currency, "amount": costs[currency] / MILLION} for currency in sorted(costs)],
    }
