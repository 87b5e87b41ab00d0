from itertools import chain
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.system.audit import actions, sentence
from gonggong.system.http import IsAdmin, Shape, read_query
from gonggong.system.language import say
from gonggong.system.models import AuditEntry
from gonggong.system.spreadsheet import spreadsheet

LOOKUPS = {"since": "created_at__gte", "until": "created_at__lt", "group_name": "group_name__icontains"}
COLUMNS = ["created_at", "actor_name", "action", "group_name", "text"]


class AuditQuery(Shape):
    action = serializers.CharField(required=False)
    actor = serializers.CharField(required=False)
    group = serializers.CharField(required=False)
    group_name = serializers.CharField(required=False)
    since = serializers.DateTimeField(required=False)
    until = serializers.DateTimeField(required=False)


class AuditEntrySerializer(serializers.ModelSerializer[AuditEntry]):
    text = serializers.SerializerMethodField()
    params = serializers.DictField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = AuditEntry
        fields = read_only_fields = ["id", "actor", "group", "params", *COLUMNS]

    def get_text(self, entry: AuditEntry) -> str:
        return sentence(entry)


class AuditActionSerializer(Shape):
    def get_fields(self) -> dict[str, Any]:
        return {name: serializers.CharField() for name in ("name", "label")}


class AuditActionsSerializer(Shape):
    results = AuditActionSerializer(many=True)
    next = serializers.CharField(allow_null=True)


def _entries(request: Request) -> QuerySet[AuditEntry]:
    wanted = {LOOKUPS.get(name, name): value for name, value in read_query(AuditQuery, request).items()}
    return AuditEntry.objects.filter(**wanted).order_by("-id")


@extend_schema(parameters=[AuditQuery])
class Audit(ListAPIView[AuditEntry]):
    permission_classes = [IsAdmin]
    serializer_class = AuditEntrySerializer

    def get_queryset(self) -> QuerySet[AuditEntry]:
        return _entries(self.request)


class AuditExport(APIView):
    permission_classes = [IsAdmin]

    @extend_schema(parameters=[AuditQuery], responses={(200, "text/csv"): str})
    def get(self, request: Request) -> HttpResponse:
        entries = map(AuditEntrySerializer().to_representation, _entries(request).iterator())
        return spreadsheet("audit", chain([COLUMNS], ([entry[column] for column in COLUMNS] for entry in entries)))


class AuditActions(APIView):
    permission_classes = [IsAdmin]

    @extend_schema(responses=AuditActionsSerializer)
    def get(self, request: Request) -> Response:
        return Response({"results": [{"name": a, "label": say(f"audited_{a}")} for a in actions()], "next": None})


urlpatterns = [
    path("audit", Audit.as_view()),
    path("audit.csv", AuditExport.as_view()),
    path("audit/actions", AuditActions.as_view()),
]
