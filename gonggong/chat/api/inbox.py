from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.chat.serializers import PREVIEW_LENGTH
from gonggong.groups import alerts
from gonggong.groups.access import memberships
from gonggong.groups.models import Alert, Message
from gonggong.groups.serializers import AuthorSerializer
from gonggong.runs import asks
from gonggong.runs.models import Approval
from gonggong.system.db import writing
from gonggong.system.http import PageQuery, Pages, Shape, read
from gonggong.system.language import say, say_reason


class InboxItemSerializer(Shape):
    id = serializers.CharField()
    kind = serializers.ChoiceField(["approval", "question", *Alert.Kind.values])
    group = serializers.CharField()
    message = serializers.CharField()
    run = serializers.CharField(allow_null=True)
    author = AuthorSerializer()
    text = serializers.CharField()
    seen = serializers.BooleanField()
    created_at = serializers.DateTimeField()


class InboxSerializer(Shape):
    results = InboxItemSerializer(many=True)
    next = serializers.CharField(allow_null=True)
    count = serializers.IntegerField()


class SeenSerializer(Shape):
    ids = serializers.ListField(child=serializers.CharField(), required=False, max_length=1000)


def _item(row: Alert | asks.Asked, kind: str, message: Message, text: str) -> dict[str, Any]:
    return {
        "id": row.id,
        "kind": kind,
        "group": message.group_id,
        "message": message.id,
        "run": message.run.id if message.kind == Message.Kind.RUN else None,
        "author": message.author,
        "text": text[:PREVIEW_LENGTH],
        "seen": isinstance(row, Alert) and row.seen,
        "created_at": row.created_at,
    }


def _asked(asked: asks.Asked) -> dict[str, Any]:
    if isinstance(asked, Approval):
        return _item(asked, "approval", asked.run.card, asked.title)
    return _item(asked, "question", asked.run.card, asked.questions[0]["text"])


def _alerted(alert: Alert) -> dict[str, Any]:
    message = alert.message
    if alert.kind == Alert.Kind.MENTION:
        return _item(alert, alert.kind, message, message.text)
    return _item(
        alert, alert.kind, message, say_reason(message.run.reason) if message.run.reason else say("nobody_decided")
    )


class Inbox(APIView):
    """What waits for an answer comes first, all of it. `count` is that and the unseen alerts."""

    @extend_schema(parameters=[PageQuery], responses=InboxSerializer)
    def get(self, request: Request) -> Response:
        user, pages = caller(request), Pages()
        waiting = [a for a in asks.pending(group__in=memberships(user).values("group")) if asks.may_settle(a, user.id)]
        mine = alerts.alerts_of(user)
        page = pages.paginate_queryset(mine.select_related("message__author", "message__run").order_by("-id"), request)
        results = [*map(_asked, [] if "cursor" in request.query_params else waiting), *map(_alerted, page)]
        count = len(waiting) + mine.filter(seen=False).count()
        return Response(InboxSerializer({"results": results, "next": pages.next, "count": count}).data)


class Seen(APIView):
    @extend_schema(request=SeenSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        mine, body = alerts.alerts_of(caller(request)), read(SeenSerializer, request)
        with writing():
            alerts.see(mine.filter(id__in=body["ids"]) if "ids" in body else mine)
        return Response(status=204)


urlpatterns = [path("inbox", Inbox.as_view()), path("inbox/seen", Seen.as_view())]
