"""An agent's requests for permission. Each goes to the bot's owner, and is settled once."""

from django.db.models import Max
from django.utils import timezone

from gonggong.accounts.models import User
from gonggong.bots import machines
from gonggong.groups.log import emit, writing_group
from gonggong.protocol.orders import Decide
from gonggong.protocol.reports import PermissionAsked
from gonggong.runs.models import Approval, Run, RunState
from gonggong.runs.rules import grounded
from gonggong.system.errors import Refusal


def ask(run: Run, asked: PermissionAsked) -> None:
    """The caller holds the group's lock."""
    last = Approval.objects.filter(group_id=run.group_id).aggregate(last=Max("number", default=0))["last"]
    shown = asked.model_dump(include={"key", "kind", "title", "preview"})
    approval = run.approvals.create(group_id=run.group_id, number=last + 1, **shown)
    emit(run.group_id, "approval.updated", approval.id)


def withdraw(run: Run, key: str | None = None) -> None:
    """One pending request, or all of them. The caller holds the group's lock."""
    for approval in run.approvals.filter(state=Approval.State.PENDING):
        if key in (None, approval.key):
            _settle(approval, Approval.State.WITHDRAWN)


def decide(approval: Approval, user: User, *, allow: bool) -> None:
    """Repeating a decision is harmless; contradicting one is refused."""
    run = approval.run
    if user.id != run.bot.owner_id:
        raise Refusal(403, "owner_decides", owner=run.bot.owner.username)
    if allow and (code := grounded(run.bot)):
        raise Refusal(403, code, owner=user.username)
    outcome = Approval.State.ALLOWED if allow else Approval.State.DENIED
    with writing_group(run.group_id):
        approval.refresh_from_db()
        if approval.state == outcome:
            return
        if approval.state != Approval.State.PENDING:
            raise Refusal(409, "approval_settled", state=approval.state)
        approval.decided_by = user
        _settle(approval, outcome)
        machines.send_order(run.bot.machine_id, Decide(run=run.id, key=approval.key, allow=allow))
        show_whether_waiting(run)


def show_whether_waiting(run: Run) -> None:
    """For a live run. The caller holds the group's lock."""
    waiting = run.approvals.filter(state=Approval.State.PENDING).exists()
    run.state = RunState.WAITING_APPROVAL if waiting else RunState.RUNNING
    run.active_at = timezone.now()  # a person's delay is not the agent's silence
    run.save(update_fields=["state", "active_at"])
    emit(run.group_id, "run.updated", run.id)


def _settle(approval: Approval, state: str) -> None:
    approval.state = state
    approval.save(update_fields=["state", "decided_by"])
    emit(approval.group_id, "approval.updated", approval.id)
