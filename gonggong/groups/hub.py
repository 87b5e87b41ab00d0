"""Carries the event log to this process's sockets: read once, encoded once a language, written to each.

All work passes through one queue, so a replay, a live event and a change of membership never interleave.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from gonggong.groups import log
from gonggong.groups.listener import MAX_UNREAD_BYTES, SIGNED_OUT, Frame, Json, Listener, encode
from gonggong.groups.models import Event, Member
from gonggong.system import broadcast
from gonggong.system.language import use_language

PING_SECONDS = 20
MAX_REPLAY = 1000
BATCH = 200

T = TypeVar("T")
Job = Callable[[], Awaitable[None]]
logger = logging.getLogger(__name__)


@dataclass
class Room:
    head: int  # the last seq that its listeners were sent
    listeners: set[Listener] = field(default_factory=set)


class Hub:
    def __init__(self, render: Callable[[list[Event]], list[Json]]) -> None:
        self._render = render
        self._rooms: dict[str, Room] = {}
        self._people: defaultdict[str, set[Listener]] = defaultdict(set)
        self._jobs: asyncio.Queue[tuple[Job, asyncio.Event]] = asyncio.Queue()
        self._database = ThreadPoolExecutor(1, "hub")
        self._tasks: list[asyncio.Task[None]] = []

    async def query(self, function: Callable[..., T], *args: Any) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._database, function, *args)

    async def attach(self, listener: Listener) -> None:
        if not self._tasks:
            self._tasks.append(asyncio.create_task(self._work()))
        await self._enqueue(self._attach, listener).wait()

    def detach(self, listener: Listener) -> None:
        listener.closed = True
        self._enqueue(self._detach, listener)

    async def resume(self, listener: Listener, after: dict[str, int]) -> None:
        for group in after.keys() & listener.groups:
            await self._enqueue(self._replay, listener, group, after[group]).wait()

    def _enqueue(self, job: Callable[..., Awaitable[None]], *args: Any, **options: Any) -> asyncio.Event:
        done = asyncio.Event()
        self._jobs.put_nowait((partial(job, *args, **options), done))
        return done

    async def _work(self) -> None:
        notices = await broadcast.subscribe()
        self._tasks += [asyncio.create_task(self._listen(notices)), asyncio.create_task(self._keep_time())]
        while True:
            job, done = await self._jobs.get()
            try:
                await job()
            except Exception:  # the next ping's heads make up for whatever was not sent
                logger.exception("The hub could not deliver")
            done.set()

    async def _listen(self, notices: AsyncIterator[Json]) -> None:
        handlers: dict[str, Callable[..., Awaitable[None]]] = {
            "log_grew": self._catch_up,
            "joined": self._join,
            "account_changed": self._identify_again,
            "passing": self._pass_on,
            "missed": self._make_up,
        }
        async for notice in notices:
            if handler := handlers.get(notice.pop("type")):
                self._enqueue(handler, **notice)

    async def _keep_time(self) -> None:
        while True:
            await asyncio.sleep(PING_SECONDS)
            await self._enqueue(self._ping_everyone).wait()

    async def _attach(self, listener: Listener) -> None:
        self._people[listener.user_id].add(listener)
        heads = await self.query(_heads_for, listener.user_id)
        heads = {group: head for group, head in heads.items() if listener.may_hear(group)}
        for group, head in heads.items():
            await self._catch_up(group, head)
        for group, head in heads.items():
            self._enter(listener, group, head)
        await listener.tell("ready", {"heads": self._heads(listener)})

    async def _detach(self, listener: Listener) -> None:
        for group in list(listener.groups):
            self._leave(listener, group)
        self._people[listener.user_id].discard(listener)

    def _enter(self, listener: Listener, group: str, head: int) -> None:
        self._rooms.setdefault(group, Room(head)).listeners.add(listener)
        listener.groups.add(group)

    def _leave(self, listener: Listener, group: str) -> None:
        listener.groups.remove(group)
        self._rooms[group].listeners.remove(listener)
        if not self._rooms[group].listeners:
            del self._rooms[group]

    def _heads(self, listener: Listener) -> dict[str, int]:
        return {group: self._rooms[group].head for group in listener.groups}

    async def _join(self, user: str, group: str, after: int) -> None:
        newcomers = [one for one in self._people[user] if group not in one.groups and one.may_hear(group)]
        if not newcomers:
            return
        await self._catch_up(group, after)
        if user in await self.query(_people_in, group):
            for listener in newcomers:
                self._enter(listener, group, after)
                await listener.tell("group.joined", {"after": after}, group)
                await self._replay(listener, group, after)

    async def _identify_again(self, user: str) -> None:
        for listener in self._people[user]:
            if person := await self.query(listener.identify):
                listener.language = person.language or listener.language
            else:
                await listener.close(SIGNED_OUT)

    async def _make_up(self, surely: bool) -> None:
        """Notices were lost, as when Redis restarts, so the database is asked all that they could have said."""
        for user in [user for user, listeners in self._people.items() if listeners]:
            await self._identify_again(user)
            for group, head in (await self.query(_heads_for, user)).items():
                await self._join(user, group, head)
        await self._catch_up_everywhere()
        if surely:
            await self._pass_on(None, {"type": "inbox.updated", "group": None, "data": {}})

    async def _pass_on(self, user: str | None, event: Json) -> None:
        audience: Iterable[Listener]
        if user:
            audience = self._people[user]
        elif event["group"]:
            audience = room.listeners if (room := self._rooms.get(event["group"])) else ()
        else:
            audience = self._everyone()
        frames = encode([event])
        for listener in audience:
            if listener.may_hear(event["group"]):
                await self._send(listener, frames)

    async def _catch_up(self, group: str, seq: int) -> None:
        while (room := self._rooms.get(group)) and room.head < seq:
            languages = {listener.language for listener in room.listeners}
            events, frames = await self.query(self._read, group, room.head, BATCH, languages)
            room.head = events[-1].seq
            if any(event.type == "member.updated" for event in events):
                await self._show_out_leavers(group)
            for listener in room.listeners:
                await self._send(listener, frames[listener.language])

    async def _show_out_leavers(self, group: str) -> None:
        """Runs between reading events and sending them, so that none from after a removal gets out."""
        people = await self.query(_people_in, group)
        for listener in [listener for listener in self._rooms[group].listeners if listener.user_id not in people]:
            self._leave(listener, group)
            await listener.tell("group.left", {}, group)

    async def _replay(self, listener: Listener, group: str, after: int) -> None:
        if group not in listener.groups:
            return
        head = self._rooms[group].head
        if after > head:  # it may have read a newer head over HTTP, or one from before a restored backup
            await self._catch_up(group, (await self.query(log.heads, [group]))[group])
            if group not in listener.groups or after <= (head := self._rooms[group].head):
                return
        if 0 <= head - after <= MAX_REPLAY:
            events, frames = await self.query(self._read, group, after, head - after, [listener.language])
            trimmed = events and events[0].seq > after + 1
            if not trimmed and sum(frame.size for frame in frames[listener.language]) <= MAX_UNREAD_BYTES // 2:
                await self._send(listener, frames[listener.language])
                return
        await listener.tell("reset", {"head": head}, group)

    def _read(
        self, group: str, after: int, limit: int, languages: Collection[str]
    ) -> tuple[list[Event], dict[str, list[Frame]]]:
        events = log.events_after(group, after, limit)
        frames = {}
        for language in languages:
            use_language(language)
            frames[language] = encode(self._render(events))
        return events, frames

    async def _send(self, listener: Listener, frames: list[Frame]) -> None:
        await listener.send(frames)
        if listener.ping_due:
            await listener.ping(self._heads(listener))

    async def _catch_up_everywhere(self) -> None:
        for group, head in (await self.query(log.heads, list(self._rooms))).items():
            await self._catch_up(group, head)

    async def _ping_everyone(self) -> None:
        await self._catch_up_everywhere()  # in case a process died between its commit and its notice
        for listener in self._everyone():
            await listener.ping(self._heads(listener))

    def _everyone(self) -> list[Listener]:
        return [listener for listeners in self._people.values() for listener in listeners]


def _heads_for(user: str) -> dict[str, int]:
    return dict(Member.objects.filter(user_id=user, active=True).values_list("group_id", "group__seq"))


def _people_in(group: str) -> set[str]:
    return set(Member.objects.filter(group_id=group, active=True).values_list("subject", flat=True))
