from django.db import models

from gonggong.accounts.models import User
from gonggong.bots.models import Bot, Machine, Seat, Workspace
from gonggong.groups.models import Group, Message
from gonggong.system.models import Record


class RunState(models.TextChoices):
    QUEUED = "queued"
    WAITING_MACHINE = "waiting_machine"
    RUNNING = "running"
    WAITING_APPROVAL = "waiting_approval"
    WAITING_ANSWER = "waiting_answer"
    PAUSED = "paused"
    COMPLETED = "completed"
    FAILED = "failed"
    STOPPED = "stopped"
    VOIDED = "voided"
    REFUSED = "refused"


WAITING = ["queued", "waiting_machine"]
LIVE = ["running", "waiting_approval", "waiting_answer"]
ACTIVE = [*WAITING, *LIVE, "paused"]


def no_background() -> dict[str, object]:
    return {"messages": [], "older": 0}


class Run(Record):
    """One request to one seat, for one requester. It takes one turn, and another after each pause."""

    group = models.ForeignKey(Group, models.CASCADE, related_name="runs", db_index=False)
    seat = models.ForeignKey(Seat, models.PROTECT, related_name="runs", db_index=False)
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="runs", db_index=False)
    requester = models.ForeignKey(User, models.PROTECT)
    trigger = models.ForeignKey(Message, models.PROTECT, related_name="triggered")
    card = models.OneToOneField(Message, models.PROTECT, related_name="run")
    retry_of = models.OneToOneField("self", models.PROTECT, null=True, related_name="retried_as")
    request = models.TextField()
    command = models.CharField(max_length=8, blank=True)  # as in StartRun
    model = models.CharField(max_length=200, blank=True)  # in place of its bot's
    mode_limit = models.CharField(max_length=8, choices=Bot.ApprovalMode, blank=True)  # no looser than this
    scheduled = models.BooleanField(default=False)  # a schedule began its chain; it has a conversation of its own
    door = models.CharField(max_length=16, blank=True)  # the Door through which its chain began, if any
    urgent = models.BooleanField(default=False)  # it interrupted a run, and goes next
    background = models.JSONField(default=no_background)  # the `messages` that went with it, and how many were `older`

    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    chain = models.CharField(max_length=32, blank=True, db_index=True)  # the id of the run at hop 0
    hop = models.PositiveSmallIntegerField(default=0)
    left_at = models.JSONField(default=dict)  # the workspace's path, branch and commit when it ended
    terminal = models.TextField(blank=True)  # the command that carries on its conversation there; for the owner alone

    state = models.CharField(max_length=16, choices=RunState, default=RunState.QUEUED, db_index=True)
    stopping = models.BooleanField(default=False)
    reason = models.JSONField(null=True)
    machine = models.ForeignKey(Machine, models.PROTECT, null=True, db_index=False)  # set, with the next, at its start
    workspace = models.ForeignKey(Workspace, models.PROTECT, null=True, db_index=False)
    started_at = models.DateTimeField(null=True)
    active_at = models.DateTimeField(null=True)  # when its agent was last heard from
    ended_at = models.DateTimeField(null=True)
    # When its machine was found to be away. Not the last heartbeat, or the server's own downtime would count.
    unreachable_since = models.DateTimeField(null=True)

    turn = models.PositiveSmallIntegerField(default=0)  # how often it has paused
    resumes_at = models.DateTimeField(null=True)  # while it is paused
    paused_at = models.DateTimeField(null=True)  # until its next turn starts
    paused_seconds = models.FloatField(default=0)  # before that
    session = models.TextField(blank=True)  # the conversation that it works in
    opened_session = models.BooleanField(default=False)
    apart = models.BooleanField(default=False)  # which is not its seat's

    last_report = models.PositiveIntegerField(default=0)
    reply = models.TextField(blank=True)
    reply_part = models.PositiveIntegerField(default=0)
    step = models.JSONField(null=True)  # the current step's key, kind and title
    plan = models.JSONField(default=list)
    notices = models.JSONField(default=list)

    commands = models.JSONField(default=list)  # the last that it ran, with their exit codes
    command_count = models.PositiveIntegerField(default=0)
    approval_count = models.PositiveIntegerField(default=0)  # with the next, spares most cards two fetches
    question_count = models.PositiveIntegerField(default=0)
    diff = models.JSONField(null=True)  # a DiffSummary
    diff_turn = models.PositiveSmallIntegerField(default=0)  # the turn that reported it
    pruned = models.BooleanField(default=False)  # retention has deleted its steps and patches
    undone_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["seat"], condition=models.Q(state__in=LIVE), name="one_live_run_a_seat")
        ]
        indexes = [
            models.Index(fields=["group", "id"], name="runs_of_group"),
            models.Index(fields=["group", "state"], name="active_in_group"),
            models.Index(fields=["seat", "state"], name="active_on_seat"),
            models.Index(fields=["bot", "state"], name="active_for_bot"),
            models.Index(fields=["id"], condition=models.Q(pruned=False), name="runs_with_details"),
            models.Index(fields=["session"], condition=models.Q(opened_session=True), name="opening_runs"),
        ]

    def taken_additions(self) -> "models.QuerySet[Addition]":
        return self.additions.filter(state=Addition.State.TAKEN, message__recalled=False)


class Addition(Record):
    """A further message for a run that already exists. One that the run ends without taking gets a run of its own."""

    class Kind(models.TextChoices):
        APPEND = "append"
        STEER = "steer"
        COLLECT = "collect"

    class State(models.TextChoices):
        PENDING = "pending"
        TAKEN = "taken"
        REQUEUED = "requeued"
        DROPPED = "dropped"

    run = models.ForeignKey(Run, models.CASCADE, related_name="additions", db_index=False)
    message = models.ForeignKey(Message, models.PROTECT, related_name="additions")
    sender = models.ForeignKey(User, models.PROTECT, db_index=False)
    request = models.TextField()
    kind = models.CharField(max_length=8, choices=Kind)
    state = models.CharField(max_length=8, choices=State, default=State.PENDING)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["run", "message"], name="added_once")]


class Handoff(Record):
    """A run's request that another bot start when it completes."""

    class State(models.TextChoices):
        PENDING = "pending"
        STARTED = "started"
        DROPPED = "dropped"

    run = models.ForeignKey(Run, models.CASCADE, related_name="handoffs", db_index=False)
    index = models.PositiveSmallIntegerField()
    target = models.ForeignKey(Seat, models.PROTECT, db_index=False)
    task = models.TextField()
    state = models.CharField(max_length=8, choices=State, default=State.PENDING)
    started = models.OneToOneField(Run, models.PROTECT, null=True, related_name="+")

    class Meta:
        ordering = ["index"]
        constraints = [models.UniqueConstraint(fields=["run", "index"], name="handed_off_once")]


class Step(Record):
    class Status(models.TextChoices):
        RUNNING = "running"
        COMPLETED = "completed"
        FAILED = "failed"

    run = models.ForeignKey(Run, models.CASCADE, related_name="steps", db_index=False)
    key = models.TextField()
    number = models.PositiveIntegerField()  # of the report that opened it
    kind = models.TextField()
    status = models.CharField(max_length=16, choices=Status)
    title = models.TextField(blank=True)
    command = models.TextField(blank=True)
    paths = models.JSONField(default=list)
    output = models.TextField(blank=True)
    exit_code = models.BigIntegerField(null=True)
    changes = models.JSONField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "key"], name="step_once")]


class ChangedFile(models.Model):
    """A file of a run's true diff."""

    class Status(models.TextChoices):
        ADDED = "added"
        MODIFIED = "modified"
        DELETED = "deleted"
        RENAMED = "renamed"

    run = models.ForeignKey(Run, models.CASCADE, related_name="changed_files")
    path = models.TextField()
    old_path = models.TextField(blank=True)
    status = models.CharField(max_length=8, choices=Status)
    added = models.PositiveBigIntegerField()
    removed = models.PositiveBigIntegerField()
    binary = models.BooleanField()
    patch = models.TextField(blank=True)
    truncated = models.BooleanField()


class Ask(Record):
    """Something that a live run waits for a person to settle."""

    group = models.ForeignKey(Group, models.CASCADE, db_index=False)
    key = models.TextField()
    number = models.PositiveIntegerField()  # short, so that people can type it; approvals and questions share them
    expires_at = models.DateTimeField()

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(fields=["run", "key"], name="%(class)s_asked_once"),
            models.UniqueConstraint(fields=["group", "number"], name="%(class)s_number"),
        ]
        indexes = [models.Index(fields=["state", "group"], name="%(class)s_pending")]


class Approval(Ask):
    class State(models.TextChoices):
        PENDING = "pending"
        ALLOWED = "allowed"
        DENIED = "denied"
        EXPIRED = "expired"
        WITHDRAWN = "withdrawn"

    class Decision(models.TextChoices):
        ONCE = "once"
        SESSION = "session"
        ALWAYS = "always"
        DENY = "deny"

    run = models.ForeignKey(Run, models.CASCADE, related_name="approvals", db_index=False)
    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    kind = models.TextField()
    title = models.TextField(blank=True)
    preview = models.TextField(blank=True)
    truncated = models.BooleanField(default=False)
    why = models.JSONField(null=True)
    dangerous = models.BooleanField(default=False)
    scope = models.JSONField(null=True)  # None: no grant can cover it
    decision = models.CharField(max_length=8, choices=Decision, blank=True)
    decided_by = models.ForeignKey(User, models.PROTECT, null=True)

    @property
    def phrase(self) -> str | None:
        return f"CONFIRM {self.number}" if self.dangerous else None


class Question(Ask):
    """Up to four questions that were put together."""

    class State(models.TextChoices):
        PENDING = "pending"
        ANSWERED = "answered"
        EXPIRED = "expired"
        WITHDRAWN = "withdrawn"

    run = models.ForeignKey(Run, models.CASCADE, related_name="questions", db_index=False)
    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    questions = models.JSONField()
    answers = models.JSONField(default=list)  # to the first so many, since by text they come one at a time
    answered_by = models.ForeignKey(User, models.PROTECT, null=True)
