"""The platform keeps no events for a client that is away, so each linked chat is read back after a gap."""

import asyncio
import logging
from contextlib import aclosing

from gonggong.bridges.contract.adapter import Host
from gonggong.bridges.contract.events import Event, Place
from gonggong.bridges.contract.failures import Failure, SignedOut, TryLater
from gonggong.bridges.feishu.client import Client, Json
from gonggong.bridges.feishu.events import recalled, said_in

log = logging.getLogger(__name__)

LONGEST_PAUSE = 300


class Backfill:
    def __init__(self, client: Client, host: Host, bot: str) -> None:
        self.client, self.host, self.bot = client, host, bot
        self.gaps: dict[Place, float] = {}

    async def note_gaps(self) -> None:
        """Before any new event moves `last_heard` past them. They are stored, in case this connection ends first."""
        earlier = self.host.memory.get("gaps", {})
        heard = await self.host.last_heard()
        self.gaps = {place: min(since, earlier.get(place.id, since)) for place, since in heard.items()}
        await self._store([])

    async def fill(self) -> None:
        pause = 1.0
        while self.gaps:
            for place in list(self.gaps):
                await self._fill(place)
            if self.gaps:
                await asyncio.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE)

    async def _fill(self, place: Place) -> None:
        events: list[Event] = []
        try:
            events = await self._missed(place, round(self.gaps[place] * 1000))
        except TryLater:
            return
        except SignedOut:
            raise
        except Failure as failure:
            log.warning("The history of %s cannot be read: %s", place.id, failure.reason.code)
        del self.gaps[place]
        await self._store(events)

    async def _store(self, events: list[Event]) -> None:
        gaps = {place.id: since for place, since in self.gaps.items()}
        await self.host.store(events, {"bot": self.bot, "gaps": gaps})

    async def _missed(self, place: Place, since_ms: int) -> list[Event]:
        items = await self._recent("chat", place.id, since_ms)
        for thread in {item["thread_id"] for item in items if item.get("thread_id")}:
            items += await self._recent("thread", thread, since_ms)
        events: list[Event] = []
        items.reverse()  # for those of one millisecond
        for item in sorted(items, key=lambda item: int(item["create_time"])):
            if item.get("deleted"):
                events += [recalled(item)] if int(item.get("update_time") or 0) >= since_ms else []
            elif int(item["create_time"]) >= since_ms and item["sender"]["sender_type"] == "user":
                events.append(said_in(item, place, self.bot))
        return events

    async def _recent(self, kind: str, container: str, since_ms: int) -> list[Json]:
        """Newest first. The last page's older messages stay: they may have been recalled, or have begun a thread."""
        items: list[Json] = []
        query = {"container_id_type": kind, "container_id": container, "sort_type": "ByCreateTimeDesc"}
        async with aclosing(self.client.pages("/im/v1/messages", page_size=50, **query)) as pages:
            async for page in pages:
                items += page
                if page and int(page[-1]["create_time"]) < since_ms:
                    break
        return items
