from django.db import models

from gonggong.accounts.models import User
from gonggong.groups.models import Group, Member
from gonggong.protocol import VERSION
from gonggong.system.db import new_id
from gonggong.system.models import Record
from gonggong.system.names import MAX_NAME

LIMITS = ["daily_runs_per_person", "daily_tokens_per_person", "daily_runs", "daily_tokens"]


class Machine(Record):
    class Kind(models.TextChoices):
        HOSTED = "hosted"
        BOUND = "bound"

    name = models.CharField(max_length=255)
    kind = models.CharField(max_length=8, choices=Kind)
    inventory = models.JSONField(default=dict)  # its last Inventory report

    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="machines")  # of a bound one
    token_digest = models.CharField(max_length=64, blank=True, db_index=True)
    revoked = models.BooleanField(default=False)  # its runs stay
    version = models.CharField(max_length=64, blank=True)  # of gonggong
    protocol = models.PositiveSmallIntegerField(null=True)  # as it last said, even if it was refused for that
    system = models.CharField(max_length=64, blank=True)

    connection = models.CharField(max_length=32, blank=True)  # the one that holds it, for as long as its lease lasts
    last_seen_at = models.DateTimeField(null=True)  # the last heartbeat, from which the lease runs

    @property
    def side_to_upgrade(self) -> str | None:
        if self.protocol is None or self.protocol == VERSION:
            return None
        return "machine" if self.protocol < VERSION else "server"


class MachineCode(Record):
    """Binds one computer to the person who asked for it."""

    owner = models.ForeignKey(User, models.CASCADE, related_name="machine_codes")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    machine = models.ForeignKey(Machine, models.CASCADE, null=True)  # once it is used


class WrongCode(Record):
    """A recent guess, for the limit on them."""

    address = models.TextField()


class Parcel(Record):
    """A frame too long for a machine's socket, on its way by HTTP."""

    machine = models.ForeignKey(Machine, models.CASCADE)
    frame = models.TextField()


class PendingOrder(models.Model):
    """An order that its machine has not yet acknowledged. The id gives their sequence."""

    machine = models.ForeignKey(Machine, models.CASCADE)
    key = models.CharField(max_length=32, default=new_id)  # unlike the id, it is not used again after a restore
    body = models.JSONField()


class Bot(Record):
    class ApprovalMode(models.TextChoices):
        ASK = "ask"
        AUTO = "auto"
        YOLO = "yolo"

    class TriggerScope(models.TextChoices):
        MEMBERS = "members"
        LIST = "list"
        OWNER = "owner"

    class Skills(models.TextChoices):
        PROMPT = "prompt"
        GLOBAL = "global"
        OFF = "off"

    owner = models.ForeignKey(User, models.PROTECT, related_name="bots")
    name = models.CharField(max_length=MAX_NAME)
    avatar = models.CharField(max_length=16, blank=True)
    role = models.TextField(max_length=8000, blank=True)
    machine = models.ForeignKey(Machine, models.PROTECT, null=True)
    agent = models.CharField(max_length=100)
    model = models.CharField(max_length=200, blank=True)
    max_runs = models.PositiveSmallIntegerField(default=2)  # at once, across groups
    approval_mode = models.CharField(max_length=8, choices=ApprovalMode, default=ApprovalMode.ASK)
    trigger_scope = models.CharField(max_length=8, choices=TriggerScope, default=TriggerScope.MEMBERS)
    trigger_list = models.ManyToManyField(User, related_name="+", blank=True)
    deny_rules = models.JSONField(default=list, blank=True)  # each a `kind` and a `pattern`
    approvers = models.ManyToManyField(User, related_name="+", blank=True)
    project_users = models.ManyToManyField(User, related_name="+", blank=True)  # may browse its owner's projects
    requesters_decide = models.BooleanField(default=False)
    trusted_bots = models.ManyToManyField("self", symmetrical=False, related_name="+", blank=True)  # other owners'
    trusted_doors = models.JSONField(default=list, blank=True)  # runs from these Doors get its mode and grants
    publishes_card = models.BooleanField(default=False)  # it is an A2A agent, whose card anyone may read
    card_description = models.CharField(max_length=1000, blank=True)
    skills = models.CharField(max_length=8, choices=Skills, default=Skills.PROMPT)
    require_mention = models.BooleanField(default=True)  # its `send` must say whom it mentions, if anyone
    daily_runs_per_person = models.PositiveIntegerField(null=True, blank=True)  # None: no limit
    daily_tokens_per_person = models.PositiveBigIntegerField(null=True, blank=True)
    daily_runs = models.PositiveIntegerField(null=True, blank=True)
    daily_tokens = models.PositiveBigIntegerField(null=True, blank=True)
    time_zone = models.CharField(max_length=64, default="UTC")  # whose midnight resets the limits
    stand_in = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+"
    )  # at a provider's limit
    offered_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # until its owner confirms it
    deleted = models.BooleanField(default=False)  # its runs and messages stay


class Workspace(Record):
    """Setting a seat's workspace makes a new row. Neither the old row nor its files are deleted."""

    class Kind(models.TextChoices):
        EMPTY = "empty"
        CLONE = "clone"
        DIRECTORY = "directory"

    class State(models.TextChoices):
        NONE = "none"
        PREPARING = "preparing"
        READY = "ready"
        FAILED = "failed"

    kind = models.CharField(max_length=16, choices=Kind)
    url = models.TextField(blank=True)
    path = models.TextField(blank=True)
    state = models.CharField(max_length=16, choices=State, default=State.PREPARING)
    progress = models.PositiveSmallIntegerField(null=True)
    branch = models.TextField(blank=True)
    reason = models.JSONField(null=True)

    # Once it is ready, it is one of this person's projects on this machine.
    owner = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    machine = models.ForeignKey(Machine, models.PROTECT, null=True, related_name="+", db_index=False)
    label = models.TextField(blank=True)  # of the seat that it was made for
    forgotten = models.BooleanField(default=False)  # taken off that list
    shared = models.BooleanField(default=False)  # more than one seat may work in it


class Seat(Record):
    """A bot in one group."""

    class QueueMode(models.TextChoices):
        FOLLOWUP = "followup"
        STEER = "steer"
        COLLECT = "collect"
        INTERRUPT = "interrupt"

    group = models.ForeignKey(Group, models.CASCADE, related_name="seats")
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="seats")
    member = models.OneToOneField(Member, models.PROTECT)
    workspace = models.ForeignKey(Workspace, models.PROTECT, null=True)
    default_workspace = models.ForeignKey(
        Workspace, models.PROTECT, null=True, related_name="+"
    )  # while it is elsewhere
    session = models.TextField(blank=True)  # the agent's id for the conversation
    context = models.JSONField(null=True)  # `used` and `size`, in tokens
    queue_mode = models.CharField(max_length=16, choices=QueueMode, default=QueueMode.FOLLOWUP)
    mode_override = models.CharField(max_length=8, choices=Bot.ApprovalMode, blank=True)
    undone = models.JSONField(default=list)  # undone runs that its agent has yet to hear of
    commands = models.JSONField(default=list)  # the agent's own, as it last advertised them
    steerable = models.BooleanField(default=True)  # until its agent says otherwise
    restart_seq = models.BigIntegerField(default=0)  # of the last /new
    restart_pending = models.BooleanField(default=False)  # until a run from after it starts
    background_seq = models.BigIntegerField(default=0)  # the last message that its agent has been told of

    @property
    def approval_mode(self) -> str:
        return self.mode_override or self.bot.approval_mode


class Grant(Record):
    """Leave for a seat to go on without asking."""

    class Kind(models.TextChoices):
        SESSION = "session"  # everything ordinary, for this conversation
        ALWAYS = "always"  # one scope

    seat = models.ForeignKey(Seat, models.CASCADE, related_name="grants")
    kind = models.CharField(max_length=8, choices=Kind)
    scope = models.JSONField(null=True)
    requester = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")  # whose runs; None: everyone's
    given_by = models.ForeignKey(User, models.CASCADE, related_name="+")
