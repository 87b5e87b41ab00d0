"""What approvals and questions share: a number, a deadline, and being settled once. The caller holds the lock."""

from datetime import timedelta
from typing import Any

from django.db.models import Max, QuerySet
from django.utils import timezone

from gonggong.bots.grants import decider_ids
from gonggong.groups.alerts import inbox_changed
from gonggong.groups.log import emit
from gonggong.groups.models import Member
from gonggong.runs.models import Approval, Question, Run, RunState
from gonggong.system.errors import Refusal

PENDING = "pending"
Asked = Approval | Question


def opening(run: Run, seconds: int) -> dict[str, Any]:
    """The fields of a new approval or question."""
    taken = (
        kind.objects.filter(group_id=run.group_id).aggregate(n=Max("number", default=0))
        for kind in (Approval, Question)
    )
    expires_at = timezone.now() + timedelta(seconds=seconds)
    return {"group_id": run.group_id, "number": 1 + max(last["n"] for last in taken), "expires_at": expires_at}


def pending(**where: Any) -> list[Asked]:
    """Oldest first."""
    found: list[Asked] = []
    for kind in (Approval, Question):
        waiting = kind.objects.filter(state=PENDING, **where)
        if waiting.exists():  # seldom, and composing so wide a query takes milliseconds
            found += waiting.select_related("run__bot", "run__seat__member", "run__requester")
    return sorted(found, key=lambda asked: asked.id)


def deciders(asked: Asked) -> QuerySet[Member]:
    """Who may settle it: a right apart from the right to chat, or to trigger the bot."""
    run = asked.run
    ids = (
        decider_ids(run.bot, run.requester_id) if isinstance(asked, Approval) else {run.requester_id, run.bot.owner_id}
    )
    return Member.objects.filter(group_id=asked.group_id, active=True, subject__in=ids).order_by("id")


def may_settle(asked: Asked, user_id: str) -> bool:
    return deciders(asked).filter(subject=user_id).exists()


def check_may_settle(asked: Asked, user_id: str) -> None:
    if not may_settle(asked, user_id):
        names = ", ".join(deciders(asked).values_list("name", flat=True))
        code = "not_an_approver" if isinstance(asked, Approval) else "not_asked"
        raise Refusal(403, code, names=names, number=asked.number)


def check_open(asked: Asked) -> None:
    """Time is up at the deadline, though the sweep may come a little later."""
    state = "expired" if asked.state == PENDING and asked.expires_at <= timezone.now() else asked.state
    if state != PENDING:
        code = "approval_settled" if isinstance(asked, Approval) else "question_settled"
        raise Refusal(409, code, state=state, number=asked.number)


def change(asked: Asked, **changes: Any) -> None:
    for field, value in changes.items():
        setattr(asked, field, value)
    asked.save(update_fields=list(changes))
    announce(asked)


def announce(asked: Asked) -> None:
    emit(asked.group_id, "approval.updated" if isinstance(asked, Approval) else "question.updated", asked.id)
    inbox_changed(deciders(asked).values_list("subject", flat=True))


def withdraw(run: Run, key: str | None = None) -> None:
    """One pending request, or all of them."""
    for asked in pending(run=run):
        if key in (None, asked.key):
            change(asked, state="withdrawn")


def show_whether_waiting(run: Run) -> None:
    """For a live run."""
    if run.approvals.filter(state=PENDING).exists():
        run.state = RunState.WAITING_APPROVAL
    else:
        run.state = RunState.WAITING_ANSWER if run.questions.filter(state=PENDING).exists() else RunState.RUNNING
    run.active_at = timezone.now()  # a person's delay is not the agent's silence
    run.approval_count, run.question_count = run.approvals.count(), run.questions.count()
    run.save(update_fields=["state", "active_at", "approval_count", "question_count"])
    emit(run.group_id, "run.updated", run.id)
