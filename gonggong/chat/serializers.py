"""Messages and chat-list entries, which draw on both groups and runs."""

from typing import Any

from django.db import connection
from django.db.models import F, Prefetch, QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from gonggong.accounts.models import User
from gonggong.groups.messages import REACTIONS
from gonggong.groups.models import Group, Member, Message
from gonggong.groups.serializers import AttachmentSerializer, AuthorSerializer, GroupSerializer, groups_to_render
from gonggong.runs.models import ACTIVE, Addition, Run
from gonggong.runs.prompts import MAX_QUOTE
from gonggong.system.http import Shape
from gonggong.system.language import say_reason

PREVIEW_LENGTH = 200
# The runs that a message started, and a null for each addition and attachment.
_RUNS_OR_MORE = """
    SELECT id FROM runs_run WHERE trigger_id = %s
    UNION ALL SELECT NULL FROM runs_addition WHERE message_id = %s
    UNION ALL SELECT NULL FROM groups_attachment WHERE message_id = %s
"""


class QuoteSerializer(serializers.ModelSerializer[Message]):
    author = AuthorSerializer(read_only=True)
    text = serializers.SerializerMethodField()

    class Meta:
        model = Message
        fields = read_only_fields = ["id", "kind", "author", "text", "recalled"]

    def get_text(self, message: Message) -> str:
        return message.text[:MAX_QUOTE] or ", ".join(file.name for file in message.attachments.all())


class AdditionSerializer(serializers.ModelSerializer[Addition]):
    bot = serializers.CharField(read_only=True)

    class Meta:
        model = Addition
        fields = read_only_fields = ["run", "bot", "kind", "state"]


class ReactorSerializer(Shape):
    id = serializers.CharField()
    name = serializers.CharField()


class ReactionSerializer(Shape):
    emoji = serializers.CharField()
    people = ReactorSerializer(many=True)


class MessageSerializer(serializers.ModelSerializer[Message]):
    author = AuthorSerializer(read_only=True)
    text = serializers.SerializerMethodField()
    runs = serializers.SerializerMethodField()
    run = serializers.CharField(source="run_id", read_only=True, allow_null=True)
    quoted = QuoteSerializer(source="quote", read_only=True, allow_null=True)
    attachments = serializers.SerializerMethodField()
    files = AttachmentSerializer(many=True, read_only=True)
    additions = AdditionSerializer(source="added", many=True, read_only=True)
    mentions = serializers.ListField(child=serializers.CharField(), read_only=True)
    buttons = serializers.ListField(child=serializers.CharField(), read_only=True)
    reactions = serializers.SerializerMethodField()
    aside = serializers.SerializerMethodField()

    class Meta:
        model = Message
        fields = read_only_fields = [
            *["id", "group", "seq", "kind", "author", "text", "client_id", "created_at", "recalled", "hidden"],
            *[
                "origin",
                "runs",
                "run",
                "additions",
                "mentions",
                "quote",
                "quoted",
                "attachments",
                "files",
                "buttons",
                "reactions",
                "aside",
            ],
        ]

    def get_text(self, message: Message) -> str:
        """Events have no reader, since the whole group gets the same ones."""
        reader = message.aside and self.context.get("reader")
        if reader and reader.id == message.author.user_id and not reader.limited_by:
            return say_reason(message.aside)
        return say_reason(message.notice) if message.notice else message.text

    def get_aside(self, message: Message) -> bool:
        return bool(message.aside)

    def get_runs(self, message: Any) -> list[str]:
        return sorted(run.id for run in message.started)

    def get_attachments(self, message: Any) -> list[str]:
        return [attachment.id for attachment in message.files]

    @extend_schema_field(ReactionSerializer(many=True))
    def get_reactions(self, message: Message) -> list[dict[str, Any]]:
        return [{"emoji": emoji, "people": people} for emoji in REACTIONS if (people := message.reactions.get(emoji))]


def messages_to_render() -> QuerySet[Message]:
    triggered = Prefetch("triggered", Run.objects.only("trigger"), to_attr="started")
    additions = Prefetch("additions", Addition.objects.annotate(bot=F("run__bot")), to_attr="added")
    messages = Message.objects.select_related("author", "quote__author").annotate(run_id=F("run"))
    return messages.prefetch_related(triggered, additions, Prefetch("attachments", to_attr="files"))


render_message = MessageSerializer().to_representation  # building a serializer's fields costs more than using them


def render_sent(message: Message) -> dict[str, Any]:
    """Most messages are talk or a plain request, and loading what those lack would be a third of a send."""
    with connection.cursor() as cursor:
        cursor.execute(_RUNS_OR_MORE, [message.id] * 3)
        runs = [run_id for (run_id,) in cursor.fetchall()]
    if message.kind != Message.Kind.TEXT or message.quote_id or None in runs:
        return render_message(messages_to_render().get(id=message.id))
    vars(message).update(run_id=None, started=[Run(id=run_id) for run_id in runs], added=[], files=[])
    return render_message(message)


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
        last, reader = group.last_message, self.context["request"].user
        if last and last.hidden and last.author.user_id == reader.id:
            shown = messages_to_render().filter(group=group).exclude(hidden=True, author__user=reader)
            last = shown.order_by("-seq").first()
        if not last:
            return None
        message = render_message(last)
        return message | {"text": message["text"][:PREVIEW_LENGTH]}

    def get_active_runs(self, group: Group) -> list[str]:
        return sorted(run.id for run in group.runs.all())


def chats_of(user: User) -> QuerySet[Group]:
    return (
        groups_to_render()
        .filter(members__user=user, members__active=True)
        .filter(**{} if user.only_groups is None else {"id__in": user.only_groups})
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
