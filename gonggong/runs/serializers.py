from dataclasses import asdict
from typing import Any

from django.db.models import F, Prefetch, QuerySet
from rest_framework import serializers

from gonggong.runs import queue
from gonggong.runs.models import WAITING, Handoff, Run, Step
from gonggong.system.http import ReasonCode, ReasonText, Shape
from gonggong.system.language import say_reason
from gonggong.usage.serializers import RunUsageSerializer

PLAN_STATUSES = ["pending", "in_progress", "completed"]


class CurrentStepSerializer(Shape):
    kind = serializers.CharField()
    title = serializers.CharField()


class PlanEntrySerializer(Shape):
    text = serializers.CharField()
    status = serializers.ChoiceField(PLAN_STATUSES)


class NoticeSerializer(Shape):
    code = serializers.CharField()
    text = serializers.SerializerMethodField()

    def get_text(self, notice: dict[str, Any]) -> str:
        return say_reason(notice)


class HandoffSerializer(serializers.ModelSerializer[Handoff]):
    bot = serializers.CharField(source="bot_id", read_only=True)
    name = serializers.CharField(read_only=True)
    run = serializers.CharField(source="started_id", read_only=True, allow_null=True)

    class Meta:
        model = Handoff
        fields = read_only_fields = ["bot", "name", "state", "run"]


class BackgroundSerializer(Shape):
    messages = serializers.ListField(child=serializers.CharField())
    older = serializers.IntegerField()


class RanCommandSerializer(Shape):
    command = serializers.CharField()
    exit_code = serializers.IntegerField(allow_null=True)
    status = serializers.ChoiceField(Step.Status.choices)


class DiffSummarySerializer(Shape):
    state = serializers.ChoiceField(["stored", "no_repository", "failed"])
    files = serializers.IntegerField()
    added = serializers.IntegerField()
    removed = serializers.IntegerField()
    late = serializers.BooleanField()


class RunSerializer(serializers.ModelSerializer[Run]):
    owner = serializers.CharField(source="owner_id", read_only=True)
    reason = ReasonCode()
    reason_text = ReasonText(source="reason")
    notices = NoticeSerializer(many=True, read_only=True)
    step = CurrentStepSerializer(read_only=True, allow_null=True)
    plan = PlanEntrySerializer(many=True, read_only=True)
    position = serializers.IntegerField(read_only=True, allow_null=True)
    waiting_for = serializers.ChoiceField(["seat", "bot", "workspace", "directory"], read_only=True, allow_null=True)
    retried_as = serializers.CharField(source="retry_id", read_only=True, allow_null=True)

    resumable = serializers.BooleanField(source="terminal", read_only=True)
    handed_by = serializers.SerializerMethodField()
    handoffs = HandoffSerializer(many=True, read_only=True)
    background = BackgroundSerializer(read_only=True)
    commands = RanCommandSerializer(many=True, read_only=True)
    diff = DiffSummarySerializer(read_only=True, allow_null=True)
    usage = RunUsageSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Run
        fields = read_only_fields = [
            *["id", "group", "bot", "owner", "requester", "trigger", "card", "retry_of", "retried_as"],
            *["door"],
            *["hop", "chain", "parent", "handed_by", "handoffs", "background", "command", "scheduled", "active_at"],
            *["state", "stopping", "reason", "reason_text", "position", "waiting_for", "unreachable_since"],
            *["reply", "reply_part", "step", "plan", "notices", "created_at", "started_at", "ended_at"],
            *["resumes_at", "paused_at", "paused_seconds", "resumable"],
            *["commands", "command_count", "approval_count", "question_count", "diff", "undone_by", "pruned", "usage"],
        ]

    def get_handed_by(self, run: Run) -> str | None:
        return run.trigger.author.name if run.hop else None

    def to_representation(self, run: Run) -> dict[str, Any]:
        place = queue.places(run.bot_id).get(run.id) if run.state in WAITING else None
        return super().to_representation(run) | (asdict(place) if place else {})


def runs_to_render() -> QuerySet[Run]:
    """Narrow, since the ORM's time goes by the number of columns, and every change of a run comes through here."""
    names = {"bot_id": F("target__bot"), "name": F("target__member__name")}
    runs = Run.objects.annotate(owner_id=F("bot__owner"), retry_id=F("retried_as"))
    return runs.select_related("usage").prefetch_related(Prefetch("handoffs", Handoff.objects.annotate(**names)))


def render_run(run_id: str) -> dict[str, Any]:
    return _render_run(runs_to_render().get(id=run_id))


class ChangeSerializer(Shape):
    path = serializers.CharField()
    patch = serializers.CharField()


class StepSerializer(serializers.ModelSerializer[Step]):
    paths = serializers.ListField(child=serializers.CharField(), read_only=True)
    changes = ChangeSerializer(many=True, read_only=True)

    class Meta:
        model = Step
        fields = read_only_fields = [
            *["id", "run", "number", "kind", "status", "title", "command", "paths", "output", "exit_code", "changes"],
            "created_at",
        ]


# Building a serializer's fields costs more than using them.
_render_run = RunSerializer().to_representation
render_step = StepSerializer().to_representation
