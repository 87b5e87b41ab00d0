"""Keeps a session for each connection whose lease this process holds."""

import asyncio
import logging
from collections.abc import Collection
from functools import cached_property

import httpx
from django.db import Error
from django.db.models import F

from gonggong.bridges.connections import lease_name
from gonggong.bridges.inbox import storing
from gonggong.bridges.models import Connection, Delivery, Inbound, Link
from gonggong.bridges.outbox import outside
from gonggong.bridges.running.plumbing import nap, new_http, query
from gonggong.bridges.running.session import Session
from gonggong.system import broadcast, leases
from gonggong.system.db import writing

ROUND_SECONDS, LEASE_SECONDS = 5, 20
logger = logging.getLogger(__name__)


class Keeper:
    def __init__(self, platforms: Collection[str]) -> None:
        self._platforms = platforms
        self._sessions: dict[str, Session] = {}
        self._woken = asyncio.Event()
        self._renewed_at = 0.0

    @cached_property
    def _http(self) -> httpx.AsyncClient:
        return new_http()

    async def run(self) -> None:
        listening = asyncio.create_task(self._listen())
        try:
            while True:
                try:
                    await self._round()
                except Error as error:
                    logger.error("IM connections cannot use the database (%s). Trying again.", error)
                    if asyncio.get_running_loop().time() - self._renewed_at > LEASE_SECONDS:
                        await self._close(list(self._sessions))  # another process may have them by now
                await nap(self._woken, ROUND_SECONDS)
        finally:
            listening.cancel()
            await self._close(list(self._sessions))

    async def _listen(self) -> None:
        async for notice in await broadcast.subscribe():
            if notice["type"] == "log_grew":
                for session in self._sessions.values():
                    if notice["group"] in session.groups:
                        session.wake()
            elif notice["type"] == "bridge" and not notice["changed"]:
                if own := self._sessions.get(notice["connection"]):
                    own.wake()
            elif notice["type"] == "click":
                if own := self._sessions.get(notice["connection"]):
                    own.acknowledge(notice["receipt"])
            elif notice["type"] in ("bridge", "missed"):
                self._woken.set()

    async def _round(self) -> None:
        """A notice only wakes: whatever was missed is found here."""
        began = asyncio.get_running_loop().time()
        held = await query(self._take_leases)
        self._renewed_at = began
        stale = [
            key
            for key, session in self._sessions.items()
            if key not in held
            or session.broken
            or (held[key][0].revision, held[key][1]) != (session.connection.revision, session.lease[1])
        ]
        await self._close(stale, release=False)
        for key in held.keys() - self._sessions.keys():
            self._sessions[key] = Session(held[key][0], (lease_name(key), held[key][1]), self._http)
        for key in await query(_with_work) & self._sessions.keys() if held else ():
            self._sessions[key].wake()

    def _take_leases(self) -> dict[str, tuple[Connection, int]]:
        if not (found := list(Connection.objects.filter(platform__in=self._platforms).order_by("id"))):
            return {}
        with writing(shared=True):
            epochs = {connection: leases.take(lease_name(connection.id), LEASE_SECONDS) for connection in found}
        return {connection.id: (connection, epoch) for connection, epoch in epochs.items() if epoch is not None}

    async def _close(self, keys: list[str], *, release: bool = True) -> None:
        await asyncio.gather(*(self._sessions.pop(key).close() for key in keys))
        if release:
            await asyncio.gather(*(query(leases.release, lease_name(key)) for key in keys), return_exceptions=True)


def _with_work() -> set[str]:
    storing.forget_old()
    outside.forget_old()
    behind = Link.objects.filter(seq__lt=F("group__seq"))
    queued = Delivery.objects.filter(due__isnull=False).exclude(state=Delivery.State.HELD)
    by_chat = (behind, queued, Delivery.objects.filter(live=True))
    found = {key for rows in by_chat for key in rows.values_list("chat__connection", flat=True).distinct()}
    return found | set(Inbound.objects.filter(body__isnull=False).values_list("connection", flat=True).distinct())
