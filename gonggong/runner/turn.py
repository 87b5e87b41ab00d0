"""What happens while an agent works for a run: its updates, its requests for permission, and its silence."""

import asyncio
import itertools
import time
from collections.abc import Callable
from pathlib import Path

from gonggong.protocol.base import Reason
from gonggong.protocol.orders import StartRun
from gonggong.protocol.reports import Abilities, Noticed, PermissionAsked, PermissionWithdrawn, RunEvent
from gonggong.runner.habits import Habits
from gonggong.runner.transcript import Transcript
from gonggong.runner.wire import Json, objects_at, text_at

CANCELLED: Json = {"outcome": {"outcome": "cancelled"}}


class Turn:
    def __init__(self, order: StartRun, workspace: Path, emit: Callable[[RunEvent], None]) -> None:
        self._order = order
        self._emit = emit
        self._keys = map(str, itertools.count(1))
        self._waiting: dict[str, asyncio.Future[bool | None]] = {}
        self._heard = time.monotonic()
        self.transcript = Transcript(workspace, emit)
        self.denied = False
        self.on_output: Callable[[], None] | None = None

    def hear(self, update: Json) -> None:
        self.note_activity()
        if self.on_output and _is_output(update):
            self.on_output()
        self.transcript.add(update)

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
        """Answers session/request_permission: at once for the bot's own tools, else when a person has decided."""
        if self.on_output:
            self.on_output()
        described = request.get("toolCall")
        call = self.transcript.merge_call(described if isinstance(described, dict) else {})
        call.pacer.flush()
        options = {str(option.get("kind")): option.get("optionId") for option in objects_at(request, "options")}
        if "allow_once" in options and call.recognition.is_ours(title_is_command=habits.title_is_command):
            self.note_activity()
            return _selected(options["allow_once"])
        key = next(self._keys)
        decision = self._waiting[key] = asyncio.get_running_loop().create_future()
        self._emit(PermissionAsked(key=key, kind=call.kind, title=call.title, preview=call.preview()))
        call.refused = True
        try:
            allow = await decision
        finally:
            self._withdraw(key)
            self.note_activity()
        if allow is None:
            return CANCELLED
        if allow and "allow_once" not in options:
            self.notice(Reason(code="allow_once_unavailable"))
            allow = False
        call.refused = not allow
        self.denied |= not allow
        return _selected(options.get("allow_once" if allow else "reject_once"))

    def decide(self, key: str, allow: bool) -> None:
        if key in self._waiting and not self._waiting[key].done():
            self._waiting.pop(key).set_result(allow)

    def withdraw_requests(self) -> None:
        for key in list(self._waiting):
            self._withdraw(key)

    async def silence(self) -> float:
        """Returns the limit that was passed, once the agent has been silent for too long."""
        self.note_activity()
        order = self._order
        while True:
            limit = order.command_stall_seconds if self.transcript.has_open_call else order.stall_seconds
            left = limit if self._waiting else self._heard + limit - time.monotonic()
            if left <= 0:
                return limit
            # The other limit may come into force meanwhile.
            await asyncio.sleep(min(left, order.stall_seconds, order.command_stall_seconds))

    def _withdraw(self, key: str) -> None:
        if decision := self._waiting.pop(key, None):
            self._emit(PermissionWithdrawn(key=key))
            if not decision.done():
                decision.set_result(None)


def _selected(option: object) -> Json:
    return CANCELLED if option is None else {"outcome": {"outcome": "selected", "optionId": option}}


def _is_output(update: Json) -> bool:
    """Whether it comes from the model, unlike a running command's progress or the agent's own bookkeeping."""
    kind = update.get("sessionUpdate")
    if kind in ("agent_message_chunk", "agent_thought_chunk"):
        return bool(text_at(update, "content", "text"))
    return kind in ("tool_call", "plan")
