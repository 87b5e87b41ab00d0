from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from gonggong.groups.models import Attachment, Group, Member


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
