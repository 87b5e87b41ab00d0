import json
from collections.abc import AsyncIterator
from contextlib import aclosing, nullcontext, suppress
from importlib.metadata import version
from typing import Any

from django.db.models import Count, Min, Q, QuerySet
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import Bearer, caller
from gonggong.accounts.limits import MAY_GET, MAY_POST
from gonggong.accounts.models import User
from gonggong.bridges import connections
from gonggong.bridges.models import Connection, Delivery, Link
from gonggong.bridges.outbox import outside
from gonggong.chat.api.attachments import ENVELOPE
from gonggong.chat.intake import Draft, receive
from gonggong.chat.via import Via
from gonggong.doors.control import shapes
from gonggong.doors.watching import Watch, streamed
from gonggong.groups import attachments
from gonggong.groups.access import memberships
from gonggong.groups.messages import MAX_MESSAGE
from gonggong.groups.models import Door
from gonggong.operations.metrics import exposition
from gonggong.runs.models import ACTIVE, Run
from gonggong.runs.serializers import RunSerializer, runs_to_render
from gonggong.system.db import new_id
from gonggong.system.errors import Refusal
from gonggong.system.http import IsAdmin, read, read_query
from gonggong.system.parsing import ObjectParser, content_length

MAX_RUNS = 1000


class ForPrograms(APIView):
    authentication_classes = [Bearer]
    limited_tokens = MAY_GET


class Status(ForPrograms):
    @extend_schema(responses=shapes.ControlStatusSerializer)
    def get(self, request: Request) -> Response:
        user = caller(request)
        groups = memberships(user).values("group")
        managed = connections.managed_by(user) if user.only_groups is None else Connection.objects.none()
        seen = Connection.objects.filter(
            Q(id__in=managed) | Q(id__in=outside.reachable(user).values("chat__connection"))
        )
        queued = Delivery.objects.filter(Q(group__in=groups) | Q(chat__connection__in=managed), due__isnull=False)
        runs = Run.objects.filter(group__in=groups, state__in=ACTIVE).select_related("seat__member")
        status = {
            "version": version("gonggong"),
            "connections": [_health(each, queued) for each in seen.order_by("id")],
            "runs": runs.order_by("id")[:MAX_RUNS],
        }
        return Response(shapes.ControlStatusSerializer(status).data)


def _health(connection: Connection, queued: QuerySet[Delivery]) -> dict[str, Any]:
    counts = queued.filter(chat__connection=connection).aggregate(
        waiting=Count("id"), held=Count("id", filter=Q(state=Delivery.State.HELD))
    )
    about = {"id": connection.id, "platform": connection.platform, "name": connection.name}
    return {**about, "state": connections.true_state(connection), **counts}


class Metrics(ForPrograms):
    permission_classes = [IsAdmin]

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)  # a scraper does not accept JSON

    @extend_schema(responses={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, request: Request) -> HttpResponse:
        if caller(request).only_groups is not None:  # the figures cover every group
            raise Refusal(403, "token_limited")
        return exposition()


class Targets(ForPrograms, ListAPIView[Link]):
    serializer_class = shapes.TargetSerializer

    def get_queryset(self) -> QuerySet[Link]:
        """A chat with routes has several links, and is listed once."""
        links = outside.reachable(caller(self.request))
        return links.filter(id__in=links.values("chat").annotate(first=Min("id")).values("first")).order_by("id")


class Send(ForPrograms):
    limited_tokens = MAY_POST
    parser_classes = [ObjectParser, MultiPartParser]

    @extend_schema(request=shapes.NewSendSerializer, responses=shapes.SendSerializer)
    def post(self, request: Request) -> StreamingHttpResponse:
        attachments.check_size(content_length(request) - ENVELOPE - 4 * MAX_MESSAGE)
        user, body = caller(request), read(shapes.NewSendSerializer, request)
        with body.get("file") or nullcontext() as file:
            if not (link := outside.reachable(user).filter(chat=body["target"]).order_by("id").first()):
                raise Refusal(404, "target_unknown")
            media = {"name": file.name, "content": file.file} if file else {}
            parcel = outside.Parcel(body.get("client_id") or new_id(), body["kind"], body["text"], **media)
            return _outcome(request, outside.send(user, link, parcel), body["wait"])


class OneSend(ForPrograms):
    @extend_schema(parameters=[shapes.WaitSerializer], responses=shapes.SendSerializer)
    def get(self, request: Request, send_id: str) -> StreamingHttpResponse:
        delivery = get_object_or_404(outside.sent_by(caller(request)), id=send_id)
        return _outcome(request, delivery, read_query(shapes.WaitSerializer, request)["wait"])


def _outcome(request: Request, delivery: Delivery, seconds: int) -> StreamingHttpResponse:
    render = shapes.SendSerializer().to_representation

    def look(user: User) -> dict[str, Any]:
        return render(get_object_or_404(outside.sent_by(user), id=delivery.id))

    async def answer(latest: dict[str, Any]) -> AsyncIterator[str]:
        with suppress(Refusal, Http404):  # it may no longer look, and gets what it last saw
            async with aclosing(watch.sights(seconds)) as sights:
                async for latest in sights:
                    if latest["settled"]:
                        break
                    yield " "  # keeps the connection alive, and is still JSON
        yield json.dumps(latest)

    watch = Watch(request, str(delivery.group_id), delivery.id, look)
    return streamed(answer(render(delivery)))


class Ask(ForPrograms):
    """`gonggong mcp` asks here, so that its runs are a door's whatever its token."""

    limited_tokens = MAY_POST

    @extend_schema(request=shapes.NewAskSerializer, responses={201: RunSerializer})
    def post(self, request: Request) -> Response:
        body = read(shapes.NewAskSerializer, request)
        via = Via(door=Door.MCP, default_bot=body["bot"])
        message = receive(caller(request), body["group"], Draft(body["client_id"], body["text"]), via)
        if not (run := runs_to_render().filter(trigger=message, bot=body["bot"]).order_by("id").first()):
            raise Refusal(409, "client_id_reused")
        return Response(RunSerializer(run).data, status=201)


urlpatterns = [
    path("control/status", Status.as_view()),
    path("control/metrics", Metrics.as_view()),
    path("control/targets", Targets.as_view()),
    path("control/send", Send.as_view()),
    path("control/sends/<id:send_id>", OneSend.as_view()),
    path("control/ask", Ask.as_view()),
]
