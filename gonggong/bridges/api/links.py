from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gonggong.accounts.authentication import caller
from gonggong.bots.actions import active_seats
from gonggong.bridges import connections, links, people
from gonggong.bridges.api.shapes import IdentitySerializer
from gonggong.bridges.models import Chat, Connection, Identity, Link, LinkCode
from gonggong.bridges.platforms import ADAPTERS
from gonggong.bridges.status import chat_label
from gonggong.groups.access import check_group_admin, membership, memberships
from gonggong.system.db import writing
from gonggong.system.http import Shape, read


class NewLinkCodeSerializer(Shape):
    group = serializers.CharField(required=False, allow_null=True, allow_blank=True)


class OpenConnectionSerializer(Shape):
    name = serializers.CharField()
    platform = serializers.ChoiceField(list(ADAPTERS))


class LinkCodeSerializer(Shape):
    id = serializers.CharField()
    code = serializers.CharField()
    expires_at = serializers.DateTimeField()
    connections = OpenConnectionSerializer(many=True, help_text="Where the caller can send it.")


class LinkCodeStateSerializer(Shape):
    state = serializers.ChoiceField(["waiting", "expired", "used"])


class LinkSerializer(serializers.ModelSerializer[Link]):
    platform = serializers.ChoiceField(list(ADAPTERS), source="chat.connection.platform", read_only=True)
    connection_name = serializers.CharField(source="chat.connection.name", read_only=True)
    state = serializers.SerializerMethodField()
    chat_kind = serializers.ChoiceField(Chat.Kind.choices, source="chat.kind", read_only=True)
    chat_name = serializers.SerializerMethodField()
    user = serializers.CharField(source="chat.person.user_id", read_only=True, allow_null=True)

    class Meta:
        model = Link
        fields = read_only_fields = [
            *["id", "group", "platform", "connection_name", "state", "chat", "chat_kind", "chat_name", "user"],
            *["own", "default_bot", "mirror", "created_at"],
        ]

    @extend_schema_field(serializers.ChoiceField(Connection.State.choices))
    def get_state(self, link: Link) -> str:
        return connections.true_state(link.chat.connection)

    def get_chat_name(self, link: Link) -> str:
        return chat_label(link.chat)


class LinkChangesSerializer(Shape):
    default_bot = serializers.CharField(allow_null=True)
    mirror = serializers.ChoiceField(Link.Mirror.choices)


class LinkCodes(APIView):
    @extend_schema(request=NewLinkCodeSerializer, responses={201: LinkCodeSerializer})
    def post(self, request: Request) -> Response:
        user, group_id = caller(request), read(NewLinkCodeSerializer, request).get("group")
        row, code = links.create_code(user, membership(user, group_id).group if group_id else None)
        shown = {"id": row.id, "code": code, "expires_at": row.expires_at, "connections": connections.open_to(user)}
        return Response(LinkCodeSerializer(shown).data, status=201)


class OneLinkCode(APIView):
    """A code that is used is not kept, so any unknown one counts as used."""

    @extend_schema(responses=LinkCodeStateSerializer)
    def get(self, request: Request, code_id: str) -> Response:
        if not (code := LinkCode.objects.filter(id=code_id, user=caller(request)).first()):
            return Response({"state": "used"})
        return Response({"state": "waiting" if code.expires_at > timezone.now() else "expired"})


class Links(ListAPIView[Link]):
    serializer_class = LinkSerializer

    def get_queryset(self) -> QuerySet[Link]:
        group = membership(caller(self.request), self.kwargs["group_id"]).group
        return (
            Link.objects.filter(group=group, current=True)
            .select_related("chat__connection", "chat__person")
            .order_by("id")
        )


def _own_link(request: Request, link_id: str) -> Link:
    """A direct chat's link is its person's; any link is also the group's admins'."""
    user = caller(request)
    link = get_object_or_404(Link, id=link_id, group__in=memberships(user).values("group"))
    if not (link.chat.person and link.chat.person.user_id == user.id):
        check_group_admin(membership(user, link.group_id))
    return link


class OneLink(APIView):
    @extend_schema(request=LinkChangesSerializer, responses=LinkSerializer)
    def patch(self, request: Request, link_id: str) -> Response:
        link, body = _own_link(request, link_id), read(LinkChangesSerializer, request)
        if body.get("default_bot"):
            get_object_or_404(active_seats(), group=link.group, bot=body["default_bot"])
        links.change(link, **body)
        return Response(LinkSerializer(_own_link(request, link_id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, link_id: str) -> Response:
        links.unlink(_own_link(request, link_id), caller(request))
        return Response(status=204)


class MyIdentities(ListAPIView[Identity]):
    serializer_class = IdentitySerializer

    def get_queryset(self) -> QuerySet[Identity]:
        return caller(self.request).identities.select_related("connection").order_by("id")


class OneIdentity(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, identity_id: str) -> Response:
        user = caller(request)
        with writing():
            people.tie(get_object_or_404(Identity.objects if user.is_admin else user.identities, id=identity_id), None)
        return Response(status=204)


urlpatterns = [
    path("link-codes", LinkCodes.as_view()),
    path("link-codes/<id:code_id>", OneLinkCode.as_view()),
    path("groups/<id:group_id>/links", Links.as_view()),
    path("links/<id:link_id>", OneLink.as_view()),
    path("me/identities", MyIdentities.as_view()),
    path("identities/<id:identity_id>", OneIdentity.as_view()),
]
