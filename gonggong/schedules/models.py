from django.db import models

from gonggong.accounts.models import User
from gonggong.bots.models import Bot, Seat
from gonggong.groups.models import Group
from gonggong.runs.models import Run
from gonggong.schedules.timing import Timing
from gonggong.system.models import Record


class Schedule(Record):
    group = models.ForeignKey(Group, models.CASCADE, related_name="schedules", db_index=False)
    number = models.PositiveIntegerField()  # short, so that people can type it
    seat = models.ForeignKey(Seat, models.PROTECT, db_index=False)
    owner = models.ForeignKey(User, models.PROTECT, db_index=False)  # the requester of its runs
    task = models.TextField()
    mode_limit = models.CharField(max_length=8, choices=Bot.ApprovalMode, blank=True)  # of the run that added it

    cron = models.TextField(blank=True)
    at = models.DateTimeField(null=True)  # in place of `cron`
    time_zone = models.CharField(max_length=64)
    due = models.DateTimeField(null=True, db_index=True)  # None while it is paused
    reason = models.JSONField(null=True)  # why it is paused

    last_run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    awaiting = models.BooleanField(default=False)  # how `last_run` ended has yet to be counted
    failures = models.PositiveSmallIntegerField(default=0)  # in a row

    class Meta:
        constraints = [models.UniqueConstraint(fields=["group", "number"], name="schedule_number")]
        indexes = [models.Index(fields=["id"], condition=models.Q(awaiting=True), name="schedules_awaiting")]

    @property
    def timing(self) -> Timing:
        return Timing(self.time_zone, self.cron, self.at)
