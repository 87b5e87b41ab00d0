"""Settles whether one run's actions may go ahead: by its policy, or else by a person's decision."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gonggong.protocol.base import MAX_TITLE, Reason
from gonggong.protocol.policy import Policy, Scope
from gonggong.protocol.reports import Noticed, RunEvent
from gonggong.runner.clipping import clip, clip_line
from gonggong.runner.policy import Action, Verdict, judge
from gonggong.runner.waits import Waits

_MAX_NOTICES = 10
_MAX_LABEL = 10_000


@dataclass(frozen=True)
class Showing:
    """An action for people to read, masked."""

    title: str
    preview: str
    truncated: bool = False


class Gate:
    def __init__(self, policy: Policy, emit: Callable[[RunEvent], None], keys: Iterator[str]) -> None:
        self.policy = policy
        self.waits = Waits(emit, keys)
        self._emit = emit
        self._refused: set[tuple[str, int]] = set()
        self._noticed: list[Reason] = []

    async def forbids(self, action: Action, workspace: Path) -> bool:
        """For what asks nobody, and so meets only the deny rules."""
        return (await self._judge(action, workspace)).outcome == "deny"

    async def permits(self, action: Action, workspace: Path, showing: Showing) -> bool | None:
        """None if the request was withdrawn."""
        withdrawals = self.waits.withdrawals
        verdict = await self._judge(action, workspace)
        if withdrawals != self.waits.withdrawals:
            return None
        if verdict.outcome == "deny":
            return False
        if action.kind == "execute" and showing.truncated:
            self._notice(Reason(code="command_too_long"))
            return False
        # Another change to the same file, or another plan, is another action.
        identity = verdict.fingerprint, 0 if action.kind == "execute" else hash(showing.preview)
        if identity in self._refused:
            self._notice(Reason(code="refused_again", params={"action": showing.title}))
            return False
        if verdict.outcome == "allow":
            return True
        allow = await self.waits.decision(
            kind=action.kind,
            title=showing.title,
            preview=showing.preview,
            truncated=showing.truncated,
            why=_masked(verdict.why),
            dangerous=verdict.dangerous,
            scope=_masked_scope(verdict.scope),
        )
        if allow is False:
            self._refused.add(identity)
        return allow

    async def _judge(self, action: Action, workspace: Path) -> Verdict:
        verdict = await asyncio.to_thread(judge, action, self.policy, workspace)
        if verdict.outcome == "deny":
            self._notice(_masked(verdict.why))
        return verdict

    def _notice(self, reason: Reason) -> None:
        """An agent may try again and again, and a run's last report may have gone while its action was judged."""
        if not self.waits.closed and reason not in self._noticed and len(self._noticed) < _MAX_NOTICES:
            self._noticed.append(reason)
            self._emit(Noticed(notice=reason))


def _masked(reason: Reason) -> Reason:
    params = {name: clip_line(value, MAX_TITLE) for name, value in reason.params.items()}
    return Reason(code=reason.code, params=params)


def _masked_scope(scope: Scope | None) -> Scope | None:
    """What cannot be shown exactly is not offered."""
    if scope is None or len(scope.label) > _MAX_LABEL:
        return None
    return scope.model_copy(update={"label": clip(scope.label, 2 * _MAX_LABEL)})
