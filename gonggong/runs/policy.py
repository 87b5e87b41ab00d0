"""What holds for a run: its mode, its bot's deny rules and the grants that cover it. Its machine does the judging."""

from django.db.models import Q

from gonggong.bots import machines
from gonggong.bots.models import Bot, Machine, Seat
from gonggong.protocol.base import Reason
from gonggong.protocol.orders import SetPolicy
from gonggong.protocol.policy import Policy
from gonggong.runs.actions import add_notice
from gonggong.runs.models import LIVE, Run

Mode = Bot.ApprovalMode


def policy_for(run: Run) -> Policy:
    """Says on the card when that is less than the seat's mode. The caller holds the group's lock."""
    bot, mode = run.bot, min(run.seat.approval_mode, run.mode_limit or Mode.YOLO, key=Mode.values.index)
    covering = run.seat.grants.filter(Q(requester=None) | Q(requester=run.requester_id), given_by__is_active=True)
    grants = list(covering.values_list("scope", flat=True))  # None: the whole conversation
    if untrusted_door(run):
        add_notice(run, Reason(code=f"asks_for_door_{run.door}"))
        mode, grants = Mode.ASK, []
    elif source := untrusted_source(run):
        if grants or mode != Mode.ASK:
            add_notice(run, Reason(code="asks_for_other_bots", params={"bot": source.seat.member.name}))
        mode, grants = Mode.ASK, []
    elif _needs_listing(run, mode):
        add_notice(run, Reason(code="asks_for_unlisted", params={"mode": mode, "name": run.requester.username}))
        mode = Mode.ASK
    always = [scope["key"] for scope in grants if scope]
    fields = {"mode": mode, "deny": bot.deny_rules, "grants": always, "conversation": len(always) < len(grants)}
    return Policy.model_validate(fields)


def untrusted_door(run: Run) -> bool:
    return bool(run.door) and run.door not in run.bot.trusted_doors


def untrusted_source(run: Run) -> Run | None:
    """An earlier run of the chain by another owner's bot. Its words reach this one however many bots pass them on."""
    earlier = run
    while earlier.parent:
        earlier = earlier.parent
        if earlier.bot.owner_id != run.bot.owner_id and not run.bot.trusted_bots.contains(earlier.bot):
            return earlier
    return None


def _needs_listing(run: Run, mode: str) -> bool:
    bot = run.bot
    hosted = bot.machine is not None and bot.machine.kind == Machine.Kind.HOSTED
    reserved = mode == Mode.YOLO or (mode == Mode.AUTO and hosted)
    return reserved and run.requester_id != bot.owner_id and not bot.trigger_list.contains(run.requester)


def refresh(seat: Seat) -> None:
    """A change reaches the run that is under way. The caller holds the group's lock."""
    for run in Run.objects.filter(seat=seat, state__in=LIVE):
        machines.send_order(run.machine_id, SetPolicy(run=run.id, policy=policy_for(run)))
