"""One bot asks that another start. The caller holds the group's lock."""

from django.db.models import OuterRef, Q, QuerySet

from gonggong.bots.models import Seat
from gonggong.groups.log import emit
from gonggong.groups.messages import post_message
from gonggong.groups.models import Message
from gonggong.protocol.base import Reason
from gonggong.runs.actions import add_notice, request_run
from gonggong.runs.models import Handoff, Run
from gonggong.runs.rules import objection
from gonggong.system.parameters import parameters

STOOD_IN = "stand_in_took_over"  # the reason of a run that handed its whole request on, at its provider's limit


def depth_limit(run: Run) -> int:
    return parameters(run.group_id)["max_handoff_depth"]


def record(run: Run, target: Seat, task: str) -> Reason | None:
    """Returns why not, if it is refused. Asking twice for the same thing records it once."""
    if target.id == run.seat_id:
        return Reason(code="handoff_to_self")
    if reason := objection(target, run.requester):
        return reason
    if run.handoffs.filter(target=target, task=task).exists():
        return None
    if cap := _cap_reached(run):
        said = Run.objects.filter(chain=run.chain).values_list("notices", flat=True)
        if not any(cap.model_dump() in notices for notices in said):
            add_notice(run, cap)
        return cap
    run.handoffs.create(index=run.handoffs.count(), target=target, task=task)
    emit(run.group_id, "run.updated", run.id)
    return None


def obstacle(run: Run, target: Seat) -> Reason | None:
    return objection(target, run.requester) or _cap_reached(run)


def was_taken_over(run: Run) -> bool:
    return bool(run.reason and run.reason["code"] == STOOD_IN)


def stands_in(run: Run) -> bool:
    return bool(run.parent and was_taken_over(run.parent))


def carriers(chain: str | OuterRef) -> QuerySet[Run]:
    """The first has the request now: a run that gives way to a stand-in starts no other."""
    kept_it = Q(reason__isnull=True) | ~Q(reason__code=STOOD_IN)
    return Run.objects.filter(kept_it, chain=chain).order_by("hop", "id")


def carrier(run: Run) -> Run:
    """For the first run of a chain: itself, or that of the stand-in which took it over."""
    return carriers(run.id)[0]


def _cap_reached(run: Run) -> Reason | None:
    if run.hop >= (depth := depth_limit(run)):
        return Reason(code="handoff_too_deep", params={"limit": str(depth)})
    # Counted when they are promised, so that parallel branches cannot overshoot together.
    promised = Handoff.objects.filter(run__chain=run.chain).exclude(state=Handoff.State.DROPPED).count()
    if 1 + promised >= (size := parameters(run.group_id)["max_chain_runs"]):
        return Reason(code="chain_too_long", params={"limit": str(size)})
    return None


def settle(run: Run, *, start: bool) -> None:
    """At the run's end. Each target works for the original requester, with that person's rights."""
    for handoff in run.handoffs.filter(state=Handoff.State.PENDING):
        target = handoff.target
        if start and target.member.active:
            text = f"@{target.member.name} {handoff.task}"
            message = post_message(run.seat.member, Message.Kind.TEXT, text=text, mentions=[target.bot_id])
            link = {"parent": run, "hop": run.hop + 1, "scheduled": run.scheduled, "mode_limit": run.mode_limit}
            handoff.started = request_run(target, run.requester, message, handoff.task, **link)
            handoff.state = Handoff.State.STARTED
        else:
            handoff.state = Handoff.State.DROPPED
            code = "handoff_target_left" if start else "handoff_dropped"
            add_notice(run, Reason(code=code, params={"bot": target.member.name}))
        handoff.save(update_fields=["started", "state"])
