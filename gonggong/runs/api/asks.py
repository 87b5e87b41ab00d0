from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.accounts.limits import MAY_GET
from gonggong.groups.access import memberships
from gonggong.groups.log import writing_group
from gonggong.groups.messages import MAX_MESSAGE
from gonggong.protocol.reports import MAX_OPTIONS, MAX_QUESTIONS
from gonggong.runs import approvals, questions
from gonggong.runs.api.runs import visible_run
from gonggong.runs.ask_serializers import ApprovalSerializer, QuestionSerializer
from gonggong.runs.models import Approval, Question
from gonggong.system.http import Shape, read


class DecisionSerializer(Shape):
    decision = serializers.ChoiceField(Approval.Decision.choices)
    confirm = serializers.CharField(max_length=100, required=False, allow_blank=True, allow_null=True)
    everyone = serializers.BooleanField(required=False)


class AnswersSerializer(Shape):
    answers = serializers.ListField(
        child=serializers.ListField(
            child=serializers.CharField(max_length=MAX_MESSAGE), min_length=1, max_length=MAX_OPTIONS + 1
        ),
        min_length=1,
        max_length=MAX_QUESTIONS,
    )


class Approvals(ListAPIView[Approval]):
    limited_tokens = MAY_GET
    serializer_class = ApprovalSerializer

    def get_queryset(self) -> QuerySet[Approval]:
        return visible_run(self.request, self.kwargs["run_id"]).approvals.order_by("number")


class Decision(APIView):
    @extend_schema(request=DecisionSerializer, responses=ApprovalSerializer)
    def post(self, request: Request, approval_id: str) -> Response:
        user = caller(request)
        approval = get_object_or_404(Approval, id=approval_id, group__in=memberships(user).values("group"))
        body = {name: value for name, value in read(DecisionSerializer, request).items() if value}
        with writing_group(approval.group_id):
            approval.refresh_from_db()
            approvals.decide(approval, user, **body)
        return Response(ApprovalSerializer(approval).data)


class Questions(ListAPIView[Question]):
    limited_tokens = MAY_GET
    serializer_class = QuestionSerializer

    def get_queryset(self) -> QuerySet[Question]:
        return visible_run(self.request, self.kwargs["run_id"]).questions.order_by("number")


class Answers(APIView):
    @extend_schema(request=AnswersSerializer, responses=QuestionSerializer)
    def post(self, request: Request, question_id: str) -> Response:
        user = caller(request)
        asked = get_object_or_404(Question, id=question_id, group__in=memberships(user).values("group"))
        body = read(AnswersSerializer, request)
        with writing_group(asked.group_id):
            asked.refresh_from_db()
            questions.answer(asked, user, **body)
        return Response(QuestionSerializer(asked).data)


urlpatterns = [
    path("runs/<id:run_id>/approvals", Approvals.as_view()),
    path("approvals/<id:approval_id>/decision", Decision.as_view()),
    path("runs/<id:run_id>/questions", Questions.as_view()),
    path("questions/<id:question_id>/answer", Answers.as_view()),
]
