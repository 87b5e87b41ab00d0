from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts import actions as accounts
from gonggong.accounts.authentication import caller, sign_in
from gonggong.accounts.models import Invitation, User
from gonggong.accounts.serializers import InvitationSerializer, NewUserSerializer, UserSerializer
from gonggong.bots import machines
from gonggong.bots.serializers import CredentialsSerializer, MachineSerializer, NewWorkspaceSerializer
from gonggong.chat.arrival import accept_invitation, first_run, invited_group
from gonggong.groups.access import check_group_admin, membership
from gonggong.groups.models import Group
from gonggong.protocol.calls import ListAgents
from gonggong.system.http import IsAdmin, OpenView, Shape, read
from gonggong.system.names import NameField
from gonggong.system.time_zones import TimeZoneField


class FirstBotSerializer(Shape):
    name = NameField()
    agent = serializers.CharField(max_length=100)
    credentials = CredentialsSerializer(required=False)
    workspace = NewWorkspaceSerializer(required=False)
    time_zone = TimeZoneField(default="UTC")


class SetupSerializer(NewUserSerializer):
    token = serializers.CharField()
    group = NameField(mentionable=False, required=False)
    bot = FirstBotSerializer(required=False)


class ArrivalSerializer(UserSerializer):
    group = serializers.CharField(allow_null=True)

    class Meta(UserSerializer.Meta):
        fields = [*UserSerializer.Meta.fields, "group"]


class NewInvitationSerializer(Shape):
    group = serializers.CharField(required=False, allow_null=True, allow_blank=True)
    days = serializers.IntegerField(min_value=1, max_value=90, default=7)
    max_uses = serializers.IntegerField(min_value=1, max_value=1000, default=1)


class CreatedInvitationSerializer(InvitationSerializer):
    code = serializers.CharField()

    class Meta(InvitationSerializer.Meta):
        fields = [*InvitationSerializer.Meta.fields, "code"]


class InvitationPreviewSerializer(Shape):
    inviter = serializers.CharField()
    group_name = serializers.CharField(allow_null=True)


def _arrived(request: Request, user: User, group: Group | None) -> Response:
    sign_in(request, user)
    return Response({**UserSerializer(user).data, "group": group.id if group else None}, status=201)


class Setup(OpenView):
    @extend_schema(parameters=[OpenApiParameter("token", str, required=True)], responses=MachineSerializer)
    def get(self, request: Request) -> Response:
        accounts.check_setup_token(request.query_params.get("token", ""))
        machine = machines.hosted_machine()
        machines.ask_about_agents(machine, ListAgents())
        return Response(MachineSerializer(machine).data)

    @extend_schema(request=SetupSerializer, responses={201: ArrivalSerializer})
    def post(self, request: Request) -> Response:
        body = read(SetupSerializer, request)
        token, group_name, bot = body.pop("token"), body.pop("group", None), body.pop("bot", None)
        accounts.check_setup_token(token)
        admin = accounts.new_user(**body)
        return _arrived(request, admin, first_run(token, admin, group_name, bot))


class Invitations(ListAPIView[Invitation]):
    permission_classes = [IsAdmin]
    serializer_class = InvitationSerializer

    def get_queryset(self) -> QuerySet[Invitation]:
        return accounts.usable_invitations().order_by("-id")

    @extend_schema(request=NewInvitationSerializer, responses={201: CreatedInvitationSerializer})
    def post(self, request: Request) -> Response:
        body = read(NewInvitationSerializer, request)
        if group_id := body.pop("group", None) or "":
            check_group_admin(membership(caller(request), group_id))
        invitation, code = accounts.create_invitation(caller(request), group=group_id, **body)
        return Response({**InvitationSerializer(invitation).data, "code": code}, status=201)


class OneInvitation(APIView):
    permission_classes = [IsAdmin]

    @extend_schema(responses={204: None})
    def delete(self, request: Request, invitation_id: str) -> Response:
        accounts.revoke_invitation(get_object_or_404(Invitation, id=invitation_id))
        return Response(status=204)


class Join(OpenView):
    @extend_schema(responses=InvitationPreviewSerializer)
    def get(self, request: Request, code: str) -> Response:
        invitation = accounts.find_invitation(code)
        group = invited_group(invitation)
        return Response({"inviter": invitation.inviter.username, "group_name": group.name if group else None})

    @extend_schema(request=NewUserSerializer, responses={201: ArrivalSerializer})
    def post(self, request: Request, code: str) -> Response:
        invitation = accounts.find_invitation(code)
        user = accounts.new_user(**read(NewUserSerializer, request))
        return _arrived(request, user, accept_invitation(invitation, user))


urlpatterns = [
    path("setup", Setup.as_view()),
    path("invitations", Invitations.as_view()),
    path("invitations/<id:invitation_id>", OneInvitation.as_view()),
    path("join/<slug:code>", Join.as_view()),
]
