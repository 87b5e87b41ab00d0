from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.bots.actions import visible_seat
from gonggong.groups.access import membership, memberships
from gonggong.groups.log import writing_group
from gonggong.runs.models import RunState
from gonggong.runs.serializers import RunSerializer, render_run
from gonggong.schedules import actions, firing
from gonggong.schedules.models import Schedule
from gonggong.schedules.timing import read_timing
from gonggong.system.http import ReasonCode, ReasonText, Shape, read
from gonggong.system.time_zones import TimeZoneField

SHOWN_FIRINGS = 3


class ScheduleSerializer(serializers.ModelSerializer[Schedule]):
    bot = serializers.CharField(source="seat.bot_id", read_only=True)
    bot_name = serializers.CharField(source="seat.member.name", read_only=True)
    owner_name = serializers.CharField(source="owner.username", read_only=True)
    paused = serializers.SerializerMethodField()
    reason = ReasonCode()
    reason_text = ReasonText(source="reason")
    firings = serializers.SerializerMethodField()
    last_state = serializers.ChoiceField(RunState.choices, source="last_run.state", read_only=True, allow_null=True)
    may_halt = serializers.SerializerMethodField(help_text="Whether the caller may pause and delete it.")

    class Meta:
        model = Schedule
        fields = read_only_fields = [
            *["id", "group", "number", "bot", "bot_name", "owner", "owner_name", "task", "cron", "at", "time_zone"],
            *["paused", "reason", "reason_text", "firings", "last_run", "last_state", "may_halt", "created_at"],
        ]

    def get_paused(self, schedule: Schedule) -> bool:
        return not schedule.due

    def get_firings(self, schedule: Schedule) -> list[datetime]:
        return [schedule.due, *schedule.timing.following(schedule.due, SHOWN_FIRINGS - 1)] if schedule.due else []

    def get_may_halt(self, schedule: Schedule) -> bool:
        return actions.may_halt(schedule, caller(self.context["request"]))


class TimingSerializer(Shape):
    cron = serializers.CharField(required=False, allow_blank=True)
    at = serializers.CharField(required=False, allow_blank=True, help_text="ISO 8601. With no offset, in `time_zone`.")
    time_zone = TimeZoneField(required=False)


class NewScheduleSerializer(TimingSerializer):
    bot = serializers.CharField()
    task = serializers.CharField()


class ScheduleChangesSerializer(TimingSerializer):
    task = serializers.CharField()
    paused = serializers.BooleanField()


class FiringsSerializer(Shape):
    firings = serializers.ListField(child=serializers.DateTimeField())


def _shown(request: Request, schedule: Schedule, status: int = 200) -> Response:
    return Response(ScheduleSerializer(schedule, context={"request": request}).data, status=status)


def _visible(request: Request, schedule_id: str) -> Schedule:
    groups = memberships(caller(request)).values("group")
    return get_object_or_404(actions.schedules(), id=schedule_id, group__in=groups)


@contextmanager
def _locked(request: Request, schedule_id: str) -> Iterator[Schedule]:
    with writing_group(_visible(request, schedule_id).group_id):
        yield _visible(request, schedule_id)


class Schedules(ListAPIView[Schedule]):
    serializer_class = ScheduleSerializer

    def get_queryset(self) -> QuerySet[Schedule]:
        group = membership(caller(self.request), self.kwargs["group_id"]).group
        return actions.schedules().filter(group=group).order_by("number")

    @extend_schema(request=NewScheduleSerializer, responses={201: ScheduleSerializer})
    def post(self, request: Request, group_id: str) -> Response:
        user, body = caller(request), read(NewScheduleSerializer, request)
        with writing_group(group_id):
            seat = visible_seat(user, group_id, body.pop("bot"))
            schedule = actions.add(seat, user, **body)
        return _shown(request, schedule, 201)


class OneSchedule(APIView):
    @extend_schema(responses=ScheduleSerializer)
    def get(self, request: Request, schedule_id: str) -> Response:
        return _shown(request, _visible(request, schedule_id))

    @extend_schema(request=ScheduleChangesSerializer, responses=ScheduleSerializer)
    def patch(self, request: Request, schedule_id: str) -> Response:
        user, body = caller(request), read(ScheduleChangesSerializer, request)
        paused = body.pop("paused", None)
        with _locked(request, schedule_id) as schedule:
            if body:
                actions.change(schedule, user, **body)
            if paused is not None:
                (actions.pause if paused else actions.resume)(schedule, user)
        return _shown(request, schedule)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, schedule_id: str) -> Response:
        with _locked(request, schedule_id) as schedule:
            actions.delete(schedule, caller(request))
        return Response(status=204)


class RunNow(APIView):
    @extend_schema(request=None, responses={201: RunSerializer})
    def post(self, request: Request, schedule_id: str) -> Response:
        with _locked(request, schedule_id) as schedule:
            run = firing.run_now(schedule, caller(request))
        return Response(render_run(run.id), status=201)


class Firings(APIView):
    """Checks a timing, and stores nothing."""

    @extend_schema(request=TimingSerializer, responses=FiringsSerializer)
    def post(self, request: Request) -> Response:
        body, now = {"time_zone": "UTC", "cron": "", "at": ""} | read(TimingSerializer, request), timezone.now()
        return Response(FiringsSerializer({"firings": read_timing(**body, now=now).following(now, SHOWN_FIRINGS)}).data)


urlpatterns = [
    path("groups/<id:group_id>/schedules", Schedules.as_view()),
    path("schedules/<id:schedule_id>", OneSchedule.as_view()),
    path("schedules/<id:schedule_id>/run", RunNow.as_view()),
    path("schedule-firings", Firings.as_view()),
]
