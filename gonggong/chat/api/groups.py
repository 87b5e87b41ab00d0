from typing import Any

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
from gonggong.accounts.models import User
from gonggong.bots.actions import own_bots, seat_bot
from gonggong.bots.models import Bot
from gonggong.chat.membership import open_direct_chat, remove_member
from gonggong.chat.serializers import ChatSerializer, chats_of
from gonggong.groups import actions
from gonggong.groups.access import check_group_admin, check_not_direct, membership
from gonggong.groups.models import Group, Member
from gonggong.groups.serializers import MemberSerializer
from gonggong.system.api.parameters import OverridesSerializer, read_values
from gonggong.system.errors import Refusal
from gonggong.system.http import Shape, read
from gonggong.system.language import Language
from gonggong.system.names import NameField
from gonggong.system.parameters import MAX_HANDOFF_DEPTH, overrides


class NewGroupSerializer(Shape):
    name = NameField(mentionable=False)


class GroupChangesSerializer(NewGroupSerializer):
    language = serializers.ChoiceField(Language.choices)
    max_handoff_depth = serializers.IntegerField(min_value=0, max_value=MAX_HANDOFF_DEPTH, allow_null=True)


class PeerSerializer(Shape):
    user = serializers.CharField(required=False)
    bot = serializers.CharField(required=False)


class MemberChangesSerializer(Shape):
    is_admin = serializers.BooleanField()


class ReadMarkSerializer(Shape):
    seq = serializers.IntegerField(min_value=0)


def _chat(request: Request, group_id: str) -> Any:
    return ChatSerializer(get_object_or_404(chats_of(caller(request)), id=group_id), context={"request": request}).data


def _peer(request: Request) -> User | Bot:
    body = read(PeerSerializer, request)
    if len(body) != 1:
        raise Refusal(400, "user_or_bot")
    if "user" in body:
        return get_object_or_404(User, id=body["user"], is_active=True)
    return get_object_or_404(own_bots(caller(request)), id=body["bot"])


class Groups(ListAPIView[Group]):
    limited_tokens = MAY_GET
    serializer_class = ChatSerializer

    def get_queryset(self) -> QuerySet[Group]:
        return chats_of(caller(self.request)).order_by("id")

    @extend_schema(request=NewGroupSerializer, responses={201: ChatSerializer})
    def post(self, request: Request) -> Response:
        group = actions.create_group(caller(request), **read(NewGroupSerializer, request))
        return Response(_chat(request, group.id), status=201)


class OneGroup(APIView):
    limited_tokens = MAY_GET

    @extend_schema(responses=ChatSerializer)
    def get(self, request: Request, group_id: str) -> Response:
        return Response(_chat(request, group_id))

    @extend_schema(request=GroupChangesSerializer, responses=ChatSerializer)
    def patch(self, request: Request, group_id: str) -> Response:
        member = membership(caller(request), group_id)
        check_group_admin(member)
        actions.change_group(member.group, caller(request), **read(GroupChangesSerializer, request))
        return Response(_chat(request, group_id))


class Overrides(APIView):
    @extend_schema(responses=OverridesSerializer)
    def get(self, request: Request, group_id: str) -> Response:
        return Response(overrides(membership(caller(request), group_id).group_id))

    @extend_schema(request=OverridesSerializer, responses=OverridesSerializer)
    def patch(self, request: Request, group_id: str) -> Response:
        member = membership(caller(request), group_id)
        check_group_admin(member)
        values = read_values(OverridesSerializer, request, "not_a_group_parameter")
        actions.change_group(member.group, caller(request), **values)
        return Response(overrides(group_id))


class DirectChats(APIView):
    @extend_schema(request=PeerSerializer, responses={201: ChatSerializer})
    def post(self, request: Request) -> Response:
        return Response(_chat(request, open_direct_chat(caller(request), _peer(request)).id), status=201)


class ReadMark(APIView):
    @extend_schema(request=ReadMarkSerializer, responses={204: None})
    def post(self, request: Request, group_id: str) -> Response:
        actions.mark_read(membership(caller(request), group_id), **read(ReadMarkSerializer, request))
        return Response(status=204)


class Members(ListAPIView[Member]):
    limited_tokens = MAY_GET
    serializer_class = MemberSerializer

    def get_queryset(self) -> QuerySet[Member]:
        group = membership(caller(self.request), self.kwargs["group_id"]).group
        return group.members.filter(active=True).order_by("id")

    @extend_schema(request=PeerSerializer, responses={201: MemberSerializer})
    def post(self, request: Request, group_id: str) -> Response:
        actor = membership(caller(request), group_id)
        check_not_direct(actor.group)
        if isinstance(peer := _peer(request), Bot):
            member = seat_bot(actor.group, peer).member
        else:
            check_group_admin(actor)
            member = actions.add_person(actor.group, peer, caller(request))
        return Response(MemberSerializer(member).data, status=201)


class OneMember(APIView):
    @extend_schema(request=MemberChangesSerializer, responses=MemberSerializer)
    def patch(self, request: Request, group_id: str, member_id: str) -> Response:
        actor = membership(caller(request), group_id)
        check_group_admin(actor)
        member = get_object_or_404(actor.group.members, subject=member_id, kind=Member.Kind.USER, active=True)
        if changes := read(MemberChangesSerializer, request):
            actions.set_admin(member, caller(request), **changes)
        return Response(MemberSerializer(member).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, group_id: str, member_id: str) -> Response:
        actor = membership(caller(request), group_id)
        remove_member(actor, caller(request), get_object_or_404(actor.group.members, subject=member_id, active=True))
        return Response(status=204)


urlpatterns = [
    path("groups", Groups.as_view()),
    path("direct-chats", DirectChats.as_view()),
    path("groups/<id:group_id>", OneGroup.as_view()),
    path("groups/<id:group_id>/parameters", Overrides.as_view()),
    path("groups/<id:group_id>/read", ReadMark.as_view()),
    path("groups/<id:group_id>/members", Members.as_view()),
    path("groups/<id:group_id>/members/<id:member_id>", OneMember.as_view()),
]
