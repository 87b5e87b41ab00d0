"""Messages and chat-list entries, which draw on both groups and runs."""

from typing import Any

from django.db.models import F, Prefetch, QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from gonggong.accounts.models import User
from gonggong.groups.models import Group, Member, Message
from gonggong.groups.serializers import AuthorSerializer, GroupSerializer
from gonggong.runs.models import ACTIVE, Run
from gonggong.system.language import say_reason

PREVIEW_LENGTH = 200


class MessageSerializer(serializers.ModelSerializer[Message]):
    author = AuthorSerializer(read_only=True)
    text = serializers.SerializerMethodField()
    runs = serializers.SerializerMethodField()
    run = serializers.CharField(source="run_id", read_only=True, allow_null=True)

    class Meta:
        model = Message
        fields = read_only_fields = [
            *["id", "group", "seq", "kind", "author", "text", "client_id", "recalled", "runs", "run", "created_at"]
        ]

    def get_text(self, message: Message) -> str:
        return say_reason(message.notice) if message.notice else message.text

    def get_runs(self, message: Message) -> list[str]:
        return sorted(run.id for run in message.triggered.all())


def messages_to_render() -> QuerySet[Message]:
    triggered = Prefetch("triggered", Run.objects.only("trigger"))
    return Message.objects.select_related("author").annotate(run_id=F("run")).prefetch_related(triggered)


render_message = MessageSerializer().to_representation  # building a serializer's fields costs more than using them


class ChatSerializer(GroupSerializer):
    """A group as one member sees it in their list."""

    is_admin = serializers.BooleanField(read_only=True)
    unread = serializers.IntegerField(read_only=True)
    read_seq = serializers.IntegerField(read_only=True)
    last_message = serializers.SerializerMethodField()
    active_runs = serializers.SerializerMethodField()

    class Meta:
        model = Group
        fields = read_only_fields = [
            *GroupSerializer.Meta.fields,
            *["is_admin", "unread", "read_seq", "last_message", "active_runs"],
        ]

    @extend_schema_field(MessageSerializer(allow_null=True))
    def get_last_message(self, group: Group) -> dict[str, Any] | None:
        if not group.last_message:
            return None
        message = render_message(group.last_message)
        return message | {"text": message["text"][:PREVIEW_LENGTH]}

    def get_active_runs(self, group: Group) -> list[str]:
        return sorted(run.id for run in group.runs.all())


def chats_of(user: User) -> QuerySet[Group]:
    return (
        Group.objects.filter(members__user=user, members__active=True)
        .annotate(
            is_admin=F("members__is_admin"),
            read_seq=F("members__read_seq"),
            unread=F("message_count") - F("members__read_count"),
        )
        .prefetch_related(
            Prefetch("members", Member.objects.filter(group__kind=Group.Kind.DIRECT)),
            Prefetch("last_message", messages_to_render()),
            Prefetch("runs", Run.objects.filter(state__in=ACTIVE).only("group")),
        )
    )
