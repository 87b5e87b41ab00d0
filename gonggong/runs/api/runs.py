from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.accounts.limits import MAY_GET, MAY_POST
from gonggong.bots.actions import active_seats
from gonggong.groups.access import membership, memberships
from gonggong.groups.log import writing_group
from gonggong.runs import directing, ending
from gonggong.runs.early import start_early
from gonggong.runs.models import ACTIVE, Run, Step
from gonggong.runs.serializers import RunSerializer, StepSerializer, render_run, runs_to_render
from gonggong.system.http import Shape


def visible_run(request: Request, run_id: str) -> Run:
    return get_object_or_404(
        Run.objects.select_related("bot"), id=run_id, group__in=memberships(caller(request)).values("group")
    )


@extend_schema(parameters=[OpenApiParameter("active", bool)])
class Runs(ListAPIView[Run]):
    limited_tokens = MAY_GET
    serializer_class = RunSerializer

    def get_queryset(self) -> QuerySet[Run]:
        group = membership(caller(self.request), self.kwargs["group_id"]).group
        runs = runs_to_render().order_by("-id")
        if self.request.query_params.get("active") == "true":
            return runs.filter(id__in=group.runs.filter(state__in=ACTIVE).values("id"))
        return runs.filter(group=group)


class OneRun(APIView):
    limited_tokens = MAY_GET

    @extend_schema(responses=RunSerializer)
    def get(self, request: Request, run_id: str) -> Response:
        return Response(render_run(visible_run(request, run_id).id))


class Stop(APIView):
    limited_tokens = MAY_POST

    @extend_schema(request=None, responses=RunSerializer)
    def post(self, request: Request, run_id: str) -> Response:
        run, user = visible_run(request, run_id), caller(request)
        if user.limited_by:
            directing.check_own_door_run(run, user)
        ending.stop_run(run, ending.stopped_by(user))
        return Response(render_run(run_id))


class StopChain(APIView):
    @extend_schema(request=None, responses=RunSerializer)
    def post(self, request: Request, run_id: str) -> Response:
        ending.stop_chain(visible_run(request, run_id), ending.stopped_by(caller(request)))
        return Response(render_run(run_id))


class AppendInstead(APIView):
    @extend_schema(request=None, responses=RunSerializer)
    def post(self, request: Request, run_id: str) -> Response:
        return Response(render_run(directing.append_instead(visible_run(request, run_id), caller(request)).id))


class Retry(APIView):
    @extend_schema(request=None, responses={201: RunSerializer})
    def post(self, request: Request, run_id: str) -> Response:
        return Response(render_run(directing.retry_run(visible_run(request, run_id), caller(request)).id), status=201)


class Steps(ListAPIView[Step]):
    limited_tokens = MAY_GET
    serializer_class = StepSerializer

    def get_queryset(self) -> QuerySet[Step]:
        return visible_run(self.request, self.kwargs["run_id"]).steps.order_by("number")


class EarlyStartSerializer(Shape):
    asked = serializers.BooleanField(help_text="False if the bot is busy or offline, or would refuse the caller.")


class EarlyStart(APIView):
    @extend_schema(request=None, responses=EarlyStartSerializer)
    def post(self, request: Request, group_id: str, bot_id: str) -> Response:
        user = caller(request)
        group = membership(user, group_id).group
        with writing_group(group_id):
            return Response({"asked": start_early(get_object_or_404(active_seats(), group=group, bot=bot_id), user)})


urlpatterns = [
    path("groups/<id:group_id>/bots/<id:bot_id>/early-start", EarlyStart.as_view()),
    path("groups/<id:group_id>/runs", Runs.as_view()),
    path("runs/<id:run_id>", OneRun.as_view()),
    path("runs/<id:run_id>/stop", Stop.as_view()),
    path("runs/<id:run_id>/stop-chain", StopChain.as_view()),
    path("runs/<id:run_id>/append", AppendInstead.as_view()),
    path("runs/<id:run_id>/retry", Retry.as_view()),
    path("runs/<id:run_id>/steps", Steps.as_view()),
]
