"""Turning what is due into runs. One transaction requests the run and moves `due` on, so each firing happens once."""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from django.db import InterfaceError, OperationalError
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from gonggong.accounts.models import User
from gonggong.chat import intake
from gonggong.groups.access import memberships
from gonggong.groups.log import writing_group
from gonggong.protocol.base import Reason
from gonggong.runs.handoffs import carrier
from gonggong.runs.models import ACTIVE, Run, RunState
from gonggong.schedules import actions
from gonggong.schedules.models import Schedule
from gonggong.schedules.timing import MIN_MINUTES
from gonggong.system.errors import Refusal

MAX_FAILURES = 3
FAILED = (RunState.FAILED, RunState.REFUSED, RunState.VOIDED)
logger = logging.getLogger(__name__)


def fire_due() -> None:
    """Any number of processes may call this at once."""
    _each(Schedule.objects.filter(due__lte=timezone.now()).order_by("due"), _fire)


def count_outcomes() -> None:
    going_on = Run.objects.filter(chain=OuterRef("last_run"), state__in=ACTIVE)
    _each(Schedule.objects.filter(awaiting=True).exclude(Exists(going_on)), _count_outcome)


def _each(found: QuerySet[Schedule], handle: Callable[[Schedule], None]) -> None:
    for schedule_id, group_id in found.values_list("id", "group_id"):
        try:
            with writing_group(group_id):
                if found.filter(id=schedule_id).exists():  # asked again under the lock
                    handle(actions.schedules().get(id=schedule_id))
        except (InterfaceError, OperationalError):
            raise
        except Exception:  # one that is broken must neither hold up the rest nor be tried every second
            logger.exception("Schedule %s failed, and is paused", schedule_id)
            with writing_group(group_id):
                broken = {"due": None, "awaiting": False, "reason": Reason(code="schedule_broken").model_dump()}
                Schedule.objects.filter(id=schedule_id).update(**broken)


def _fire(schedule: Schedule) -> None:
    _count_outcome(schedule)
    if not (due := schedule.due):
        return
    if reason := _hindrance(schedule):
        actions.halt(schedule, reason)
    elif schedule.at:
        _request(schedule, "schedule_fired")
        actions.forget(schedule)
    else:
        if not _busy(schedule):
            _request(schedule, "schedule_fired")
        # Whatever else was missed is folded into this firing. The gap holds where a clock change squeezes two together.
        _move_on(schedule, max(timezone.now(), due + timedelta(minutes=MIN_MINUTES, seconds=-1)))


def _move_on(schedule: Schedule, after: datetime) -> None:
    if due := schedule.timing.next_after(after):
        actions.update(schedule, due=due)
    else:
        actions.halt(schedule, Reason(code="schedule_missed"))


def _hindrance(schedule: Schedule) -> Reason | None:
    """What no later firing could overcome. Every other right is checked as for any request, and leaves a card."""
    if not (schedule.owner.is_active and memberships(schedule.owner).filter(group_id=schedule.group_id).exists()):
        return Reason(code="schedule_owner_left", params={"name": schedule.owner.username})
    return None if schedule.seat.member.active else Reason(code="bot_removed")


def _busy(schedule: Schedule) -> bool:
    """Work that its last run handed on counts too, or a stand-in's queue would grow with each firing."""
    return bool(schedule.last_run_id) and Run.objects.filter(chain=schedule.last_run_id, state__in=ACTIVE).exists()


def _request(schedule: Schedule, code: str) -> Run:
    occasion = Reason(code=code, params=actions.facts(schedule))
    run = intake.receive_scheduled(schedule.seat, schedule.owner, schedule.task, occasion, schedule.mode_limit)
    actions.update(schedule, last_run=run, awaiting=True)
    return run


def run_now(schedule: Schedule, by: User) -> Run:
    """An extra firing, even while it is paused. The caller holds the group's lock."""
    actions.check_own(schedule, by)
    if _busy(schedule):
        raise Refusal(409, "schedule_busy")
    _count_outcome(schedule)
    return _request(schedule, "schedule_run_now")


def _count_outcome(schedule: Schedule) -> None:
    """A run that someone stopped counts neither way."""
    if not schedule.awaiting or _busy(schedule):
        return
    state = carrier(schedule.last_run).state if schedule.last_run else None
    failures = 0 if state == RunState.COMPLETED else min(schedule.failures + (state in FAILED), MAX_FAILURES)
    actions.update(schedule, awaiting=False, failures=failures)
    if state in FAILED and failures == MAX_FAILURES:
        actions.halt(schedule, Reason(code="schedule_kept_failing", params={"count": str(MAX_FAILURES)}))


def skip_overdue() -> None:
    """After a restore: what has fallen due since the backup has probably fired, and nothing may run twice."""
    _each(Schedule.objects.filter(due__lte=timezone.now()), lambda schedule: _move_on(schedule, timezone.now()))
