from django.db import models

from gonggong.accounts.models import User
from gonggong.bots.models import Bot
from gonggong.groups.models import Group, Message
from gonggong.system.language import Language
from gonggong.system.models import Record
from gonggong.system.names import MAX_NAME


class Connection(Record):
    """An IM account that we are signed in to."""

    class State(models.TextChoices):
        CONNECTING = "connecting"
        AWAITING_SCAN = "awaiting_scan"
        ONLINE = "online"
        DEGRADED = "degraded"
        EXPIRED = "expired"
        ERROR = "error"
        STOPPED = "stopped"

    platform = models.CharField(max_length=16)
    name = models.CharField(max_length=MAX_NAME)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    language = models.CharField(max_length=8, choices=Language)  # for chats that have no group
    account = models.TextField(blank=True)
    credentials = models.TextField(blank=True)  # sealed; blank until someone has scanned
    memory = models.TextField(blank=True)  # sealed; the adapter's own
    revision = models.PositiveIntegerField(default=0)  # a rise restarts it

    state = models.CharField(max_length=16, choices=State, default=State.CONNECTING)
    reason = models.JSONField(null=True)
    scan = models.JSONField(null=True)  # while a scan is wanted: its `url`, `wants_pin`, `pin`, and `for_guest`
    received = models.BigIntegerField(default=0)
    sent = models.BigIntegerField(default=0)
    failed = models.BigIntegerField(default=0)
    last_event_at = models.DateTimeField(null=True)

    allow_all = models.BooleanField(default=False)
    pairing = models.BooleanField(default=True)
    users = models.JSONField(default=list)  # remote ids, as are the next three
    groups = models.JSONField(default=list)
    admins = models.JSONField(default=list)
    approvers = models.JSONField(default=list)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["platform", "account"], condition=~models.Q(account=""), name="bound_once")
        ]


class Identity(Record):
    """Someone on the platform, as one connection knows them."""

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="identities", db_index=False)
    remote_id = models.TextField()
    name = models.TextField(blank=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="identities")
    pairing_code = models.CharField(max_length=16, blank=True)
    pairing_until = models.DateTimeField(null=True)  # with no code: refused, and not answered until then

    class Meta:
        constraints = [models.UniqueConstraint(fields=["connection", "remote_id"], name="known_once")]


class Chat(Record):
    """A conversation on the platform."""

    class Kind(models.TextChoices):
        DIRECT = "direct"
        GROUP = "group"

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="chats", db_index=False)
    remote_id = models.TextField()
    kind = models.CharField(max_length=8, choices=Kind)
    name = models.TextField(blank=True)
    person = models.ForeignKey(Identity, models.CASCADE, null=True, related_name="chats")  # of a direct one
    heard_at = models.FloatField(default=0)  # Unix time of its last message
    prompted_only = models.BooleanField(default=False)  # it has refused an unprompted send since it last spoke
    takes_unprompted = models.BooleanField(null=True)  # as far as we last knew
    speakers = models.ManyToManyField(Identity, related_name="+")  # kept only where ids are local

    class Meta:
        constraints = [models.UniqueConstraint(fields=["connection", "remote_id"], name="chat_once")]


class Route(Record):
    """Which bot answers whom, and how. A blank condition matches anything."""

    position = models.IntegerField()
    connection = models.ForeignKey(Connection, models.CASCADE, null=True)
    chat_kind = models.CharField(max_length=8, choices=Chat.Kind, blank=True)
    chat = models.TextField(blank=True)
    user = models.TextField(blank=True)
    thread = models.TextField(blank=True)

    bot = models.ForeignKey(Bot, models.CASCADE, related_name="+")
    workspace = models.JSONField(null=True)
    model = models.CharField(max_length=200, blank=True)
    approval_mode = models.CharField(max_length=8, choices=Bot.ApprovalMode, blank=True)
    accepted = models.BooleanField(default=False)  # by the bot's owner; until then it matches nothing


class Link(Record):
    """A chat tied to a group: by a code, or by us, to a group of its own."""

    class Mirror(models.TextChoices):
        ALL = "all"
        REQUESTS = "requests"

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="links", db_index=False)
    group = models.ForeignKey(Group, models.CASCADE, related_name="links")
    route = models.ForeignKey(Route, models.CASCADE, null=True)  # the one that made its group
    own = models.BooleanField(default=False)
    current = models.BooleanField(default=True)  # once the chat has moved on, only runs under way still report to it
    default_bot = models.ForeignKey(Bot, models.SET_NULL, null=True, related_name="+")
    mirror = models.CharField(max_length=8, choices=Mirror, default=Mirror.ALL)
    seq = models.BigIntegerField()  # of the last event that it has read

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chat", "group"], name="linked_once")]


class LinkCode(Record):
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    group = models.ForeignKey(Group, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()


class Inbound(models.Model):
    """A platform's event. Once it is dealt with, only its key is kept, to know a repeat by."""

    connection = models.ForeignKey(Connection, models.CASCADE, db_index=False)
    key = models.TextField()
    lane = models.TextField()  # its chat's remote id: one lane's events are taken in order
    body = models.TextField(null=True)  # noqa: DJ001 - sealed; NULL keeps it out of the index
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["connection", "key"], name="received_once")]
        indexes = [
            models.Index(fields=["connection", "lane", "id"], condition=models.Q(body__isnull=False), name="untaken")
        ]


class RemoteMessage(models.Model):
    """One of our messages, as a chat has it."""

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="+", db_index=False)
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="copies")
    remote_id = models.TextField(db_index=True)
    alias = models.BooleanField(default=False)
    theirs = models.BooleanField(default=False)  # it was written there
    in_thread = models.BooleanField(default=False)
    reactions = models.JSONField(default=list)  # emoji and member of each that was made there

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chat", "remote_id"], name="copied_once")]


class ReplyToken(models.Model):
    chat = models.ForeignKey(Chat, models.CASCADE, related_name="tokens")
    token = models.TextField()  # sealed
    expires_at = models.DateTimeField()
    left = models.IntegerField()
    numbered = models.PositiveIntegerField(default=0)


class Delivery(Record):
    """What a chat should show of one thing. It holds a reference, and is rendered when it is sent."""

    class Kind(models.TextChoices):
        MESSAGE = "message"
        RUN = "run"
        APPROVAL = "approval"
        QUESTION = "question"
        REACTIONS = "reactions"
        NOTICE = "notice"  # for this chat alone
        OUTSIDE = "outside"  # the same, from an outside program

    class State(models.TextChoices):
        PENDING = "pending"
        HELD = "held"
        SENT = "sent"
        FAILED = "failed"
        UNKNOWN = "unknown"
        SKIPPED = "skipped"  # there was nothing to send

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="deliveries", db_index=False)
    group = models.ForeignKey(Group, models.CASCADE, null=True, related_name="+", db_index=False)
    kind = models.CharField(max_length=16, choices=Kind)
    ref = models.CharField(max_length=32)
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="deliveries")
    notice = models.JSONField(null=True)  # a Reason, with its `language`
    given = models.JSONField(null=True)  # what an outside program gave; see `outbox.outside`
    essential = models.BooleanField(default=True)  # otherwise it is chatter, and gives way
    digest_of = models.ForeignKey("self", models.CASCADE, null=True, related_name="merged")  # it goes with that one

    due = models.BigIntegerField(null=True)  # its place in the chat's queue; None: the chat is up to date
    revision = models.PositiveIntegerField(default=0)
    live = models.BooleanField(default=False)  # its run is working, so it is looked at again by the clock
    state = models.CharField(max_length=8, choices=State, default=State.PENDING)
    reason = models.JSONField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    retry_at = models.DateTimeField(null=True)
    parts = models.JSONField(default=dict)  # see `outbox.parts`

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chat", "kind", "ref"], name="delivered_once")]
        indexes = [
            models.Index(fields=["chat", "due"], condition=models.Q(due__isnull=False), name="outbox_order"),
            models.Index(fields=["chat"], condition=models.Q(live=True), name="live_cards"),
            models.Index(fields=["group", "id"], name="deliveries_of_group"),
            models.Index(fields=["created_at"], condition=models.Q(kind="outside"), name="outside_sends"),
        ]
