"""What the views of both directions share."""

from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.doors import webhooks
from gonggong.doors.models import Webhook
from gonggong.groups.access import membership, memberships
from gonggong.groups.models import Member
from gonggong.system.http import Shape
from gonggong.system.names import NameField


class NewWebhookSerializer(Shape):
    name = NameField(mentionable=False)


class WebhookSerializer(serializers.ModelSerializer[Any]):
    creator_name = serializers.CharField(source="creator.username", read_only=True)
    working = serializers.SerializerMethodField(help_text="False while its creator is not in the group.")
    may_remove = serializers.SerializerMethodField()

    class Meta:
        fields = ["id", "group", "name", "creator", "creator_name", "working", "may_remove", "created_at"]

    def get_working(self, webhook: Webhook) -> bool:
        return webhooks.working(type(webhook)).filter(id=webhook.id).exists()

    def get_may_remove(self, webhook: Webhook) -> bool:
        return webhooks.may_remove(webhook, membership(caller(self.context["request"]), webhook.group_id))


class WebhookList(ListAPIView[Any]):
    model: type[Webhook]

    def member(self) -> Member:
        return membership(caller(self.request), self.kwargs["group_id"])

    def get_queryset(self) -> QuerySet[Any]:
        return self.model._default_manager.filter(group=self.member().group).select_related("creator").order_by("id")


def visible(model: type[webhooks.W], request: Request, webhook_id: str) -> webhooks.W:
    return get_object_or_404(model, id=webhook_id, group__in=memberships(caller(request)).values("group"))


class OneWebhook(APIView):
    model: Any = None  # given in its URL pattern

    @extend_schema(responses={204: None})
    def delete(self, request: Request, webhook_id: str) -> Response:
        webhook = visible(self.model, request, webhook_id)
        webhooks.remove(webhook, membership(caller(request), webhook.group_id))
        return Response(status=204)
