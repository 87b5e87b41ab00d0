"""What people and bots do to schedules. The caller holds the group's lock. The group is told of every change."""

from typing import Any

from django.db.models import Max, QuerySet
from django.utils import timezone

from gonggong.accounts.models import User
from gonggong.bots.models import Seat
from gonggong.groups.access import memberships
from gonggong.groups.messages import post_notice
from gonggong.protocol.base import Reason
from gonggong.runs.rules import not_allowed
from gonggong.schedules.models import Schedule
from gonggong.schedules.timing import read_timing
from gonggong.system import broadcast
from gonggong.system.errors import Refusal

MAX_SCHEDULES = 20  # in a group
MAX_TASK = 4000  # characters
SHOWN_TASK = 100  # the same, where it is only recalled


def schedules() -> QuerySet[Schedule]:
    return Schedule.objects.select_related("group", "owner", "seat__member", "seat__bot__owner", "last_run")


def numbered(group_id: str, number: int) -> Schedule:
    if schedule := schedules().filter(group_id=group_id, number=number).first():
        return schedule
    raise Refusal(404, "no_such_schedule", number=number)


def usual_zone(seat: Seat) -> str:
    """That of the group's newest schedule, or else the bot's."""
    zones = Schedule.objects.filter(group_id=seat.group_id).order_by("-id").values_list("time_zone", flat=True)
    return zones.first() or seat.bot.time_zone


def add(
    seat: Seat, owner: User, task: str = "", cron: str = "", at: str = "", time_zone: str = "", mode_limit: str = ""
) -> Schedule:
    """Asking twice for the same thing adds it once."""
    _check_may_trigger(seat, owner)
    timing = read_timing(time_zone or usual_zone(seat), cron, at, now := timezone.now())
    wanted = {"seat": seat, "owner": owner, "task": _checked_task(task), **vars(timing)}
    present = schedules().filter(group_id=seat.group_id)
    if same := present.filter(**wanted, due__isnull=False).first():
        return same
    if present.count() >= MAX_SCHEDULES:
        raise Refusal(409, "too_many_schedules", limit=MAX_SCHEDULES)
    number = present.aggregate(last=Max("number", default=0))["last"] + 1
    schedule = Schedule(group_id=seat.group_id, number=number, mode_limit=mode_limit, **wanted)
    update(schedule, due=timing.next_after(now))
    announce(schedule, "schedule_added", task=schedule.task)
    return schedule


def change(
    schedule: Schedule, by: User, task: str | None = None, cron: str = "", at: str = "", time_zone: str = ""
) -> None:
    """Whatever is left out stays, and so does a pause."""
    check_own(schedule, by)
    changes: dict[str, Any] = {} if task is None else {"task": _checked_task(task)}
    if cron or at or time_zone:
        if not (cron or at):
            cron, at = schedule.cron, schedule.at.isoformat() if schedule.at else ""
        timing = read_timing(time_zone or schedule.time_zone, cron, at, now := timezone.now())
        if timing != schedule.timing:
            changes |= {**vars(timing), "due": schedule.due and timing.next_after(now)}
    if any(getattr(schedule, field) != value for field, value in changes.items()):
        update(schedule, **changes)
        announce(schedule, "schedule_changed", task=schedule.task)


def pause(schedule: Schedule, by: User) -> None:
    _check_may_halt(schedule, by)
    halt(schedule, Reason(code="schedule_paused_by", params={"name": by.username}))


def halt(schedule: Schedule, reason: Reason) -> None:
    if schedule.due:
        update(schedule, due=None, reason=reason.model_dump())
        announce(schedule, "schedule_paused", why=reason.code, **reason.params)


def resume(schedule: Schedule, by: User) -> None:
    """What it missed while paused is not made up."""
    check_own(schedule, by)
    if not schedule.due:
        if not (due := schedule.timing.next_after(now := timezone.now())):
            raise Refusal(400, "schedule_time_past", now=schedule.timing.written(now))
        update(schedule, due=due, reason=None, failures=0)
        announce(schedule, "schedule_resumed")


def delete(schedule: Schedule, by: User) -> None:
    """A run that it has begun goes on."""
    _check_may_halt(schedule, by)
    announce(schedule, "schedule_deleted", name=by.username)
    forget(schedule)


def forget(schedule: Schedule) -> None:
    broadcast.passing("schedule.updated", {"id": schedule.id}, group=schedule.group_id)
    Schedule.objects.filter(id=schedule.id).delete()


def update(schedule: Schedule, **changes: Any) -> None:
    for field, value in changes.items():
        setattr(schedule, field, value)
    schedule.save()
    broadcast.passing("schedule.updated", {"id": schedule.id}, group=schedule.group_id)


def announce(schedule: Schedule, code: str, /, **more: str) -> None:
    post_notice(schedule.seat.member, code, **facts(schedule) | more)


def facts(schedule: Schedule) -> dict[str, str]:
    """For a sentence about it, in any language."""
    moment = schedule.due or schedule.at
    task = " ".join(schedule.task.split())
    return {
        "number": str(schedule.number),
        "owner": schedule.owner.username,
        "bot": schedule.seat.member.name,
        "task": task if len(task) <= SHOWN_TASK else f"{task[:SHOWN_TASK]}…",
        "when": f"schedule_when_{'once' if schedule.at else 'cron'}{'' if schedule.due else '_paused'}",
        "cron": schedule.cron,
        "zone": schedule.time_zone,
        "time": schedule.timing.written(moment) if moment else "",
    }


def check_own(schedule: Schedule, user: User) -> None:
    """Its runs have its owner's rights, so nobody else may decide what they do, or when."""
    if user.id != schedule.owner_id:
        raise Refusal(403, "schedule_owner_only", owner=schedule.owner.username)
    _check_may_trigger(schedule.seat, user)


def may_halt(schedule: Schedule, user: User) -> bool:
    concerned = user.id in (schedule.owner_id, schedule.seat.bot.owner_id)
    return concerned or memberships(user).filter(group_id=schedule.group_id, is_admin=True).exists()


def _check_may_halt(schedule: Schedule, user: User) -> None:
    if not may_halt(schedule, user):
        raise Refusal(403, "schedule_not_yours")


def _check_may_trigger(seat: Seat, user: User) -> None:
    if not seat.member.active:
        raise Refusal(409, "bot_removed")
    if code := not_allowed(seat.bot, user):
        raise Refusal(403, code, bot=seat.member.name, owner=seat.bot.owner.username)


def _checked_task(task: str) -> str:
    if not 0 < len(task := task.strip()) <= MAX_TASK:
        raise Refusal(400, "schedule_task_length", limit=MAX_TASK)
    return task
