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
from gonggong.bridges import checkup, connections, people
from gonggong.bridges.api import shapes
from gonggong.bridges.api.deliveries import DeliverySerializer
from gonggong.bridges.api.shapes import ConnectionSerializer
from gonggong.bridges.models import Chat, Connection, Identity
from gonggong.bridges.outbox.queue import tell
from gonggong.system.db import writing
from gonggong.system.errors import Refusal
from gonggong.system.http import IsAdmin, Shape, read
from gonggong.system.language import current_language, say_reason


class PinSerializer(Shape):
    pin = serializers.CharField(max_length=32)


class TestSendSerializer(Shape):
    chat = serializers.CharField()


def managed(request: Request, connection_id: str) -> Connection:
    return get_object_or_404(connections.managed_by(caller(request)), id=connection_id)


def _shown(connection: Connection, status: int = 200) -> Response:
    return Response(ConnectionSerializer(connection).data, status=status)


def _credentials(body: dict[str, Any]) -> dict[str, str]:
    return {name: body.pop(name) for name in shapes.CREDENTIALS if name in body}


class Connections(ListAPIView[Connection]):
    serializer_class = ConnectionSerializer

    def get_queryset(self) -> QuerySet[Connection]:
        return connections.managed_by(caller(self.request)).order_by("id")

    @extend_schema(request=shapes.NewConnectionSerializer, responses={201: ConnectionSerializer})
    def post(self, request: Request) -> Response:
        body = read(shapes.NewConnectionSerializer, request)
        given = _credentials(body)
        return _shown(connections.create(caller(request), body.pop("platform"), given, **body), 201)


class OneConnection(APIView):
    @extend_schema(responses=ConnectionSerializer)
    def get(self, request: Request, connection_id: str) -> Response:
        return _shown(managed(request, connection_id))

    @extend_schema(request=shapes.ConnectionChangesSerializer, responses=ConnectionSerializer)
    def patch(self, request: Request, connection_id: str) -> Response:
        connection, body = managed(request, connection_id), read(shapes.ConnectionChangesSerializer, request)
        given = _credentials(body)
        connections.change(connection, caller(request), given, **body)
        return _shown(connection)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, connection_id: str) -> Response:
        connections.unbind(managed(request, connection_id), caller(request))
        return Response(status=204)


class Start(APIView):
    scan = False

    @extend_schema(request=None, responses=ConnectionSerializer)
    def post(self, request: Request, connection_id: str) -> Response:
        connections.start(connection := managed(request, connection_id), scan=self.scan)
        return _shown(connection)


class Stop(APIView):
    @extend_schema(request=None, responses=ConnectionSerializer)
    def post(self, request: Request, connection_id: str) -> Response:
        connections.stop(connection := managed(request, connection_id))
        return _shown(connection)


class Pin(APIView):
    @extend_schema(request=PinSerializer, responses=ConnectionSerializer)
    def post(self, request: Request, connection_id: str) -> Response:
        connections.give_pin(connection := managed(request, connection_id), **read(PinSerializer, request))
        return _shown(connection)


class Check(APIView):
    @extend_schema(request=None, responses=shapes.CheckupSerializer)
    def post(self, request: Request, connection_id: str) -> Response:
        found = checkup.check(managed(request, connection_id))
        problems = [say_reason(problem.model_dump()) for problem in found.problems]
        invite_qr = shapes.qr_code(found.invite_url) if found.invite_url else None
        return Response({"ok": not problems, "name": found.name, "problems": problems, "invite_qr": invite_qr})


class TestSend(APIView):
    """Follow it at /deliveries/{id}."""

    @extend_schema(request=TestSendSerializer, responses={201: DeliverySerializer})
    def post(self, request: Request, connection_id: str) -> Response:
        chats = managed(request, connection_id).chats
        chat = get_object_or_404(chats, id=read(TestSendSerializer, request)["chat"])
        with writing():
            delivery = tell(chat, "im_test_message", language=current_language(), name=caller(request).username)
        if not delivery:
            raise Refusal(429, "im_too_many_notices")
        return Response(DeliverySerializer(delivery).data, status=201)


class Chats(ListAPIView[Chat]):
    serializer_class = shapes.ChatSerializer

    def get_queryset(self) -> QuerySet[Chat]:
        return managed(self.request, self.kwargs["connection_id"]).chats.order_by("id")


class People(ListAPIView[Identity]):
    serializer_class = shapes.IdentitySerializer

    def get_queryset(self) -> QuerySet[Identity]:
        return managed(self.request, self.kwargs["connection_id"]).identities.order_by("id")


class Pairings(ListAPIView[Identity]):
    permission_classes = [IsAdmin]
    serializer_class = shapes.PairingSerializer

    def get_queryset(self) -> QuerySet[Identity]:
        return people.pairings().select_related("connection").order_by("id")


class SettlePairing(APIView):
    permission_classes = [IsAdmin]
    approve = False

    @extend_schema(request=None, responses=shapes.IdentitySerializer)
    def post(self, request: Request, code: str) -> Response:
        identity = people.settle_pairing(people.pairings(), code, caller(request), approve=self.approve)
        return Response(shapes.IdentitySerializer(identity).data)


ONE = "connections/<id:connection_id>"
urlpatterns = [
    path("connections", Connections.as_view()),
    path(ONE, OneConnection.as_view()),
    path(f"{ONE}/start", Start.as_view()),
    path(f"{ONE}/scan", Start.as_view(scan=True)),
    path(f"{ONE}/stop", Stop.as_view()),
    path(f"{ONE}/pin", Pin.as_view()),
    path(f"{ONE}/check", Check.as_view()),
    path(f"{ONE}/test", TestSend.as_view()),
    path(f"{ONE}/chats", Chats.as_view()),
    path(f"{ONE}/people", People.as_view()),
    path("pairings", Pairings.as_view()),
    path("pairings/<slug:code>/approve", SettlePairing.as_view(approve=True)),
    path("pairings/<slug:code>/reject", SettlePairing.as_view()),
]
