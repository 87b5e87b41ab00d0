"""One sender and some listeners in a room, as every chat server under test offers them."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Protocol

import aiohttp
import psutil

from tests.harness.server import Server

TEXT = "x" * 100
MEBIBYTE = 1024 * 1024


class Room(Protocol):
    async def send(self) -> None:
        """Returns once the server has stored a message."""

    def listen(self, listener: int, ready: asyncio.Event) -> AsyncIterator[None]:
        """Yields as each message has been parsed."""


class Audience:
    """Notes when each listener gets each message."""

    def __init__(self, room: Room, size: int) -> None:
        self.room, self.size = room, size
        self._arrivals: asyncio.Queue[float] = asyncio.Queue()
        self._tasks: list[asyncio.Task[None]] = []

    async def __aenter__(self) -> "Audience":
        for listener in range(self.size):
            self._tasks.append(asyncio.create_task(self._hear(listener, ready := asyncio.Event())))
            await asyncio.wait_for(ready.wait(), 60)
        return self

    async def __aexit__(self, *error: object) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)

    async def _hear(self, listener: int, ready: asyncio.Event) -> None:
        async for _ in self.room.listen(listener, ready):
            self._arrivals.put_nowait(time.perf_counter())

    async def everyone(self) -> list[float]:
        """The times of as many arrivals as there are listeners."""
        async with asyncio.timeout(60):
            return [await self._arrivals.get() for _ in range(self.size)]

    async def delays(self) -> list[float]:
        start = time.perf_counter()
        await self.room.send()
        return [arrival - start for arrival in await self.everyone()]


async def timed_send(room: Room) -> float:
    start = time.perf_counter()
    await room.send()
    return time.perf_counter() - start


async def events(http: aiohttp.ClientSession, url: str, token: str, ready: asyncio.Event) -> AsyncIterator[None]:
    """Yields for each new message on a socket that speaks as ours does."""
    async with http.ws_connect(url, headers={"Authorization": f"Bearer {token}"}) as socket:
        async for frame in socket:
            for event in json.loads(frame.data):
                if event["type"] == "message.created":
                    yield
                elif event["type"] == "ready":
                    ready.set()
                elif event["type"] == "ping":
                    await socket.send_json({"type": "pong", "n": event["data"]["n"]})


class Group:
    """A room of gonggong's. With more listeners than people, each person has several sockets."""

    def __init__(self, http: aiohttp.ClientSession, server: Any, people: int) -> None:
        self.http, self.server = http, server
        self.members = [server.person() for _ in range(people)]
        self.id = server.admin.create_group(*self.members)

    async def send(self) -> None:
        url, body = f"{self.server.url}/api/v1/groups/{self.id}/messages", {"client_id": secrets.token_hex(8)}
        headers = {"Authorization": f"Bearer {self.server.admin.token}"}
        async with self.http.post(url, json=body | {"text": TEXT}, headers=headers) as answer:
            await answer.json()

    def listen(self, listener: int, ready: asyncio.Event) -> AsyncIterator[None]:
        token = self.members[listener % len(self.members)].token
        return events(self.http, f"{self.server.url}/api/v1/events", token, ready)


def session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0), raise_for_status=True)


@asynccontextmanager
async def gonggong(folder: Path, **env: str) -> AsyncIterator[Any]:
    """With its default settings, but for the rate limit."""
    server = Server(folder, env=env, head_start=False).start()
    try:
        server.set_up().patch("/parameters", messages_per_minute=100_000)
        yield server
    finally:
        server.stop()


def memory(pid: int) -> float:
    return psutil.Process(pid).memory_info().rss / MEBIBYTE


async def settle(pid: int) -> None:
    """Until the server has all but stopped working, and for two seconds at most."""
    server = psutil.Process(pid)
    for _ in range(20):
        before = sum(server.cpu_times()[:2])
        await asyncio.sleep(0.1)
        if sum(server.cpu_times()[:2]) - before < 0.015:
            return
