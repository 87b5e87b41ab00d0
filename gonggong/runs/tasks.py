"""Celery tasks. None waits for an agent or a person, and each may be run twice."""

from celery import shared_task
from django.utils import timezone

from gonggong.bots import machines
from gonggong.bots.models import PendingOrder
from gonggong.groups import attachments
from gonggong.groups.log import writing_group
from gonggong.runs import approvals, asks, presence, questions, queue
from gonggong.runs.ending import stop_grounded_runs
from gonggong.runs.models import WAITING, Approval, Run
from gonggong.runs.retention import apply_retention
from gonggong.runs.starting import start_run


@shared_task(name="execute_run")
def execute_run(run_id: str) -> None:
    start_run(run_id)


@shared_task(name="sweep")
def sweep() -> None:
    """The broker only wakes: whatever it lost is found again in the rows. So is whatever has lapsed."""
    presence.review()
    for machine_id in set(PendingOrder.objects.values_list("machine_id", flat=True)):
        machines.wake(machine_id)
    for bot_id in set(Run.objects.filter(state__in=WAITING).values_list("bot_id", flat=True)):
        queue.advance(bot_id)
    stop_grounded_runs()
    _expire_asks()
    attachments.delete_abandoned()
    apply_retention(timezone.now())


def _expire_asks() -> None:
    for overdue in asks.pending(expires_at__lte=timezone.now()):
        with writing_group(overdue.group_id):
            for asked in asks.pending(id=overdue.id):
                if isinstance(asked, Approval):
                    approvals.expire(asked)
                else:
                    questions.expire(asked)
