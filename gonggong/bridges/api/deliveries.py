from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.bridges import connections
from gonggong.bridges.models import Delivery
from gonggong.bridges.outbox import records
from gonggong.bridges.platforms import ADAPTERS
from gonggong.bridges.status import chat_label
from gonggong.groups.access import membership, memberships
from gonggong.system.http import MAX_PAGE, ReasonCode, ReasonText, Shape, read_query


class DeliverySerializer(serializers.ModelSerializer[Delivery]):
    platform = serializers.ChoiceField(list(ADAPTERS), source="chat.connection.platform", read_only=True)
    chat_name = serializers.SerializerMethodField()
    reason = ReasonCode()
    reason_text = ReasonText(source="reason")

    class Meta:
        model = Delivery
        fields = read_only_fields = [
            *["id", "group", "message", "kind", "chat", "chat_name", "platform", "state", "reason", "reason_text"],
            "created_at",
        ]

    def get_chat_name(self, delivery: Delivery) -> str:
        return chat_label(delivery.chat)


class DeliveryQuery(Shape):
    message = serializers.ListField(child=serializers.CharField(max_length=32), max_length=MAX_PAGE, required=False)
    state = serializers.ListField(child=serializers.ChoiceField(Delivery.State.choices), required=False)


def _deliveries() -> QuerySet[Delivery]:
    return Delivery.objects.exclude(kind=Delivery.Kind.REACTIONS).select_related("chat__connection")


def _visible(request: Request, delivery_id: str) -> Delivery:
    user = caller(request)
    own = Q(group__in=memberships(user).values("group")) | Q(
        group=None, chat__connection__in=connections.managed_by(user)
    )
    return get_object_or_404(_deliveries().filter(own), id=delivery_id)


@extend_schema(parameters=[DeliveryQuery])
class Deliveries(ListAPIView[Delivery]):
    serializer_class = DeliverySerializer

    def get_queryset(self) -> QuerySet[Delivery]:
        group = membership(caller(self.request), self.kwargs["group_id"]).group
        wanted = {f"{name}__in": values for name, values in read_query(DeliveryQuery, self.request).items() if values}
        return _deliveries().filter(group=group, **wanted).order_by("-id")


class OneDelivery(APIView):
    @extend_schema(responses=DeliverySerializer)
    def get(self, request: Request, delivery_id: str) -> Response:
        return Response(DeliverySerializer(_visible(request, delivery_id)).data)


class Resend(APIView):
    @extend_schema(request=None, responses=DeliverySerializer)
    def post(self, request: Request, delivery_id: str) -> Response:
        records.resend(_visible(request, delivery_id))
        return Response(DeliverySerializer(_visible(request, delivery_id)).data)


urlpatterns = [
    path("groups/<id:group_id>/deliveries", Deliveries.as_view()),
    path("deliveries/<id:delivery_id>", OneDelivery.as_view()),
    path("deliveries/<id:delivery_id>/resend", Resend.as_view()),
]
