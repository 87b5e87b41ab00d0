"""The bot's `schedule` tool. It acts for the run's requester, on this bot's schedules. The group's lock is held."""

from django.utils import timezone

from gonggong.protocol.tools import Scheduling, ToolAnswer
from gonggong.runs.models import Run
from gonggong.runs.policy import Mode, untrusted_source
from gonggong.schedules import actions, firing
from gonggong.schedules.command import listing
from gonggong.schedules.models import Schedule
from gonggong.schedules.timing import Timing
from gonggong.system.errors import Refusal
from gonggong.system.wording import word

HARMLESS = ("list", "pause", "delete")  # these start nothing


def use_schedules(run: Run, call: Scheduling) -> ToolAnswer:
    if call.action != "list" and run.door:  # even a trusted one: a schedule would outlive the door's closing
        raise Refusal(403, "tool_schedule_door")
    if call.action not in HARMLESS and run.scheduled:
        raise Refusal(403, "tool_scheduled_run")
    if call.action not in HARMLESS and untrusted_source(run):  # the schedule's runs would be trusted, as this is not
        raise Refusal(403, "tool_schedule_untrusted")
    when = {"cron": call.cron, "at": call.at, "time_zone": call.time_zone}
    match call.action:
        case "add":
            actions.add(run.seat, run.requester, call.task, **when, mode_limit=run.mode_limit)
        case "change":
            actions.change(schedule := _own(run, call), run.requester, call.task or None, **when)
            limits = filter(None, [run.mode_limit, schedule.mode_limit])
            actions.update(schedule, mode_limit=min(limits, key=Mode.values.index, default=""))
        case "pause":
            actions.pause(_own(run, call), run.requester)
        case "resume":
            actions.resume(_own(run, call), run.requester)
        case "run":
            firing.run_now(_own(run, call), run.requester)
        case "delete":
            actions.delete(_own(run, call), run.requester)
    params = {"now": Timing(actions.usual_zone(run.seat)).written(timezone.now()), "schedules": listing(run.group_id)}
    codes = [] if call.action == "list" else ["tool_schedule_done"]
    codes.append("tool_schedules" if params["schedules"] else "tool_no_schedules")
    return ToolAnswer(text=" ".join(word(code, params, run.group.language) for code in codes))


def _own(run: Run, call: Scheduling) -> Schedule:
    if (schedule := actions.numbered(run.group_id, call.number)).seat_id != run.seat_id:
        raise Refusal(403, "tool_schedule_of_another", bot=schedule.seat.member.name)
    return schedule
