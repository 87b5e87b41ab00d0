from django.db import models

from gonggong.accounts.models import User
from gonggong.groups.models import Group
from gonggong.runs.models import Run
from gonggong.system.models import Record
from gonggong.system.names import MAX_NAME


class Webhook(Record):
    """It has its creator's rights, and works only while they are in the group."""

    group = models.ForeignKey(Group, models.CASCADE, related_name="+")
    creator = models.ForeignKey(User, models.CASCADE, related_name="+")
    name = models.CharField(max_length=MAX_NAME)

    class Meta:
        abstract = True


class IncomingWebhook(Webhook):
    digest = models.CharField(max_length=64, unique=True)
    last_used_at = models.DateTimeField(null=True)


class OutgoingWebhook(Webhook):
    url = models.TextField()
    states = models.JSONField()  # of runs, that it is told of


class Callback(Record):
    """The news that a run has reached a state, for one webhook."""

    class State(models.TextChoices):
        PENDING = "pending"
        DELIVERED = "delivered"
        FAILED = "failed"

    webhook = models.ForeignKey(OutgoingWebhook, models.CASCADE, related_name="callbacks")
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    event = models.CharField(max_length=32)
    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    due = models.DateTimeField(null=True, db_index=True)  # of the next attempt, while it is pending
    reason = models.JSONField(null=True)  # why the last attempt failed
