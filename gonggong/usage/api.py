from collections.abc import Iterator
from datetime import datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.accounts.models import User
from gonggong.system.http import read_query
from gonggong.system.spreadsheet import spreadsheet
from gonggong.usage.models import Usage
from gonggong.usage.serializers import RunUsageSerializer, UsageQuery, UsageSummarySerializer
from gonggong.usage.sums import group_names, summarise

FIGURES = RunUsageSerializer.Meta.fields


def _visible(user: User, query: dict[str, Any]) -> QuerySet[Usage]:
    """An admin sees all of it; anyone else, their own bots' and their own requests."""
    zone = query["time_zone"]
    period = datetime.combine(query["since"], time.min, zone), datetime.combine(query["until"], time.max, zone)
    chosen = {name: query[name] for name in ("bot", "requester", "group") if name in query}
    usage = Usage.objects.filter(started_at__range=period, **chosen)
    return usage if user.is_admin else usage.filter(Q(requester=user) | Q(bot__in=user.bots.values("id")))


def _lines(usage: QuerySet[Usage], zone: ZoneInfo) -> Iterator[list[object]]:
    yield ["started_at", "run", "state", "bot", "owner", "requester", "group", "agent", "model", *FIGURES]
    groups = group_names(set(usage.values_list("group", flat=True).distinct()))
    names = ["bot__name", "bot__owner__username", "requester__username"]
    own = [field.name for field in Usage._meta.fields]
    for row in usage.select_related("bot__owner", "requester").only(*own, *names).order_by("started_at").iterator():
        started = row.started_at.astimezone(zone).isoformat(" ", "seconds")
        who = [row.bot.name, row.bot.owner.username, row.requester.username, groups.get(row.group_id or "", "")]
        yield [started, row.run_id, row.state, *who, row.agent, row.model, *(getattr(row, name) for name in FIGURES)]


class Summary(APIView):
    @extend_schema(parameters=[UsageQuery], responses=UsageSummarySerializer)
    def get(self, request: Request) -> Response:
        query = read_query(UsageQuery, request)
        sums = summarise(_visible(caller(request), query), query["since"], query["until"], query["time_zone"])
        return Response(UsageSummarySerializer(sums).data)


class Export(APIView):
    @extend_schema(parameters=[UsageQuery], responses={(200, "text/csv"): str})
    def get(self, request: Request) -> HttpResponse:
        query = read_query(UsageQuery, request)
        lines = _lines(_visible(caller(request), query), query["time_zone"])
        return spreadsheet(f"usage-{query['since']}-{query['until']}", lines)


urlpatterns = [path("usage", Summary.as_view()), path("usage.csv", Export.as_view())]
