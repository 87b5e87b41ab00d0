from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.doors import outgoing
from gonggong.doors.api.webhooks import NewWebhookSerializer, OneWebhook, WebhookList, WebhookSerializer, visible
from gonggong.doors.models import Callback, OutgoingWebhook
from gonggong.runs.models import RunState
from gonggong.system.http import ReasonCode, ReasonText, Shape, read


class CallbackSerializer(serializers.ModelSerializer[Callback]):
    reason = ReasonCode()
    reason_text = ReasonText(source="reason")

    class Meta:
        model = Callback
        fields = read_only_fields = [
            *["id", "run", "event", "state", "attempts", "due", "reason", "reason_text", "created_at"],
        ]


class OutgoingWebhookSerializer(WebhookSerializer):
    target = serializers.SerializerMethodField(help_text="Its address without the path, which may hold a secret.")
    allowed = serializers.SerializerMethodField(help_text="Whether the operator still allows that address.")
    states = serializers.ListField(child=serializers.ChoiceField(RunState.choices), read_only=True)
    last_callback = serializers.SerializerMethodField()

    class Meta:
        model = OutgoingWebhook
        fields = read_only_fields = [*WebhookSerializer.Meta.fields, "target", "allowed", "states", "last_callback"]

    def get_target(self, webhook: OutgoingWebhook) -> str:
        return outgoing.origin(webhook.url)

    def get_allowed(self, webhook: OutgoingWebhook) -> bool:
        return outgoing.allowed(webhook.url)

    @extend_schema_field(CallbackSerializer(allow_null=True))
    def get_last_callback(self, webhook: OutgoingWebhook) -> Any:
        last = webhook.callbacks.order_by("id").last()
        return last and CallbackSerializer(last).data


class CreatedOutgoingWebhookSerializer(OutgoingWebhookSerializer):
    secret = serializers.CharField(help_text="Shown once.")

    class Meta(OutgoingWebhookSerializer.Meta):
        fields = [*OutgoingWebhookSerializer.Meta.fields, "secret"]


class NewOutgoingWebhookSerializer(NewWebhookSerializer):
    url = serializers.CharField(max_length=2000)
    states = serializers.ListField(
        child=serializers.ChoiceField(RunState.choices),
        min_length=1,
        max_length=100,
        required=False,
        help_text="By default, the final ones.",
    )


class WebhookTargetsSerializer(Shape):
    results = serializers.ListField(child=serializers.CharField())
    next = serializers.CharField(allow_null=True)


class OutgoingWebhooks(WebhookList):
    model = OutgoingWebhook
    serializer_class = OutgoingWebhookSerializer

    @extend_schema(request=NewOutgoingWebhookSerializer, responses={201: CreatedOutgoingWebhookSerializer})
    def post(self, request: Request, group_id: str) -> Response:
        webhook = outgoing.add(self.member(), **read(NewOutgoingWebhookSerializer, request))
        return Response({**self.get_serializer(webhook).data, "secret": outgoing.secret(webhook)}, status=201)


class Callbacks(ListAPIView[Callback]):
    serializer_class = CallbackSerializer

    def get_queryset(self) -> QuerySet[Callback]:
        return visible(OutgoingWebhook, self.request, self.kwargs["webhook_id"]).callbacks.order_by("-id")


class Targets(APIView):
    @extend_schema(responses=WebhookTargetsSerializer)
    def get(self, request: Request) -> Response:
        return Response({"results": settings.WEBHOOK_TARGETS, "next": None})


urlpatterns = [
    path("groups/<id:group_id>/outgoing-webhooks", OutgoingWebhooks.as_view()),
    path("outgoing-webhooks/<id:webhook_id>", OneWebhook.as_view(model=OutgoingWebhook)),
    path("outgoing-webhooks/<id:webhook_id>/callbacks", Callbacks.as_view()),
    path("webhook-targets", Targets.as_view()),
]
