"""Answers that wait for a run or a delivery. They hold no thread: the hub wakes them, and they read the database."""

import asyncio
import time
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import suppress
from functools import partial
from typing import Generic, TypeVar

from django.http import StreamingHttpResponse
from rest_framework.request import Request

from gonggong.accounts.authentication import caller, socket_user
from gonggong.accounts.models import User
from gonggong.chat.socket import hub
from gonggong.groups.listener import Listener
from gonggong.system.errors import Refusal
from gonggong.system.language import current_language, use_language

T = TypeVar("T")
PAUSE = 0.1  # between looks, however fast the events come
SETTLE = 0.6  # streamed text is announced at once, but stored only twice a second
BEAT = 3  # under the five seconds of silence after which httpx gives up


class Watch(Generic[T]):
    """`look` is given the caller afresh each time, so a revoked token or a lost membership ends the watch."""

    def __init__(self, request: Request, group_id: str, subject_id: str, look: Callable[[User], T]) -> None:
        self._user_id, self._language = caller(request).id, current_language()
        self._identify = partial(socket_user, request._request)
        self._group_id, self.subject_id, self._look = group_id, subject_id, look

    def _look_as_caller(self) -> T:
        use_language(self._language)
        if not (user := self._identify()):
            raise Refusal(401, "invalid_token")
        return self._look(user)

    async def sights(self, seconds: float = float("inf")) -> AsyncGenerator[T]:
        """One at once, one after each change, and one at least every few seconds."""
        woken, deadline = asyncio.Event(), time.monotonic() + seconds

        async def hear(frame: str) -> None:
            listener.read = listener.sent  # nothing piles up here
            if self.subject_id in frame:
                woken.set()

        async def hang_up(code: int) -> None:
            woken.set()

        listener = Listener(self._user_id, self._language, self._identify, hear, hang_up, only=[self._group_id])
        try:
            await hub.attach(listener)
            while True:
                patience = SETTLE if woken.is_set() else BEAT
                woken.clear()
                yield await hub.query(self._look_as_caller)
                if (left := deadline - time.monotonic()) <= 0:
                    return
                await asyncio.sleep(PAUSE)
                with suppress(TimeoutError):
                    await asyncio.wait_for(woken.wait(), min(patience, left))
        finally:
            hub.detach(listener)


def streamed(pieces: AsyncIterator[str], content_type: str = "application/json") -> StreamingHttpResponse:
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(pieces, content_type=content_type, headers=headers)
