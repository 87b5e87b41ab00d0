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
from gonggong.bots.models import Bot
from gonggong.bots.serializers import NewWorkspaceSerializer
from gonggong.bridges import routing
from gonggong.bridges.models import Chat, Identity, Route
from gonggong.system.http import IsAdmin, Shape, guarded, read

CONDITIONS = ["connection", "chat_kind", "chat", "user", "thread"]


class RouteSerializer(serializers.ModelSerializer[Route]):
    bot = serializers.PrimaryKeyRelatedField(queryset=Bot.objects.filter(deleted=False))
    bot_name = serializers.CharField(source="bot.name", read_only=True)
    owner = serializers.CharField(source="bot.owner_id", read_only=True)
    connection_name = serializers.CharField(source="connection.name", read_only=True, allow_null=True)
    chat_name = serializers.SerializerMethodField()
    user_name = serializers.SerializerMethodField()
    workspace = NewWorkspaceSerializer(required=False, allow_null=True)

    class Meta:
        model = Route
        read_only_fields = ["id", "position", "accepted"]
        fields = [
            *[*read_only_fields, *CONDITIONS, "connection_name", "chat_name", "user_name"],
            *["bot", "bot_name", "owner", "workspace", "model", "approval_mode"],
        ]
        extra_kwargs = {name: {"max_length": 200} for name in ("chat", "user", "thread")}

    def get_chat_name(self, route: Route) -> str:
        return _name(Chat.objects.all(), route, route.chat)

    def get_user_name(self, route: Route) -> str:
        return _name(Identity.objects.all(), route, route.user)


def _name(known: QuerySet[Chat] | QuerySet[Identity], route: Route, remote_id: str) -> str:
    """Blank where the route's connection does not know it."""
    names = known.filter(connection=route.connection_id, remote_id=remote_id).values_list("name", flat=True)
    return (remote_id and names.first()) or ""


class PositionSerializer(Shape):
    position = serializers.IntegerField(min_value=1, max_value=routing.MAX_ROUTES)


def _visible(request: Request) -> QuerySet[Route]:
    user, routes = caller(request), Route.objects.filter(bot__deleted=False).select_related("bot", "connection")
    return routes if user.is_admin else routes.filter(bot__owner=user)


class Routes(ListAPIView[Route]):
    get_permissions = guarded(POST=IsAdmin)
    serializer_class = RouteSerializer

    def get_queryset(self) -> QuerySet[Route]:
        return _visible(self.request).order_by("position")

    @extend_schema(responses={201: RouteSerializer})
    def post(self, request: Request) -> Response:
        route = routing.create_route(caller(request), **read(RouteSerializer, request))
        return Response(RouteSerializer(route).data, status=201)


class OneRoute(APIView):
    get_permissions = guarded(PATCH=IsAdmin)

    @extend_schema(request=PositionSerializer, responses=RouteSerializer)
    def patch(self, request: Request, route_id: str) -> Response:
        route = get_object_or_404(_visible(request), id=route_id)
        routing.move_route(route, read(PositionSerializer, request).get("position", route.position))
        return Response(RouteSerializer(route).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, route_id: str) -> Response:
        routing.delete_route(get_object_or_404(_visible(request), id=route_id), caller(request))
        return Response(status=204)


class Accept(APIView):
    @extend_schema(request=None, responses=RouteSerializer)
    def post(self, request: Request, route_id: str) -> Response:
        routing.accept_route(get_object_or_404(_visible(request), id=route_id), caller(request))
        return Response(RouteSerializer(_visible(request).get(id=route_id)).data)


urlpatterns = [
    path("routes", Routes.as_view()),
    path("routes/<id:route_id>", OneRoute.as_view()),
    path("routes/<id:route_id>/accept", Accept.as_view()),
]
