from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.accounts.limits import MAY_GET
from gonggong.bots import machines
from gonggong.bots.actions import visible_seat
from gonggong.bots.models import Workspace
from gonggong.bots.workspaces import describe
from gonggong.protocol.base import Problem
from gonggong.protocol.calls import ListFolder, ReadChanges, ReadFile
from gonggong.runs.api.runs import visible_run
from gonggong.runs.changes import undo
from gonggong.runs.models import ChangedFile
from gonggong.runs.rules import grounded
from gonggong.runs.serializers import DiffSummarySerializer, RunSerializer, render_run
from gonggong.system.errors import Refusal
from gonggong.system.http import PageQuery, Pages, Shape, read_query


class ChangedFileSerializer(serializers.ModelSerializer[ChangedFile]):
    class Meta:
        model = ChangedFile
        fields = read_only_fields = ["path", "old_path", "status", "added", "removed", "binary", "patch", "truncated"]


class DiffSerializer(Shape):
    results = ChangedFileSerializer(many=True)
    next = serializers.CharField(allow_null=True)
    summary = DiffSummarySerializer(allow_null=True)


class WorkspaceDiffSerializer(DiffSerializer):
    base = serializers.CharField()


class AgainstQuery(Shape):
    against = serializers.ChoiceField(["head", "base"], default="head")


class PathQuery(Shape):
    path = serializers.CharField(max_length=4096, trim_whitespace=False, default="")


class FolderEntrySerializer(Shape):
    name = serializers.CharField()
    kind = serializers.ChoiceField(["file", "folder", "link"])
    size = serializers.IntegerField(allow_null=True)
    ignored = serializers.BooleanField()


class FolderSerializer(Shape):
    results = FolderEntrySerializer(many=True)
    next = serializers.CharField(allow_null=True)
    omitted = serializers.IntegerField()


class FileContentSerializer(Shape):
    size = serializers.IntegerField()
    binary = serializers.BooleanField()
    text = serializers.CharField()
    truncated = serializers.BooleanField()


class Diff(APIView):
    limited_tokens = MAY_GET

    @extend_schema(parameters=[PageQuery], responses=DiffSerializer)
    def get(self, request: Request, run_id: str) -> Response:
        run, pages = visible_run(request, run_id), Pages()
        files = pages.paginate_queryset(run.changed_files.order_by("id"), request)
        return Response(DiffSerializer({"results": files, "next": pages.next, "summary": run.diff}).data)


class Undo(APIView):
    @extend_schema(request=None, responses=RunSerializer)
    def post(self, request: Request, run_id: str) -> Response:
        undo(visible_run(request, run_id), caller(request))
        return Response(render_run(run_id))


def _look(request: Request, group_id: str, bot_id: str, call: Any, query: type[Shape]) -> Any:
    """Asks the seat's machine about its workspace."""
    user = caller(request)
    seat = visible_seat(user, group_id, bot_id)
    names = {"bot": seat.member.name, "owner": seat.bot.owner.username}
    if code := grounded(seat.bot):
        raise Refusal(403, code, **names)
    if not seat.workspace or seat.workspace.state != Workspace.State.READY:
        raise Refusal(409, "nothing_to_browse", **names)
    fields = read_query(query, request) | {"workspace": describe(seat.workspace), "for_owner": user == seat.bot.owner}
    try:
        return machines.carrier(seat.bot.machine_id).answer(call(**fields))
    except Problem as problem:
        reason = problem.reason
        raise Refusal(404 if reason.code == "file_not_found" else 409, reason.code, **reason.params) from None


class WorkspaceDiff(APIView):
    @extend_schema(parameters=[AgainstQuery], responses=WorkspaceDiffSerializer)
    def get(self, request: Request, group_id: str, bot_id: str) -> Response:
        changes = _look(request, group_id, bot_id, ReadChanges, AgainstQuery).model_dump()
        return Response(WorkspaceDiffSerializer(changes | {"results": changes["files"], "next": None}).data)


class Folder(APIView):
    @extend_schema(parameters=[PathQuery], responses=FolderSerializer)
    def get(self, request: Request, group_id: str, bot_id: str) -> Response:
        folder = _look(request, group_id, bot_id, ListFolder, PathQuery).model_dump()
        return Response({"results": folder["entries"], "next": None, "omitted": folder["omitted"]})


class FileContent(APIView):
    @extend_schema(parameters=[PathQuery], responses=FileContentSerializer)
    def get(self, request: Request, group_id: str, bot_id: str) -> Response:
        return Response(FileContentSerializer(_look(request, group_id, bot_id, ReadFile, PathQuery)).data)


urlpatterns = [
    path("runs/<id:run_id>/diff", Diff.as_view()),
    path("runs/<id:run_id>/undo", Undo.as_view()),
    path("groups/<id:group_id>/bots/<id:bot_id>/changes", WorkspaceDiff.as_view()),
    path("groups/<id:group_id>/bots/<id:bot_id>/files", Folder.as_view()),
    path("groups/<id:group_id>/bots/<id:bot_id>/file", FileContent.as_view()),
]
