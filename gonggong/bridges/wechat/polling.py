"""One binding's long poll."""

import asyncio
from contextlib import suppress

import httpx

from gonggong.bridges.contract.adapter import Host
from gonggong.bridges.contract.failures import Failure, TryLater, WindowClosed
from gonggong.bridges.wechat import api, reading, settings

HELD_SECONDS = 0.5  # a poll that has lasted so long was not turned away
GRACE_SECONDS, MAX_POLL_SECONDS = 5, 120
FIRST_PAUSE, LONG_PAUSE, FAILURES_BEFORE_LONG_PAUSE = 2, 30, 3


class Poller:
    def __init__(self, http: httpx.AsyncClient, binding: api.Binding) -> None:
        self.http, self.binding = http, binding
        self.seconds: float = api.POLL_SECONDS
        self.failures = 0

    async def listen(self, host: Host) -> None:
        try:
            await self._poll_for_ever(host)
        except (TryLater, WindowClosed) as failure:
            self.failures += 1
            pause = FIRST_PAUSE if self.failures < FAILURES_BEFORE_LONG_PAUSE else LONG_PAUSE
            raise TryLater(failure.reason.code, **failure.reason.params).after(pause) from None
        except asyncio.CancelledError:
            with suppress(TimeoutError):
                async with asyncio.timeout(1):
                    await self._notify("stop")
            raise

    async def _poll_for_ever(self, host: Host) -> None:
        cursor, online = host.memory.get("cursor", ""), False
        problem = next(iter(settings.problems()), None)
        reachable = await self._notify("start")
        while True:
            poll = asyncio.create_task(self._poll(cursor))
            try:
                held = bool((await asyncio.wait([poll], timeout=HELD_SECONDS))[1])
                if held and reachable and not online:
                    await host.online(problem)
                    online = True
                answer = await poll
            finally:
                poll.cancel()
            if not online:
                await host.online(problem)
            online, self.failures = True, 0
            events = list(reading.read_all(answer.get("msgs"), self.binding.user_id))
            previous, cursor = cursor, answer.get("get_updates_buf") or cursor
            if events or cursor != previous:
                await host.store(events, {"cursor": cursor})
            if not (held or (events and cursor != previous)):
                await asyncio.sleep(HELD_SECONDS)

    async def _poll(self, cursor: str) -> api.Json:
        try:
            body = {"get_updates_buf": cursor}
            answer = await api.call(self.http, self.binding, "getupdates", body, self.seconds + GRACE_SECONDS)
        except api.NoAnswer:
            if await self._notify("start"):  # a poll may time out, but only a dead platform answers nothing at all
                return {}
            raise
        if isinstance(milliseconds := answer.get("longpolling_timeout_ms"), int) and milliseconds > 0:
            self.seconds = min(milliseconds, MAX_POLL_SECONDS * 1000) / 1000
        return answer

    async def _notify(self, what: str) -> bool:
        """Whether WeChat answered, whatever it said."""
        try:
            await api.call(self.http, self.binding, f"msg/notify{what}", {})
        except Failure as failure:
            return isinstance(failure, api.Declined | WindowClosed)
        return True
