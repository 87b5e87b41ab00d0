from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.accounts.limits import MAY_GET
from gonggong.bots import actions
from gonggong.bots.models import Bot, Grant, Seat
from gonggong.bots.offers import offer_bot, settle_offer
from gonggong.bots.serializers import (
    BotSerializer,
    GrantSerializer,
    NewWorkspaceSerializer,
    PeerBotSerializer,
    SeatChangesSerializer,
    SeatSerializer,
)
from gonggong.bots.workspaces import cancel_workspace
from gonggong.chat.membership import change_bot, change_seat, delete_bot, revoke_grant, set_workspace
from gonggong.groups.access import membership, memberships
from gonggong.groups.log import writing_group
from gonggong.runs.rules import not_allowed
from gonggong.system.errors import Refusal
from gonggong.system.http import read


def _own_bot(request: Request, bot_id: str) -> Bot:
    """Someone who shares a group with the bot is told whose it is; to anyone else it does not exist."""
    user = caller(request)
    if bot := actions.own_bots(user).filter(id=bot_id).first():
        return bot
    if actions.active_seats().filter(bot_id=bot_id, group__in=memberships(user).values("group")).exists():
        raise Refusal(403, "bot_owner_only")
    raise Refusal(404, "not_found")


def _seats(request: Request, group_id: str) -> QuerySet[Seat]:
    return actions.active_seats().filter(group=membership(caller(request), group_id).group)


def _own_seat(request: Request, group_id: str, bot_id: str) -> Seat:
    return get_object_or_404(_seats(request, group_id), bot=_own_bot(request, bot_id))


class Bots(ListAPIView[Bot]):
    serializer_class = BotSerializer

    def get_queryset(self) -> QuerySet[Bot]:
        return actions.own_bots(caller(self.request)).prefetch_related(*actions.LISTS).order_by("id")

    @extend_schema(responses={201: BotSerializer})
    def post(self, request: Request) -> Response:
        owner, fields = caller(request), read(BotSerializer, request)
        if (other := fields.pop("owner", owner)) != owner:
            return Response(BotSerializer(offer_bot(owner, other, **fields)).data, status=201)
        if machine := fields.get("machine"):
            actions.check_may_host(owner, machine)
            actions.find_agent(machine, fields["agent"])
        return Response(BotSerializer(actions.create_bot(owner, **fields)).data, status=201)


class OneBot(APIView):
    serializer_class = BotSerializer

    def get(self, request: Request, bot_id: str) -> Response:
        return Response(BotSerializer(_own_bot(request, bot_id)).data)

    def patch(self, request: Request, bot_id: str) -> Response:
        bot, fields = _own_bot(request, bot_id), read(BotSerializer, request)
        if fields.pop("owner", bot.owner) != bot.owner:
            raise Refusal(400, "owner_is_fixed")
        change_bot(bot, **fields)
        return Response(BotSerializer(bot).data)

    def delete(self, request: Request, bot_id: str) -> Response:
        delete_bot(_own_bot(request, bot_id))
        return Response(status=204)


class Confirm(APIView):
    @extend_schema(request=None, responses=BotSerializer)
    def post(self, request: Request, bot_id: str) -> Response:
        settle_offer(bot := _own_bot(request, bot_id), confirmed=True)
        return Response(BotSerializer(bot).data)


class Peers(ListAPIView[Bot]):
    """Other owners' bots that could hand work to this one, or that its settings name already."""

    serializer_class = PeerBotSerializer

    def get_queryset(self) -> QuerySet[Bot]:
        bot = _own_bot(self.request, self.kwargs["bot_id"])
        named = Q(id__in=bot.trusted_bots.values("id")) | Q(id=bot.stand_in_id)
        peers = actions.peers(bot) | Bot.objects.filter(named)
        return peers.filter(deleted=False).exclude(owner=bot.owner).select_related("owner").order_by("id")


class Grants(ListAPIView[Grant]):
    serializer_class = GrantSerializer

    def get_queryset(self) -> QuerySet[Grant]:
        grants = Grant.objects.filter(seat__bot=_own_bot(self.request, self.kwargs["bot_id"]))
        return grants.select_related("seat__group", "requester", "given_by").order_by("-id")


class OneGrant(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, bot_id: str, grant_id: str) -> Response:
        revoke_grant(get_object_or_404(Grant, id=grant_id, seat__bot=_own_bot(request, bot_id)), caller(request))
        return Response(status=204)


class Seats(ListAPIView[Seat]):
    limited_tokens = MAY_GET
    serializer_class = SeatSerializer

    def get_queryset(self) -> QuerySet[Seat]:
        return _seats(self.request, self.kwargs["group_id"]).order_by("id")


class OneSeat(APIView):
    @extend_schema(request=SeatChangesSerializer, responses=SeatSerializer)
    def patch(self, request: Request, group_id: str, bot_id: str) -> Response:
        seat = actions.visible_seat(caller(request), group_id, bot_id)
        if not_allowed(seat.bot, caller(request)):
            raise Refusal(403, "command_not_allowed", bot=seat.member.name)
        changes = read(SeatChangesSerializer, request)
        if "approval_mode" in changes and caller(request) != seat.bot.owner:
            raise Refusal(403, "owner_sets_mode", bot=seat.member.name, owner=seat.bot.owner.username)
        change_seat(seat, **changes)
        return Response(SeatSerializer(seat).data)


class SeatWorkspace(APIView):
    @extend_schema(request=NewWorkspaceSerializer, responses=SeatSerializer)
    def put(self, request: Request, group_id: str, bot_id: str) -> Response:
        seat = _own_seat(request, group_id, bot_id)
        set_workspace(seat, **read(NewWorkspaceSerializer, request))
        return Response(SeatSerializer(seat).data)


class CancelWorkspace(APIView):
    @extend_schema(request=None, responses=SeatSerializer)
    def post(self, request: Request, group_id: str, bot_id: str) -> Response:
        seat = _own_seat(request, group_id, bot_id)
        with writing_group(group_id):
            cancel_workspace(seat)
        return Response(SeatSerializer(seat).data)


urlpatterns = [
    path("bots", Bots.as_view()),
    path("bots/<id:bot_id>", OneBot.as_view()),
    path("bots/<id:bot_id>/confirm", Confirm.as_view()),
    path("bots/<id:bot_id>/peers", Peers.as_view()),
    path("bots/<id:bot_id>/grants", Grants.as_view()),
    path("bots/<id:bot_id>/grants/<id:grant_id>", OneGrant.as_view()),
    path("groups/<id:group_id>/bots", Seats.as_view()),
    path("groups/<id:group_id>/bots/<id:bot_id>", OneSeat.as_view()),
    path("groups/<id:group_id>/bots/<id:bot_id>/workspace", SeatWorkspace.as_view()),
    path("groups/<id:group_id>/bots/<id:bot_id>/workspace/cancel", CancelWorkspace.as_view()),
]
