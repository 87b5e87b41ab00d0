from django.db import models

from gonggong.accounts.models import User
from gonggong.system.language import Language
from gonggong.system.models import Record
from gonggong.system.names import MAX_NAME


class Group(Record):
    class Kind(models.TextChoices):
        GROUP = "group"
        DIRECT = "direct"

    kind = models.CharField(max_length=8, choices=Kind, default=Kind.GROUP)
    name = models.CharField(max_length=MAX_NAME, blank=True)
    language = models.CharField(max_length=8, choices=Language)  # of what agents are told
    pair = models.CharField(max_length=65, blank=True)  # a direct chat's two ids, in order
    seq = models.BigIntegerField(default=0)  # of its last event
    message_count = models.BigIntegerField(default=0)  # less notices
    last_message = models.ForeignKey("Message", models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["pair"], condition=~models.Q(pair=""), name="one_chat_a_pair")]


class Member(Record):
    """A person or a bot in a group. The row outlives leaving, because messages name it."""

    class Kind(models.TextChoices):
        USER = "user"
        BOT = "bot"

    group = models.ForeignKey(Group, models.CASCADE, related_name="members", db_index=False)
    kind = models.CharField(max_length=8, choices=Kind)
    subject = models.CharField(max_length=32)  # the id of the user or the bot, by which the API knows a member
    user = models.ForeignKey(User, models.PROTECT, null=True)
    name = models.CharField(max_length=MAX_NAME + 8)
    name_key = models.TextField()
    is_admin = models.BooleanField(default=False)
    active = models.BooleanField(default=True)
    read_seq = models.BigIntegerField(default=0)
    read_count = models.BigIntegerField(default=0)  # how far into `Group.message_count` that is

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["group", "subject"], name="member_once"),
            models.UniqueConstraint(fields=["group", "name_key"], condition=models.Q(active=True), name="name_once"),
        ]


class Door(models.TextChoices):
    """How an outside program speaks for a person."""

    WEBHOOK = "webhook"
    TOKEN = "token"  # a limited one
    MCP = "mcp"
    A2A = "a2a"


class Message(Record):
    class Kind(models.TextChoices):
        TEXT = "text"
        RUN = "run"
        COMMAND = "command"
        NOTICE = "notice"

    group = models.ForeignKey(Group, models.CASCADE, related_name="messages", db_index=False)
    author = models.ForeignKey(Member, models.PROTECT, db_index=False)
    seq = models.BigIntegerField()  # of the event that created it
    said_seq = models.BigIntegerField()  # of the event that gave it its words: for a card, when its run completed
    count = models.BigIntegerField()  # `Group.message_count` once it was written
    kind = models.CharField(max_length=8, choices=Kind)
    text = models.TextField(blank=True)
    notice = models.JSONField(null=True)  # a Reason, which stands in for the text of a notice
    aside = models.JSONField(null=True)  # another, which its author alone reads in place of that
    client_id = models.CharField(max_length=128, null=True)  # noqa: DJ001 - NULLs are exempt from `send_once`
    origin = models.CharField(max_length=16, blank=True)  # the IM platform or the Door that it came by, if any
    digest = models.CharField(max_length=64, blank=True)  # of what was sent, to tell a resend from a reused id
    quote = models.ForeignKey("self", models.PROTECT, null=True, related_name="quoted_by")
    mentions = models.JSONField(default=list)  # ids of people and bots
    buttons = models.JSONField(default=list)
    reactions = models.JSONField(default=dict)  # for each emoji, the id and name of everyone who chose it
    recalled = models.BooleanField(default=False)
    hidden = models.BooleanField(default=False)  # its author deleted it, for themselves only

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["group", "seq"], name="message_order"),
            models.UniqueConstraint(fields=["author", "client_id"], name="send_once"),
        ]
        indexes = [
            models.Index(fields=["author", "created_at"], name="recent_sends"),
            models.Index(fields=["group", "said_seq"], name="order_of_saying"),
        ]

    @property
    def door(self) -> str:
        return self.origin if self.origin in Door.values else ""


class Attachment(Record):
    group = models.ForeignKey(Group, models.CASCADE, db_index=False)
    uploader = models.ForeignKey(Member, models.PROTECT, db_index=False)
    message = models.ForeignKey(Message, models.PROTECT, null=True, related_name="attachments")  # None until sent
    position = models.PositiveSmallIntegerField(default=0)
    name = models.TextField()
    size = models.BigIntegerField()
    image_type = models.CharField(max_length=16, blank=True)  # of its reduced copies; blank for a plain file
    width = models.PositiveIntegerField(null=True)  # of the larger copy
    height = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["position"]


class Alert(Record):
    """Something that a person should know of, in their inbox."""

    class Kind(models.TextChoices):
        MENTION = "mention"
        FAILED = "failed"  # a run of theirs; the message is its card
        EXPIRED = "expired"

    user = models.ForeignKey(User, models.CASCADE, db_index=False)
    message = models.ForeignKey(Message, models.CASCADE, related_name="alerts", db_index=False)
    kind = models.CharField(max_length=8, choices=Kind)
    seen = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["message", "user", "kind"], name="alerted_once")]
        indexes = [
            models.Index(fields=["user", "id"], name="inbox_order"),
            models.Index(fields=["user", "seen"], name="unseen_alerts"),
        ]


class SearchEntry(models.Model):
    """What a row of the full-text table `search_index` stands for."""

    class Kind(models.TextChoices):
        MESSAGE = "message"
        FILE = "file"
        RUN = "run"

    message = models.ForeignKey(Message, models.CASCADE)
    kind = models.CharField(max_length=8, choices=Kind)
    ref = models.CharField(max_length=32)


class Event(models.Model):
    """It holds a reference and is rendered when sent, so that replay never brings back an older text."""

    pk = models.CompositePrimaryKey("group", "seq")
    group = models.ForeignKey(Group, models.CASCADE, db_index=False)
    seq = models.BigIntegerField()
    type = models.CharField(max_length=32)
    ref = models.CharField(max_length=32)
