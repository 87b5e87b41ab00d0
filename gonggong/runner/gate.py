"""Settles whether one run's actions may go ahead: by its policy, or else by a person's decision."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gonggong.protocol.base import MAX_PREVIEW, MAX_TITLE, Reason
from gonggong.protocol.policy import Policy, Scope
from gonggong.protocol.reports import Noticed, RunEvent
from gonggong.runner.clipping import clip, clip_line
from gonggong.runner.policy import Action, Verdict, judge
from gonggong.runner.waits import Waits

_NEVER_UNASKED = ("switch_mode", "send_file")
_MAX_NOTICES = 10
_MAX_LABEL = 10_000


@dataclass(frozen=True)
class Showing:
    """An action for people to read, masked."""

    title: str
    preview: str
    truncated: bool = False


class Gate:
    def __init__(self, policy: Policy, emit: Callable[[RunEvent], None]) -> None:
        self.policy = policy
        self.waits = Waits(emit)
        self._emit = emit
        self._refused: set[tuple[str, int]] = set()
        self._noticed: list[Reason] = []

    def forbids(self, action: Action, workspace: Path, title: str) -> bool:
        """For what asks nobody, and so meets only the deny rules."""
        return self._is_denied(judge(action, self.policy, workspace), title)

    async def permits(self, action: Action, workspace: Path, showing: Showing) -> bool | None:
        """None if the request was withdrawn."""
        if action.kind == "execute" and (showing.truncated or len(action.command) > MAX_PREVIEW):
            self._notice(Reason(code="command_too_long", params={"limit": f"{MAX_PREVIEW:,}"}))
            return False
        verdict = judge(action, self.policy, workspace)
        if self._is_denied(verdict, showing.title):
            return False
        # Another change to the same file, or another plan, is another action.
        identity = verdict.fingerprint, 0 if action.kind == "execute" else hash(showing.preview)
        if identity in self._refused:
            self._notice(Reason(code="refused_again", params={"action": showing.title}))
            return False
        never_unasked = action.kind in _NEVER_UNASKED
        if verdict.outcome == "allow" and not never_unasked:
            return True
        allow = await self.waits.decision(
            kind=action.kind,
            title=showing.title,
            preview=showing.preview,
            truncated=showing.truncated,
            why=_masked(verdict.why),
            dangerous=verdict.dangerous,
            scope=None if never_unasked else _masked_scope(verdict.scope),
        )
        if allow is False:
            self._refused.add(identity)
        return allow

    def _is_denied(self, verdict: Verdict, title: str) -> bool:
        if verdict.outcome == "deny":
            rule = _masked(verdict.why).params.get("pattern", "")
            self._notice(Reason(code="refused_by_rule", params={"action": title, "pattern": rule}))
        return verdict.outcome == "deny"

    def _notice(self, reason: Reason) -> None:
        """An agent may try again and again."""
        if reason not in self._noticed and len(self._noticed) < _MAX_NOTICES:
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
