"""What a run is waiting for people to settle: requests for permission, and questions."""

import asyncio
import itertools
import time
from collections.abc import Callable, Iterator
from typing import Any

from gonggong.protocol.orders import Answer, Decide
from gonggong.protocol.reports import PermissionAsked, PermissionWithdrawn, Question, QuestionsAsked, RunEvent
from gonggong.runner.questions import Answers, as_offered, shown


class Waits:
    def __init__(self, emit: Callable[[RunEvent], None], keys: Iterator[str]) -> None:
        self._emit = emit
        self._keys = keys
        self._open: dict[str, tuple[type[Decide | Answer], asyncio.Future[Any]]] = {}
        self.closed = False
        self.withdrawals = 0  # tells a request that was still being prepared that it is too late
        self._last_ended = 0.0

    @property
    def last_waited(self) -> float:
        """When the run was last waiting for a person, by `time.monotonic`."""
        return time.monotonic() if self._open else self._last_ended

    async def decision(self, **request: Any) -> bool | None:
        """Takes the fields of `PermissionAsked`. None if it was withdrawn."""
        order: Decide | None = await self._wait(Decide, PermissionAsked(key=next(self._keys), **request))
        return order.allow if order else None

    async def answers(self, questions: list[Question]) -> Answers | None:
        """One for each question, or None if they were withdrawn."""
        asked = QuestionsAsked(key=next(self._keys), questions=list(map(shown, questions)))
        order: Answer | None = await self._wait(Answer, asked)
        if order is None:
            return None
        return list(map(as_offered, questions, itertools.chain(order.answers, itertools.repeat(None))))

    def settle(self, order: Decide | Answer) -> None:
        if (waiting := self._open.get(order.key)) and isinstance(order, waiting[0]) and not waiting[1].done():
            self._last_ended = time.monotonic()
            self._open.pop(order.key)[1].set_result(order)

    def withdraw_all(self) -> None:
        self.withdrawals += 1
        for key in list(self._open):
            self._withdraw(key)

    def close(self) -> None:
        """The run is ending, so nobody is asked anything more."""
        self.closed = True
        self.withdraw_all()

    async def _wait(self, kind: type[Decide | Answer], event: PermissionAsked | QuestionsAsked) -> Any:
        if self.closed:
            return None
        settled = asyncio.get_running_loop().create_future()
        self._open[event.key] = kind, settled
        self._emit(event)
        try:
            return await settled
        finally:
            self._withdraw(event.key)

    def _withdraw(self, key: str) -> None:
        if waiting := self._open.pop(key, None):
            self._last_ended = time.monotonic()
            self._emit(PermissionWithdrawn(key=key))
            if not waiting[1].done():
                waiting[1].set_result(None)
