"""What a machine's coming and going means for runs."""

from collections.abc import Collection
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from gonggong.accounts.models import User
from gonggong.bots import binding, machines
from gonggong.bots.models import Grant, Machine, PendingOrder, Workspace
from gonggong.bots.workspaces import order_preparation
from gonggong.groups.alerts import alert
from gonggong.groups.log import writing_group
from gonggong.groups.models import Alert
from gonggong.protocol.base import Reason
from gonggong.runs import queue
from gonggong.runs.actions import change_run
from gonggong.runs.ending import end_run
from gonggong.runs.models import ACTIVE, LIVE, WAITING, Run, RunState
from gonggong.system.db import writing
from gonggong.system.parameters import parameters


def review() -> None:
    """Brings machines and runs into line with leases, accounts and deadlines."""
    if (gone := machines.overdue()).exists():
        machines.cut_off(gone)
    show_reach()
    for run in Run.objects.filter(state__in=LIVE, machine__owner__is_active=False).select_related("bot__owner"):
        reason = Reason(code="owner_disabled", params={"owner": run.bot.owner.username})
        give_up(Run.objects.filter(id=run.id), reason)
    limits, now = parameters(), timezone.now()
    lost = Run.objects.filter(unreachable_since__lt=now - timedelta(seconds=limits["machine_lost_seconds"]))
    give_up(lost.filter(state__in=LIVE), Reason(code="machine_lost"))
    stale = Run.objects.filter(unreachable_since__lt=now - timedelta(seconds=limits["offline_wait_seconds"]))
    give_up(stale.filter(state__in=WAITING), Reason(code="machine_stayed_offline"))


def show_reach() -> None:
    """A live run is on its bot's machine, since a bot cannot move during one."""
    active, online = Run.objects.filter(state__in=WAITING + LIVE), Q(bot__machine__in=machines.online())
    went = active.filter(unreachable_since=None, bot__machine__isnull=False).exclude(online)
    for chosen, since in ((went, timezone.now()), (active.filter(online, unreachable_since__isnull=False), None)):
        for run_id, group_id in chosen.values_list("id", "group_id"):
            with writing_group(group_id):
                for run in chosen.filter(id=run_id):
                    waiting = RunState.WAITING_MACHINE if since else RunState.QUEUED
                    change_run(run, unreachable_since=since, state=waiting if run.state in WAITING else run.state)
                    if run.state == RunState.QUEUED:
                        queue.dispatch(run.id)


def give_up(chosen: QuerySet[Run], reason: Reason) -> None:
    """Ends runs without their machine's word. None is started again, since agents have side effects."""
    chosen = chosen.filter(state__in=ACTIVE)
    for run_id, group_id in chosen.order_by("group_id", "-id").values_list("id", "group_id"):
        with writing_group(group_id):
            for run in chosen.filter(id=run_id):
                PendingOrder.objects.filter(machine_id=run.machine_id, body__run=run.id).delete()
                if not run.started_at:
                    end_run(run, RunState.VOIDED, reason)
                    alert(run.requester_id, Alert.Kind.EXPIRED, run.card)
                elif run.stopping:
                    end_run(run, RunState.STOPPED)
                else:
                    end_run(run, RunState.FAILED, reason)


def reconcile(machine_id: str, working: Collection[str], *, restarted: bool) -> QuerySet[Run]:
    """Stops what only the machine thinks is live. Returns what only we do, though its last reports may yet come."""
    with writing():
        live = set(Run.objects.filter(state__in=LIVE, machine_id=machine_id).values_list("id", flat=True))
        starts = PendingOrder.objects.filter(machine_id=machine_id, body__type="start_run")
        unstarted = {body["run"] for body in starts.values_list("body", flat=True)}
        for run_id in set(working) - live:
            machines.stop_stray(machine_id, run_id)
        if restarted:
            Grant.objects.filter(kind=Grant.Kind.SESSION, seat__bot__machine_id=machine_id).delete()
            preparing = Workspace.objects.filter(state=Workspace.State.PREPARING, seat__bot__machine_id=machine_id)
            for workspace in preparing.filter(seat__member__active=True):
                order_preparation(machine_id, workspace)
    return Run.objects.filter(id__in=live - unstarted - set(working))


def machine_restarted(machine_id: str) -> None:
    """For a hosted machine, which keeps no reports across a restart."""
    give_up(reconcile(machine_id, [], restarted=True), Reason(code="interrupted"))


def revoke_machine(machine: Machine, by: User) -> None:
    with writing():
        binding.revoke(machine, by)
        give_up(Run.objects.filter(bot__machine=machine), Reason(code="machine_revoked"))
