"""What happens while an agent works for a run: its updates, what it asks for, and its silence."""

import asyncio
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from gonggong.protocol.base import MAX_PREVIEW, Reason
from gonggong.protocol.orders import StartRun
from gonggong.protocol.reports import Abilities, Noticed, RunEvent
from gonggong.runner import forms
from gonggong.runner.clipping import clip
from gonggong.runner.gate import Gate, Showing
from gonggong.runner.habits import Habits
from gonggong.runner.limits import reset_time
from gonggong.runner.masking import mask
from gonggong.runner.meter import Counting, Meter
from gonggong.runner.steps import ToolCall
from gonggong.runner.tools.words import words
from gonggong.runner.transcript import Transcript
from gonggong.runner.wire import Json, objects_at, text_at

OWN_RETRY_SECONDS = 15
_TRAILING_SECONDS = 1  # updates come by another pipe than the log, and may trail it
CANCELLED: Json = {"outcome": {"outcome": "cancelled"}}


class Turn:
    def __init__(self, order: StartRun, workspace: Path, emit: Callable[[RunEvent], None], gate: Gate) -> None:
        self._order = order
        self._emit = emit
        self._workspace = workspace
        self._gate = gate
        self._heard = time.monotonic()
        self.transcript = Transcript(workspace, emit, order.new_keys(), order.first_part)
        self._limits: asyncio.Queue[tuple[float, str]] = asyncio.Queue(1)
        self.denied = False
        self.on_output: Callable[[], None] | None = None

    def hear(self, update: Json) -> None:
        self.note_activity()
        if self.on_output and _is_output(update):
            self.on_output()
        self.transcript.add(update)

    def meter(self, session: str, counting: Counting) -> Meter:
        return Meter(session, counting, self._emit)

    def note_activity(self) -> None:
        self._heard = time.monotonic()

    def announce(self, abilities: Abilities | None) -> None:
        if abilities:
            self._emit(abilities)

    def break_off(self) -> None:
        """The run goes on with another prompt."""
        self.denied = False
        self.transcript.break_off()

    def notice(self, reason: Reason) -> None:
        self._emit(Noticed(notice=reason))

    async def ask(self, request: Json, habits: Habits) -> Json:
        """Answers session/request_permission."""
        self.note_activity()
        if self.on_output:
            self.on_output()
        found = request.get("toolCall")
        described = found if isinstance(found, dict) else {}
        call = self.transcript.merge_call(described)
        call.pacer.flush()
        allowing, rejecting = _once_only(request)
        call.refused = True
        if questions := forms.qwen_questions(described):
            if (answers := await self._gate.waits.answers(questions)) is None:
                return CANCELLED
            call.refused = False
            return _selected(allowing) | forms.qwen_answers(answers, words("unanswered", self._order.language))
        if (allow := await self._permits(call, habits)) is None:
            return CANCELLED
        if allow and allowing is None:
            self.notice(Reason(code="allow_once_unavailable"))
            allow = False
        call.refused = not allow
        self.denied |= not allow
        return _selected(allowing if allow else rejecting)

    async def elicit(self, request: Json) -> Json:
        """Answers elicitation/create."""
        if self.on_output:
            self.on_output()
        form = forms.Form(request)
        if not form.questions:
            self.notice(Reason(code="form_declined"))
            return forms.DECLINED
        answers = await self._gate.waits.answers(form.questions)
        return forms.WITHDRAWN if answers is None else form.filled(answers, words("unanswered", self._order.language))

    def withdraw_requests(self) -> None:
        self._gate.waits.withdraw_all()

    async def silence(self) -> float:
        """Returns the limit that was passed, once the agent has been silent for too long."""
        self.note_activity()
        order = self._order
        while True:
            limit = order.command_stall_seconds if self.transcript.has_open_call else order.stall_seconds
            left = max(self._heard, self._gate.waits.last_waited) + limit - time.monotonic()
            if left <= 0:
                return limit
            # The other limit may come into force meanwhile.
            await asyncio.sleep(min(left, order.stall_seconds, order.command_stall_seconds))

    def note_limit(self, said: str) -> None:
        """The agent has logged a provider's limit, and means to try again by itself."""
        if self._limits.full():
            self._limits.get_nowait()
        self._limits.put_nowait((time.monotonic(), said))

    async def lasting_limit(self) -> str:
        """Returns what was logged of a limit, unless the agent soon gets past it."""
        while True:
            logged, said = await self._limits.get()
            resets = reset_time(said, now := datetime.now(UTC))
            brief = not resets or (resets - now).total_seconds() <= OWN_RETRY_SECONDS
            await asyncio.sleep(OWN_RETRY_SECONDS + _TRAILING_SECONDS if brief else _TRAILING_SECONDS)
            if self._heard < logged + _TRAILING_SECONDS and not self.transcript.has_open_call:
                return said

    async def _permits(self, call: ToolCall, habits: Habits) -> bool | None:
        if habits.input_trails:
            withdrawals = self._gate.waits.withdrawals
            await call.intent.await_input()
            if withdrawals != self._gate.waits.withdrawals:
                return None
        action, title = call.intent.action(call.kind, habits), call.title
        if call.recognition.is_ours(title_is_command=habits.title_is_command):
            return not await self._gate.forbids(action, self._workspace)
        if gist := mask(call.intent.gist(action, self._workspace)):
            preview, truncated = clip(gist, MAX_PREVIEW), len(gist) > MAX_PREVIEW
        else:
            preview, truncated = call.whole_preview()
        return await self._gate.permits(action, self._workspace, Showing(title, preview or title, truncated))


def _once_only(request: Json) -> tuple[object, object]:
    """The options that allow and reject this one action. "Always" is kept on our side, where it can be revoked."""
    options = objects_at(request, "options")
    allowing, rejecting = (
        [option.get("optionId") for option in options if option.get("kind") == kind] or [None]
        for kind in ("allow_once", "reject_once")
    )
    # Of Qwen's two ways to approve a plan, the last goes on asking. Of Codex's two refusals, the first lets it go on.
    return allowing[-1], rejecting[0]


def _selected(option: object) -> Json:
    return CANCELLED if option is None else {"outcome": {"outcome": "selected", "optionId": option}}


def _is_output(update: Json) -> bool:
    """Whether it comes from the model, unlike a running command's progress or the agent's own bookkeeping."""
    kind = update.get("sessionUpdate")
    if kind in ("agent_message_chunk", "agent_thought_chunk"):
        return bool(text_at(update, "content", "text"))
    return kind in ("tool_call", "plan")
