"""What an admin sees of every group: names, states and sizes, and nothing that was said there."""

import shutil
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import Count, Exists, OuterRef, Prefetch, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.bots import machines
from gonggong.bots.actions import active_seats
from gonggong.bots.models import Bot, Machine, Seat
from gonggong.groups.log import writing_group
from gonggong.groups.models import Group
from gonggong.protocol.calls import MeasureDisk
from gonggong.runs.ending import stop_run, stopped_by
from gonggong.runs.models import ACTIVE, Run
from gonggong.system.audit import audit
from gonggong.system.http import IsAdmin, Shape

LARGEST = 100  # groups or workspaces that are listed


class PlaceSerializer(serializers.ModelSerializer[Group]):
    class Meta:
        model = Group
        fields = read_only_fields = ["id", "kind", "name"]


class OverseenBotSerializer(serializers.ModelSerializer[Bot]):
    owner_name = serializers.CharField(source="owner.username", read_only=True)
    machine_name = serializers.CharField(source="machine.name", read_only=True, allow_null=True)
    online = serializers.BooleanField(read_only=True)
    chats = serializers.IntegerField(source="seats.count", read_only=True)
    active_runs = serializers.IntegerField(read_only=True)
    approval_modes = serializers.SerializerMethodField()

    class Meta:
        model = Bot
        fields = read_only_fields = [
            *["id", "name", "avatar", "agent", "owner", "owner_name", "machine", "machine_name"],
            *["online", "chats", "active_runs", "approval_modes"],
        ]

    def get_approval_modes(self, bot: Bot) -> list[str]:
        return sorted({bot.approval_mode, *(seat.approval_mode for seat in bot.seats.all())})


class OverseenRunSerializer(serializers.ModelSerializer[Run]):
    place = PlaceSerializer(source="group", read_only=True)
    bot_name = serializers.CharField(source="bot.name", read_only=True)
    requester_name = serializers.CharField(source="requester.username", read_only=True)
    machine_name = serializers.CharField(source="bot.machine.name", read_only=True, allow_null=True)

    class Meta:
        model = Run
        fields = read_only_fields = [
            *["id", "place", "card", "bot", "bot_name", "requester", "requester_name", "machine_name"],
            *["state", "stopping", "created_at", "started_at"],
        ]


class GroupStorageSerializer(Shape):
    place = PlaceSerializer(source="*")
    files = serializers.IntegerField()
    size = serializers.IntegerField()


class DiskSerializer(Shape):
    free = serializers.IntegerField()
    total = serializers.IntegerField()


class StorageSerializer(DiskSerializer):
    database = serializers.IntegerField()
    attachments = serializers.IntegerField()
    groups = GroupStorageSerializer(many=True)


class WorkspaceStorageSerializer(Shape):
    path = serializers.CharField()
    size = serializers.IntegerField()
    whole = serializers.BooleanField()
    bot_name = serializers.CharField(source="seat.bot.name", allow_null=True)
    place = PlaceSerializer(source="seat.group", allow_null=True)


class MachineStorageSerializer(DiskSerializer):
    workspaces = WorkspaceStorageSerializer(many=True)


class AdminView(APIView):
    permission_classes = [IsAdmin]


class AllBots(AdminView, ListAPIView[Bot]):
    serializer_class = OverseenBotSerializer

    def get_queryset(self) -> QuerySet[Bot]:
        active = Run.objects.filter(bot=OuterRef("id"), state__in=ACTIVE).values("bot").annotate(n=Count("id"))
        bots = Bot.objects.filter(deleted=False).annotate(
            online=Exists(machines.online().filter(id=OuterRef("machine"))),
            active_runs=Coalesce(Subquery(active.values("n")), 0),
        )
        return (
            bots.select_related("owner", "machine").prefetch_related(Prefetch("seats", active_seats())).order_by("id")
        )


class AllRuns(AdminView, ListAPIView[Run]):
    serializer_class = OverseenRunSerializer

    def get_queryset(self) -> QuerySet[Run]:
        active = Run.objects.filter(id__in=Run.objects.filter(state__in=ACTIVE).values("id"))
        return active.select_related("group", "bot__machine", "requester").defer("reply", "request").order_by("id")


class Stop(AdminView):
    @extend_schema(request=None, responses=OverseenRunSerializer)
    def post(self, request: Request, run_id: str) -> Response:
        run, admin = get_object_or_404(Run, id=run_id), caller(request)
        with writing_group(run.group_id):
            run.refresh_from_db()
            if run.state in ACTIVE and not run.stopping:
                stop_run(run, stopped_by(admin))
                audit("run_stopped", admin, run.group, run=run.id, bot=run.bot.name, requester=run.requester.username)
        return Response(OverseenRunSerializer(run).data)


def _database_size() -> int:
    if connection.vendor == "sqlite":
        file = Path(connection.settings_dict["NAME"])
        return sum(part.stat().st_size for part in (file, Path(f"{file}-wal")) if part.exists())
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_database_size(current_database())")
        return int(cursor.fetchone()[0])


class Storage(AdminView):
    @extend_schema(responses=StorageSerializer)
    def get(self, request: Request) -> Response:
        sized = Group.objects.annotate(files=Count("attachment"), size=Sum("attachment__size"))
        groups, disk = list(sized.filter(files__gt=0).order_by("-size")), shutil.disk_usage(settings.PRIVATE)
        sizes = {"database": _database_size(), "attachments": sum(group.size for group in groups)}
        return Response(StorageSerializer(disk._asdict() | sizes | {"groups": groups[:LARGEST]}).data)


class MachineStorage(AdminView):
    """A bound machine's disk is its owner's business."""

    @extend_schema(responses=MachineStorageSerializer)
    def get(self, request: Request, machine_id: str) -> Response:
        machine = get_object_or_404(Machine, id=machine_id, kind=Machine.Kind.HOSTED)
        disk: dict[str, Any] = machines.carrier(machine.id).answer(MeasureDisk()).model_dump()
        seated = active_seats().filter(bot__machine=machine).select_related("group")
        seats: dict[str, Seat] = {seat.workspace.path: seat for seat in seated if seat.workspace}
        largest = sorted(disk["workspaces"], key=lambda folder: -folder["size"])[:LARGEST]
        disk["workspaces"] = [folder | {"seat": seats.get(folder["path"])} for folder in largest]
        return Response(MachineStorageSerializer(disk).data)


urlpatterns = [
    path("admin/bots", AllBots.as_view()),
    path("admin/runs", AllRuns.as_view()),
    path("admin/runs/<id:run_id>/stop", Stop.as_view()),
    path("admin/storage", Storage.as_view()),
    path("admin/storage/machines/<id:machine_id>", MachineStorage.as_view()),
]
