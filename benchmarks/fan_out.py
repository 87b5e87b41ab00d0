"""Deliveries a second to 1,000 sockets, beside a bare `websockets` server."""

import asyncio
import json
import resource
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import aiohttp

from benchmarks.report import print_comparison
from benchmarks.rooms import Audience, Group, events, gonggong, session

SOCKETS, PEOPLE = 1000, 20
ROUNDS, MESSAGES = 10, 20


@dataclass
class BareRoom:
    http: aiohttp.ClientSession
    url: str
    sender: aiohttp.ClientWebSocketResponse
    frame: str

    async def send(self) -> None:
        await self.sender.send_str(self.frame)

    def listen(self, listener: int, ready: asyncio.Event) -> AsyncIterator[None]:
        return events(self.http, self.url, "none", ready)


async def seconds_a_message(audience: Audience) -> float:
    """One at a time, so that neither server can put several in a frame."""
    start = time.perf_counter()
    for _ in range(MESSAGES):
        await audience.delays()
    return (time.perf_counter() - start) / MESSAGES


async def measure(folder: Path, url: str, web_server: str) -> None:
    async with session() as http, gonggong(folder, GONGGONG_WEB_SERVER=web_server) as server:
        group = Group(http, server, PEOPLE)
        with server.admin.socket() as socket:
            await group.send()
            frame = json.dumps([socket.until("message.created")], separators=(",", ":"))
        async with (
            http.ws_connect(url) as sender,
            Audience(BareRoom(http, url, sender, frame), SOCKETS) as bare,
            Audience(group, SOCKETS) as ours,
        ):
            pongs = asyncio.create_task(_keep_alive(sender))
            rounds = [(await seconds_a_message(bare), await seconds_a_message(ours)) for _ in range(1 + ROUNDS)][1:]
            pongs.cancel()
    baseline, product = map(list, zip(*rounds, strict=True))
    title = f"A message of {len(frame)} bytes to {SOCKETS:,} sockets: {ROUNDS} interleaved rounds of {MESSAGES}"
    print_comparison(title, ("A bare server", baseline), (f"gonggong on {web_server}", product))
    theirs, own = SOCKETS / median(baseline), SOCKETS / median(product)
    print(f"Deliveries a second: {theirs:,.0f} and {own:,.0f}, {own / theirs:.2f} times")


async def _keep_alive(socket: aiohttp.ClientWebSocketResponse) -> None:
    async for _ in socket:  # aiohttp answers pings only while it reads
        pass


async def main() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 4 * SOCKETS), most))
    command = [sys.executable, "-m", "benchmarks.bare_sockets"]
    bare = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE)
    try:
        assert bare.stdout
        url = f"http://127.0.0.1:{int(await bare.stdout.readline())}"
        for web_server in ("daphne", "uvicorn"):
            with tempfile.TemporaryDirectory() as folder:
                await measure(Path(folder), url, web_server)
    finally:
        bare.terminate()
        await bare.wait()


if __name__ == "__main__":
    asyncio.run(main())
