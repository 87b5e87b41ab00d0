"""An agent's requests for permission. The caller holds the group's lock."""

import unicodedata

from gonggong.accounts.models import User
from gonggong.bots import grants, machines
from gonggong.groups.alerts import alert
from gonggong.groups.models import Alert
from gonggong.protocol.base import Reason
from gonggong.protocol.orders import Decide
from gonggong.protocol.reports import PermissionAsked
from gonggong.runs import asks, policy
from gonggong.runs.actions import add_notice
from gonggong.runs.models import Approval, Run
from gonggong.runs.rules import grounded
from gonggong.system.audit import audit
from gonggong.system.errors import Refusal
from gonggong.system.parameters import parameters

Decision = Approval.Decision


def ask(run: Run, asked: PermissionAsked) -> None:
    fields = asked.model_dump(exclude={"type"}) | asks.opening(run, parameters(run.group_id)["approval_seconds"])
    if asked.dangerous or policy.untrusted_door(run) or policy.untrusted_source(run):
        fields["scope"] = None
    asks.announce(run.approvals.create(**fields))
    asks.show_whether_waiting(run)


def decide(approval: Approval, user: User, decision: str, confirm: str = "", everyone: bool = False) -> None:
    """Repeating a decision is harmless, and contradicting one is refused. A refusal comes before any write."""
    run, allow = approval.run, decision != Decision.DENY
    asks.check_may_settle(approval, user.id)
    if allow and not approval.scope:
        decision = Decision.ONCE
    if approval.decision == decision:
        return
    asks.check_open(approval)
    if allow and (code := grounded(run.bot)):
        raise Refusal(403, code, owner=run.bot.owner.username)
    if allow and approval.phrase and " ".join(unicodedata.normalize("NFKC", confirm).split()) != approval.phrase:
        raise Refusal(400, "confirmation_needed", phrase=approval.phrase, number=approval.number)
    if everyone and user.id != run.bot.owner_id:
        raise Refusal(403, "bot_owner_only")

    if decision in (Decision.SESSION, Decision.ALWAYS):
        always = decision == Decision.ALWAYS
        grants.give(
            run.seat, decision, approval.scope if always else None, None if always and everyone else run.requester, user
        )
        policy.refresh(run.seat)
    _settle(approval, Approval.State.ALLOWED if allow else Approval.State.DENIED, user, decision)


def expire(approval: Approval) -> None:
    _settle(approval, Approval.State.EXPIRED, None, "")
    add_notice(approval.run, Reason(code="approval_expired", params={"number": str(approval.number)}))
    alert(approval.run.requester_id, Alert.Kind.EXPIRED, approval.run.card)


def _settle(approval: Approval, state: str, user: User | None, decision: str) -> None:
    run = approval.run
    asks.change(approval, state=state, decided_by=user, decision=decision)
    machines.send_order(run.machine_id, Decide(run=run.id, key=approval.key, allow=state == Approval.State.ALLOWED))
    asks.show_whether_waiting(run)
    about = {"number": approval.number, "bot": run.seat.member.name, "requester": run.requester.username}
    kind = "dangerous" if approval.dangerous else "ordinary"
    audit(f"approval_{state}", user, run.group, **about, kind=kind, decision=decision, what=_what(approval), run=run.id)


def _what(approval: Approval) -> str:
    """An agent's title, such as "Editing files", need not say what the action touches."""
    if approval.kind in ("execute", "send_file"):
        return approval.preview
    subject = approval.why["params"].get("subject", "") if approval.why else ""
    touched = approval.scope["label"] if approval.scope else subject
    return approval.title if touched in approval.title else f"{approval.title} · {touched}"
