from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.chat.intake import receive
from gonggong.chat.serializers import MessageSerializer, messages_to_render, render_message
from gonggong.groups.access import membership
from gonggong.runs.serializers import RunSerializer, runs_to_render
from gonggong.system.http import PageQuery, Pages, Shape, read


class NewMessageSerializer(Shape):
    text = serializers.CharField(trim_whitespace=False, allow_blank=True)
    client_id = serializers.CharField(max_length=128)


class MessagePageSerializer(Shape):
    results = MessageSerializer(many=True)
    next = serializers.CharField(allow_null=True)
    seq = serializers.IntegerField()
    cards = RunSerializer(many=True)


class Messages(APIView):
    @extend_schema(parameters=[PageQuery], responses=MessagePageSerializer)
    def get(self, request: Request, group_id: str) -> Response:
        group = membership(caller(request), group_id).group
        pages = Pages()
        # Up to the head that was just read: later messages reach the client as events.
        history = messages_to_render().filter(group=group, seq__lte=group.seq).order_by("-seq")
        messages = pages.paginate_queryset(history, request)
        cards = runs_to_render().filter(card__in=messages)
        page = {"results": messages, "next": pages.next, "seq": group.seq, "cards": cards}
        return Response(MessagePageSerializer(page).data)

    @extend_schema(request=NewMessageSerializer, responses={201: MessageSerializer})
    def post(self, request: Request, group_id: str) -> Response:
        message = receive(caller(request), group_id, **read(NewMessageSerializer, request))
        return Response(render_message(message), status=201)


urlpatterns = [path("groups/<id:group_id>/messages", Messages.as_view())]
