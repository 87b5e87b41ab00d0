from django.db import models

from gonggong.accounts.models import User
from gonggong.bots.models import Bot, Seat
from gonggong.groups.models import Group

MILLION = 1_000_000


class Usage(models.Model):
    """What one run used, from its start. It outlives the run. None means "not reported", which is not zero."""

    run = models.OneToOneField("runs.Run", models.DO_NOTHING, primary_key=True, db_constraint=False)
    bot = models.ForeignKey(Bot, models.PROTECT, related_name="+", db_index=False)
    requester = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    group = models.ForeignKey(Group, models.SET_NULL, null=True, related_name="+")
    agent = models.CharField(max_length=100)
    model = models.CharField(max_length=200, blank=True)
    started_at = models.DateTimeField(db_index=True)

    state = models.CharField(max_length=16, default="running")
    seconds = models.FloatField(null=True)
    input_tokens = models.BigIntegerField(null=True)
    cached_tokens = models.BigIntegerField(null=True)  # of the input
    output_tokens = models.BigIntegerField(null=True)
    partial = models.BooleanField(default=False)  # it used more tokens than these
    cost_millionths = models.BigIntegerField(null=True)
    currency = models.CharField(max_length=16, blank=True)
    totals = models.JSONField(default=dict)  # as in Baseline, for a conversation that is not its seat's

    carried_at = models.DateTimeField(null=True)  # when it resumed on a later day
    carried_tokens = models.BigIntegerField(default=0)  # what it had used by then

    class Meta:
        indexes = [
            models.Index(fields=["bot", "started_at"], name="usage_of_bot"),
            models.Index(fields=["requester", "started_at"], name="usage_of_person"),
            models.Index(fields=["bot", "carried_at"], condition=models.Q(carried_at__isnull=False), name="carried_on"),
        ]

    @property
    def tokens(self) -> int | None:
        return None if self.input_tokens is None else self.input_tokens + (self.output_tokens or 0)

    @property
    def cost(self) -> float | None:
        return None if self.cost_millionths is None else self.cost_millionths / MILLION


class Baseline(models.Model):
    """The running totals that a seat's conversation last reported. A run is charged what it adds to them."""

    seat = models.OneToOneField(Seat, models.CASCADE, primary_key=True, related_name="+")
    session = models.TextField()
    totals = models.JSONField(default=dict)


TOKENS = models.F("input_tokens") + models.F("output_tokens")
