from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.accounts.limits import MAY_GET, MAY_POST
from gonggong.bots.serializers import CommandSerializer
from gonggong.chat.commands import COMMANDS
from gonggong.chat.intake import Draft, check_own, recall, receive
from gonggong.chat.serializers import MessageSerializer, messages_to_render, render_message, render_sent
from gonggong.groups.access import membership, visible_message
from gonggong.groups.log import writing_group
from gonggong.groups.messages import change_message, react
from gonggong.groups.models import Message
from gonggong.runs.api.runs import visible_run
from gonggong.runs.serializers import RunSerializer, runs_to_render
from gonggong.system.http import PageQuery, Pages, Shape, read, read_query
from gonggong.system.language import say


class NewMessageSerializer(Shape):
    text = serializers.CharField(trim_whitespace=False, allow_blank=True, required=False)
    client_id = serializers.CharField(max_length=128)
    quote = serializers.CharField(required=False, allow_null=True)
    attachments = serializers.ListField(child=serializers.CharField(), required=False, max_length=1000)
    append_to = serializers.CharField(required=False, allow_null=True)


class HistoryQuery(PageQuery):
    around = serializers.CharField(required=False)
    after = serializers.IntegerField(min_value=0, required=False)


class MessagePageSerializer(Shape):
    results = MessageSerializer(many=True)
    next = serializers.CharField(allow_null=True)
    newer = serializers.IntegerField(allow_null=True)
    seq = serializers.IntegerField()
    cards = RunSerializer(many=True)


class CommandsSerializer(Shape):
    results = CommandSerializer(many=True)
    next = serializers.CharField(allow_null=True)


def _rendered(message: Message) -> dict[str, Any]:
    return render_message(messages_to_render().get(id=message.id))


class Messages(APIView):
    limited_tokens = MAY_GET | MAY_POST

    @extend_schema(parameters=[HistoryQuery], responses=MessagePageSerializer)
    def get(self, request: Request, group_id: str) -> Response:
        member, query = membership(caller(request), group_id), read_query(HistoryQuery, request)
        group, limit = member.group, query["limit"]
        # Up to the head that was just read: later messages reach the client as events.
        history = messages_to_render().filter(group=group, seq__lte=group.seq).exclude(author=member, hidden=True)
        if "around" in query:
            query["after"], limit = get_object_or_404(group.messages, id=query["around"]).seq - 1, (limit + 1) // 2
        newer = None
        if "after" in query:
            later = history.filter(seq__gt=query["after"]).order_by("seq").values_list("seq", flat=True)
            if len(edge := later[limit - 1 : limit + 1]) == 2:
                newer = edge[0]
                history = history.filter(seq__lte=newer)
            if "around" not in query:
                history = history.filter(seq__gt=query["after"])
        pages = Pages()
        messages = pages.paginate_queryset(history.order_by("-seq"), request)
        cards = runs_to_render().filter(card__in=messages)
        page = {"results": messages, "next": pages.next, "newer": newer, "seq": group.seq, "cards": cards}
        return Response(MessagePageSerializer(page, context={"reader": caller(request)}).data)

    @extend_schema(request=NewMessageSerializer, responses={201: MessageSerializer})
    def post(self, request: Request, group_id: str) -> Response:
        message = receive(caller(request), group_id, Draft(**read(NewMessageSerializer, request)))
        return Response(render_sent(message), status=201)


class OneMessage(APIView):
    limited_tokens = MAY_GET

    @extend_schema(responses=MessageSerializer)
    def get(self, request: Request, message_id: str) -> Response:
        message = messages_to_render().get(id=visible_message(caller(request), message_id).id)
        return Response(MessageSerializer(message, context={"reader": caller(request)}).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, message_id: str) -> Response:
        message = visible_message(caller(request), message_id)
        check_own(message, caller(request))
        with writing_group(message.group_id):
            change_message(message, hidden=True)
        return Response(status=204)


class Recall(APIView):
    @extend_schema(request=None, responses=MessageSerializer)
    def post(self, request: Request, message_id: str) -> Response:
        message = visible_message(caller(request), message_id)
        recall(caller(request), message)
        return Response(_rendered(message))


@extend_schema(request=None, responses={200: MessageSerializer})
class Reaction(APIView):
    def put(self, request: Request, message_id: str, emoji: str) -> Response:
        message = visible_message(caller(request), message_id)
        with writing_group(message.group_id):
            message.refresh_from_db()
            react(membership(caller(request), message.group_id), message, emoji, on=request.method == "PUT")
        return Response(_rendered(message))

    delete = put


class Background(ListAPIView[Message]):
    serializer_class = MessageSerializer

    def get_queryset(self) -> QuerySet[Message]:
        run = visible_run(self.request, self.kwargs["run_id"])
        return messages_to_render().filter(id__in=run.background["messages"]).order_by("seq")


class Commands(APIView):
    @extend_schema(responses=CommandsSerializer)
    def get(self, request: Request) -> Response:
        listed = [{"name": name, "description": say(f"command_{name}")} for name in [*COMMANDS, "append"]]
        return Response({"results": listed, "next": None})


urlpatterns = [
    path("groups/<id:group_id>/messages", Messages.as_view()),
    path("messages/<id:message_id>", OneMessage.as_view()),
    path("messages/<id:message_id>/recall", Recall.as_view()),
    path("messages/<id:message_id>/reactions/<str:emoji>", Reaction.as_view()),
    path("runs/<id:run_id>/background", Background.as_view()),
    path("commands", Commands.as_view()),
]
