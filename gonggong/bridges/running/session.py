"""One connection, for as long as this process holds it and nobody changes it."""

import asyncio
import random
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import httpx
from django.db import Error

from gonggong.bridges import connections
from gonggong.bridges.contract.adapter import Adapter
from gonggong.bridges.contract.events import Event, Place
from gonggong.bridges.contract.failures import Failure, SignedOut, TryLater
from gonggong.bridges.inbox import storing
from gonggong.bridges.models import Connection, Delivery, Link
from gonggong.bridges.outbox import follower
from gonggong.bridges.platforms import adapter_type, credentials_of
from gonggong.bridges.running.plumbing import Lanes, guarded, query
from gonggong.bridges.running.receiver import Receiver
from gonggong.bridges.running.scanning import scan
from gonggong.bridges.running.sender import Sender
from gonggong.bridges.vault import unseal
from gonggong.protocol.base import Reason

MAX_PAUSE, SETTLED_SECONDS = 60, 30
RECEIPT_SECONDS = 5
State = Connection.State


class Session:
    """It is also its adapter's Host."""

    def __init__(self, connection: Connection, lease: tuple[str, int], http: httpx.AsyncClient) -> None:
        self.connection, self.lease, self._http = connection, lease, http
        self.groups: set[str] = set()  # whose events wake it
        self.memory: Mapping[str, Any] = {}
        self._shown: tuple[str, Reason | None] | None = None
        self._halted: asyncio.Future[Failure] = asyncio.get_running_loop().create_future()
        self._finder = Lanes(self._find_work)
        self._inbound: Lanes | None = None
        self._outbound: Lanes | None = None
        self._receipts: Lanes | None = None
        self._task = asyncio.create_task(self._live())

    @property
    def broken(self) -> bool:
        return self._task.done() and bool(self._task.cancelled() or self._task.exception())

    def wake(self) -> None:
        self._finder.wake("")

    def acknowledge(self, receipt: str) -> None:
        _wake(self._receipts, {receipt})

    async def close(self) -> None:
        self._task.cancel()
        await asyncio.gather(self._task, self._finder.close(), return_exceptions=True)

    async def _live(self) -> None:
        """Stopped, or failed for good, its links are still followed, so that the page shows what waits."""
        self.wake()
        if self.connection.state == State.STOPPED:
            return
        try:
            if self.connection.scan is not None:
                await scan(self.connection, self._http)
            else:
                await self._serve()
        except Failure as failure:
            await self._show(State.EXPIRED if isinstance(failure, SignedOut) else State.ERROR, failure.reason)

    async def _serve(self) -> None:
        connection = self.connection
        adapter = adapter_type(connection.platform)(connection.platform, credentials_of(connection), self._http)
        self.memory = unseal(connection.memory) if connection.memory else {}
        await query(follower.drop_stale, connection.id)
        self._inbound = Lanes(Receiver(connection.id, adapter).drain)
        self._outbound = Lanes(Sender(adapter, self.lease, self._halt).drain)
        self._receipts = Lanes(partial(_acknowledge, adapter))
        await self._show(State.CONNECTING)
        listening = asyncio.create_task(self._listen(adapter))
        self.wake()
        try:
            raise await self._halted
        finally:
            listening.cancel()
            closing = (lanes.close() for lanes in (self._inbound, self._outbound, self._receipts))
            await asyncio.gather(listening, *closing, return_exceptions=True)

    def _halt(self, failure: Failure) -> None:
        if not self._halted.done():
            self._halted.set_result(failure)

    async def _listen(self, adapter: Adapter[Any]) -> None:
        clock, pause = asyncio.get_running_loop().time, 0.0
        while True:
            began, wait = clock(), 0.0
            try:
                await guarded(adapter.listen(self), None)
            except Failure as failure:
                if not isinstance(failure, TryLater) and failure.reason.code != "im_adapter_broke":
                    return self._halt(failure)
                wait = getattr(failure, "wait", 0)
                await self._show(State.CONNECTING, failure.reason)
            steady = clock() - began > SETTLED_SECONDS
            pause = 0.25 if steady else min(max(0.25, pause * 2), MAX_PAUSE)
            await asyncio.sleep(max(wait, pause * random.uniform(0.75, 1.25)))

    async def _show(self, state: str, reason: Reason | None = None) -> None:
        if self._shown != (state, reason):
            try:
                await query(connections.report, self.connection, state, reason)
            except Error:
                return  # the next change of state is shown
            self._shown = (state, reason)

    async def store(self, events: Sequence[Event], memory: Mapping[str, Any] | None = None) -> None:
        if not events and memory in (None, self.memory):
            return
        try:
            lanes = await query(storing.store, self.connection, events, memory)
        except Error:
            raise TryLater("im_cannot_store") from None
        self.memory = self.memory if memory is None else memory
        _wake(self._inbound, lanes)
        if any(getattr(event, "reply_token", "") for event in events):
            self.wake()

    async def online(self, problem: Reason | None = None) -> None:
        await self._show(State.DEGRADED if problem else State.ONLINE, problem)

    async def last_heard(self) -> dict[Place, float]:
        return await query(storing.last_heard, self.connection.id)

    async def _find_work(self, _: str, woken: asyncio.Event) -> None:
        lanes, chats = await query(self._look)
        _wake(self._inbound, lanes)
        _wake(self._outbound, chats)

    def _look(self) -> tuple[set[str], set[str]]:
        own = {"chat__connection": self.connection.id}
        self.groups = set(Link.objects.filter(**own).values_list("group_id", flat=True))
        follower.follow_all(self.connection.id)
        lanes = storing.untaken(self.connection.id).values_list("lane", flat=True)
        queued = Delivery.objects.filter(due__isnull=False, **own).exclude(state=Delivery.State.HELD)
        live = Delivery.objects.filter(live=True, **own)
        return set(lanes), {chat for rows in (queued, live) for chat in rows.values_list("chat_id", flat=True)}


async def _acknowledge(adapter: Adapter[Any], receipt: str, _: asyncio.Event) -> None:
    with suppress(Failure):  # the click counts all the same
        await guarded(adapter.acknowledge(receipt), RECEIPT_SECONDS)


def _wake(lanes: Lanes | None, keys: set[str]) -> None:
    if lanes:
        for key in keys:
            lanes.wake(key)
