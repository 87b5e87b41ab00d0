from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from gonggong.groups.models import Attachment, Group, Member
from gonggong.system.models import ParameterOverride


class AuthorSerializer(serializers.ModelSerializer[Member]):
    id = serializers.CharField(source="subject", read_only=True)

    class Meta:
        model = Member
        fields = read_only_fields = ["id", "name", "kind"]


class MemberSerializer(AuthorSerializer):
    class Meta:
        model = Member
        fields = read_only_fields = ["id", "group", "name", "kind", "is_admin", "active"]


class AttachmentSerializer(serializers.ModelSerializer[Attachment]):
    image = serializers.BooleanField(source="image_type", read_only=True)

    class Meta:
        model = Attachment
        fields = read_only_fields = ["id", "message", "name", "size", "image", "width", "height"]


class GroupSerializer(serializers.ModelSerializer[Group]):
    max_handoff_depth = serializers.IntegerField(read_only=True, allow_null=True)
    peers = serializers.SerializerMethodField()

    class Meta:
        model = Group
        fields = read_only_fields = [
            "id",
            "kind",
            "name",
            "language",
            "max_handoff_depth",
            "seq",
            "peers",
            "created_at",
        ]

    @extend_schema_field(AuthorSerializer(many=True))
    def get_peers(self, group: Group) -> Any:
        return AuthorSerializer(group.members.all() if group.kind == Group.Kind.DIRECT else [], many=True).data


def groups_to_render() -> QuerySet[Group]:
    depth = ParameterOverride.objects.filter(group=OuterRef("id"), name="max_handoff_depth")
    return Group.objects.annotate(max_handoff_depth=Subquery(depth.values("value")))
