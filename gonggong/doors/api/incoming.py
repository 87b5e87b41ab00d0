from django.conf import settings
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from gonggong.doors import incoming
from gonggong.doors.api.webhooks import NewWebhookSerializer, OneWebhook, WebhookList, WebhookSerializer
from gonggong.doors.models import IncomingWebhook
from gonggong.system.errors import Refusal
from gonggong.system.http import OpenView, Shape, read
from gonggong.system.parsing import content_length

MAX_BODY = 256 * 1024  # the longest message fits, even with its Chinese written as escapes


class IncomingWebhookSerializer(WebhookSerializer):
    class Meta:
        model = IncomingWebhook
        fields = read_only_fields = [*WebhookSerializer.Meta.fields, "last_used_at"]


class CreatedIncomingWebhookSerializer(IncomingWebhookSerializer):
    url = serializers.CharField(help_text="Shown once. A path, unless the server knows its public address.")

    class Meta(IncomingWebhookSerializer.Meta):
        fields = [*IncomingWebhookSerializer.Meta.fields, "url"]


class HookPostSerializer(Shape):
    text = serializers.CharField(trim_whitespace=False)
    key = serializers.CharField(max_length=256, allow_blank=True, required=False, help_text="A repeat posts nothing.")


class PostedSerializer(Shape):
    message = serializers.CharField()
    runs = serializers.ListField(child=serializers.CharField())


class IncomingWebhooks(WebhookList):
    model = IncomingWebhook
    serializer_class = IncomingWebhookSerializer

    @extend_schema(request=NewWebhookSerializer, responses={201: CreatedIncomingWebhookSerializer})
    def post(self, request: Request, group_id: str) -> Response:
        webhook, secret = incoming.add(self.member(), **read(NewWebhookSerializer, request))
        url = f"{settings.PUBLIC_URL}/api/v1/hooks/{secret}"
        return Response({**self.get_serializer(webhook).data, "url": url}, status=201)


class Hook(OpenView):
    @extend_schema(request=HookPostSerializer, responses={201: PostedSerializer})
    def post(self, request: Request, secret: str) -> Response:
        webhook = incoming.find(secret)
        if content_length(request) > MAX_BODY:
            raise Refusal(413, "body_too_large", limit=MAX_BODY)
        message = incoming.post(webhook, **read(HookPostSerializer, request))
        runs = message.triggered.order_by("id").values_list("id", flat=True)
        return Response({"message": message.id, "runs": list(runs)}, status=201)


urlpatterns = [
    path("groups/<id:group_id>/incoming-webhooks", IncomingWebhooks.as_view()),
    path("incoming-webhooks/<id:webhook_id>", OneWebhook.as_view(model=IncomingWebhook)),
    path("hooks/<slug:secret>", Hook.as_view()),
]
