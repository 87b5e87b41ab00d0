from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from gonggong.bots.serializers import ScopeSerializer
from gonggong.groups.serializers import AuthorSerializer
from gonggong.runs import asks
from gonggong.runs.models import Approval, Question
from gonggong.system.http import ReasonCode, ReasonText, Shape
from gonggong.system.language import say

ASK_FIELDS = ["id", "group", "run", "state", "number", "deciders", "created_at", "expires_at"]


class AskSerializer(serializers.ModelSerializer[Any]):
    deciders = serializers.SerializerMethodField()

    @extend_schema_field(AuthorSerializer(many=True))
    def get_deciders(self, asked: asks.Asked) -> Any:
        return AuthorSerializer(asks.deciders(asked) if asked.state == asks.PENDING else [], many=True).data


class ApprovalSerializer(AskSerializer):
    reason = ReasonCode(source="why")
    reason_text = ReasonText(source="why")
    phrase = serializers.CharField(read_only=True, allow_null=True)
    scope = ScopeSerializer(read_only=True, allow_null=True)
    scope_text = serializers.SerializerMethodField()

    class Meta:
        model = Approval
        fields = read_only_fields = [
            *ASK_FIELDS,
            *["kind", "title", "preview", "truncated", "reason", "reason_text", "dangerous", "phrase"],
            *["scope", "scope_text", "decision", "decided_by"],
        ]

    def get_scope_text(self, approval: Approval) -> str | None:
        if not (scope := approval.scope):
            return None
        run = approval.run
        return say(
            f"always_{scope['kind']}", what=scope["label"], bot=run.seat.member.name, name=run.requester.username
        )


class OptionSerializer(Shape):
    def get_fields(self) -> dict[str, Any]:
        return {name: serializers.CharField() for name in ("label", "description")}


class OneQuestionSerializer(Shape):
    text = serializers.CharField()
    kind = serializers.ChoiceField(["single", "multiple", "yes_no", "text"])
    options = OptionSerializer(many=True)


class QuestionSerializer(AskSerializer):
    questions = OneQuestionSerializer(many=True, read_only=True)
    answers = serializers.ListField(child=serializers.ListField(child=serializers.CharField()), read_only=True)

    class Meta:
        model = Question
        fields = read_only_fields = [*ASK_FIELDS, "questions", "answers", "answered_by"]
