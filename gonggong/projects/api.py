from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.bots.actions import visible_seat
from gonggong.bots.models import Seat, Workspace
from gonggong.bots.serializers import SeatSerializer
from gonggong.groups.log import writing_group
from gonggong.projects import actions, finding, index
from gonggong.runs.api.runs import visible_run
from gonggong.system.errors import Refusal
from gonggong.system.http import Shape, read, read_query


class ProjectSerializer(Shape):
    id = serializers.CharField()
    name = serializers.CharField()
    kind = serializers.ChoiceField(Workspace.Kind.choices, source="workspace.kind")
    path = serializers.CharField(source="workspace.path")
    current = serializers.BooleanField()
    default = serializers.BooleanField()


class ConversationSerializer(Shape):
    id = serializers.CharField()
    title = serializers.CharField()
    project = ProjectSerializer()
    updated_at = serializers.DateTimeField(allow_null=True)
    current = serializers.BooleanField()


class FileHitSerializer(Shape):
    project = ProjectSerializer()
    path = serializers.CharField()
    line = serializers.IntegerField()
    text = serializers.CharField()


class FoundSerializer(Shape):
    next = serializers.CharField(allow_null=True)
    whole = serializers.BooleanField()


class ProjectsSerializer(FoundSerializer):
    results = ProjectSerializer(many=True)


class ConversationsSerializer(FoundSerializer):
    results = ConversationSerializer(many=True)


class FileHitsSerializer(FoundSerializer):
    results = FileHitSerializer(many=True)


class FilterQuery(Shape):
    q = serializers.CharField(max_length=finding.MAX_QUERY, allow_blank=True, default="")


class NewProjectSerializer(Shape):
    path = serializers.CharField(max_length=4000)


class ChosenSerializer(Shape):
    id = serializers.CharField(max_length=finding.MAX_QUERY)


class TerminalSerializer(Shape):
    command = serializers.CharField()


def _seat(request: Request, group_id: str, bot_id: str, *, own: bool = False) -> Seat:
    seat = visible_seat(caller(request), group_id, bot_id)
    index.check_may_browse(seat, caller(request))
    if own and caller(request) != seat.bot.owner:
        raise Refusal(403, "bot_owner_only")
    return seat


class Projects(APIView):
    @extend_schema(parameters=[FilterQuery], responses=ProjectsSerializer)
    def get(self, request: Request, group_id: str, bot_id: str) -> Response:
        found = index.projects(_seat(request, group_id, bot_id), read_query(FilterQuery, request)["q"])
        return Response(ProjectsSerializer(finding.Found(found, whole=True)).data)

    @extend_schema(request=NewProjectSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request, group_id: str, bot_id: str) -> Response:
        added = actions.add(_seat(request, group_id, bot_id, own=True), read(NewProjectSerializer, request)["path"])
        return Response(ProjectSerializer(added).data, status=201)


class OneProject(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, group_id: str, bot_id: str, project_id: str) -> Response:
        seat = _seat(request, group_id, bot_id, own=True)
        actions.forget(seat, index.find(seat, project_id))
        return Response(status=204)


class SeatProject(APIView):
    @extend_schema(request=ChosenSerializer, responses=SeatSerializer)
    def put(self, request: Request, group_id: str, bot_id: str) -> Response:
        _seat(request, group_id, bot_id)  # a stranger must not take the lock
        wanted = read(ChosenSerializer, request)["id"]
        with writing_group(group_id):
            actions.use(seat := _seat(request, group_id, bot_id), caller(request), wanted)
        return Response(SeatSerializer(seat).data)


class Conversations(APIView):
    @extend_schema(parameters=[FilterQuery], responses=ConversationsSerializer)
    def get(self, request: Request, group_id: str, bot_id: str) -> Response:
        found = finding.conversations(_seat(request, group_id, bot_id), read_query(FilterQuery, request)["q"])
        return Response(ConversationsSerializer(found).data)


class SeatConversation(APIView):
    @extend_schema(request=ChosenSerializer, responses=SeatSerializer)
    def put(self, request: Request, group_id: str, bot_id: str) -> Response:
        seat, wanted = _seat(request, group_id, bot_id), read(ChosenSerializer, request)["id"]
        found = [each for each in finding.conversations(seat, wanted).results if wanted in (each.id, each.session)]
        if not found:
            raise Refusal(404, "candidates_none")
        with writing_group(group_id):
            actions.attach(seat := _seat(request, group_id, bot_id), caller(request), found[0])
        return Response(SeatSerializer(seat).data)


class FileSearch(APIView):
    @extend_schema(parameters=[FilterQuery], responses=FileHitsSerializer)
    def get(self, request: Request, group_id: str, bot_id: str) -> Response:
        found = finding.hits(_seat(request, group_id, bot_id), read_query(FilterQuery, request)["q"])
        return Response(FileHitsSerializer(found).data)


class Terminal(APIView):
    @extend_schema(responses=TerminalSerializer)
    def get(self, request: Request, run_id: str) -> Response:
        run = visible_run(request, run_id)
        if caller(request) != run.bot.owner:
            raise Refusal(403, "bot_owner_only")
        if not run.terminal:
            raise Refusal(404, "no_terminal_command")
        return Response({"command": run.terminal})


SEAT = "groups/<id:group_id>/bots/<id:bot_id>"
urlpatterns = [
    path(f"{SEAT}/projects", Projects.as_view()),
    path(f"{SEAT}/projects/<id:project_id>", OneProject.as_view()),
    path(f"{SEAT}/project", SeatProject.as_view()),
    path(f"{SEAT}/conversations", Conversations.as_view()),
    path(f"{SEAT}/conversation", SeatConversation.as_view()),
    path(f"{SEAT}/search", FileSearch.as_view()),
    path("runs/<id:run_id>/terminal", Terminal.as_view()),
]
