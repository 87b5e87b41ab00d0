"""What happens while an agent works on a prompt: its updates, its requests for permission, and its silence."""

import asyncio
import itertools
import time
from collections.abc import Callable
from pathlib import Path

from gonggong.protocol.base import Reason
from gonggong.protocol.orders import StartRun
from gonggong.protocol.reports import Noticed, PermissionAsked, PermissionWithdrawn, RunEvent
from gonggong.runner.transcript import Transcript
from gonggong.runner.wire import Json, objects_at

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

    def hear(self, update: Json) -> None:
        self._heard = time.monotonic()
        self.transcript.add(update)

    def notice(self, reason: Reason) -> None:
        self._emit(Noticed(notice=reason))

    async def ask(self, request: Json) -> Json:
        """Answers session/request_permission, once a person has decided."""
        described = request.get("toolCall")
        call = self.transcript.merge_call(described if isinstance(described, dict) else {})
        call.pacer.flush()
        key = next(self._keys)
        decision = self._waiting[key] = asyncio.get_running_loop().create_future()
        self._emit(PermissionAsked(key=key, kind=call.kind, title=call.title, preview=call.preview()))
        call.refused = True
        try:
            allow = await decision
        finally:
            self._withdraw(key)
            self._heard = time.monotonic()
        if allow is None:
            return CANCELLED
        options = {str(option.get("kind")): option.get("optionId") for option in objects_at(request, "options")}
        if allow and "allow_once" not in options:
            self.notice(Reason(code="allow_once_unavailable"))
            allow = False
        call.refused = not allow
        self.denied |= not allow
        chosen = options.get("allow_once" if allow else "reject_once")
        return CANCELLED if chosen is None else {"outcome": {"outcome": "selected", "optionId": chosen}}

    def decide(self, key: str, allow: bool) -> None:
        if key in self._waiting and not self._waiting[key].done():
            self._waiting.pop(key).set_result(allow)

    def withdraw_requests(self) -> None:
        for key in list(self._waiting):
            self._withdraw(key)

    async def silence(self) -> float:
        """Returns the limit that was passed, once the agent has been silent for too long."""
        self._heard = time.monotonic()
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
