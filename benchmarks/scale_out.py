"""Sends and runs a second with one, two and four web processes, on PostgreSQL and Redis."""

import asyncio
import secrets
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from statistics import median
from typing import Any

import aiohttp
import psutil

from benchmarks.rooms import TEXT, session
from tests.services.cluster import Cluster

WEB_PROCESSES = (1, 2, 4)
PEOPLE, ROUNDS, SECONDS = 8, 3, 4


class Person:
    """Has a group with a bot, and a socket on one web process."""

    def __init__(self, http: aiohttp.ClientSession, token: str, group: str) -> None:
        self.http, self.group = http, group
        self.headers = {"Authorization": f"Bearer {token}"}

    async def connect(self, url: str, stack: AsyncExitStack) -> None:
        self.url = f"{url}/api/v1"
        self.socket = await stack.enter_async_context(self.http.ws_connect(f"{self.url}/events", headers=self.headers))
        await self._until("ready")

    async def send(self) -> None:
        await self._until("message.created", id=(await self._post(TEXT))["id"])

    async def run(self) -> None:
        await self._until("run.updated", id=(await self._post("@dev [[say hello]]"))["runs"][0], state="completed")

    async def _post(self, text: str) -> Any:
        url, body = f"{self.url}/groups/{self.group}/messages", {"client_id": secrets.token_hex(8), "text": text}
        async with self.http.post(url, json=body, headers=self.headers) as answer:
            return await answer.json()

    async def _until(self, kind: str, **data: str) -> None:
        while True:
            for event in await self.socket.receive_json(timeout=60):
                if event["type"] == kind and data.items() <= event["data"].items():
                    return


def processor_seconds(cluster: Any) -> Counter[str]:
    """With their children, which are agents and git, and PostgreSQL's connections."""
    kinds = {
        "web": cluster.webs,
        "workers": cluster.workers,
        "PostgreSQL": [cluster.postgres],
        "Redis": [cluster.redis],
    }
    used: Any = Counter()
    for kind, members in kinds.items():
        for parent in (psutil.Process(member.process.pid) for member in members):
            for process in (parent, *parent.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    used[kind] += sum(process.cpu_times()[:4])
    return Counter(used)


async def one_round(cluster: Any, people: list[Person], work: Callable[[Person], Awaitable[None]]) -> dict[str, float]:
    async def keep_at_it(person: Person) -> int:
        count = 0
        while time.perf_counter() < start + SECONDS:
            await work(person)
            count += 1
        return count

    before, start = processor_seconds(cluster), time.perf_counter()
    done = sum(await asyncio.gather(*map(keep_at_it, people)))
    rate, after = done / (time.perf_counter() - start), processor_seconds(cluster)
    return {"a second": rate} | {kind: 1000 * (after[kind] - before[kind]) / done for kind in after}


async def measure(cluster: Any) -> None:
    rounds = defaultdict(list)
    async with session() as http:
        people = []
        for number in range(PEOPLE):
            client = cluster.person()[0]
            machine = cluster.workers[number % len(cluster.workers)].machine
            client.add_bot(group := client.create_group(), "dev", machine=machine)
            people.append(Person(http, client.token, group))
        for webs in [max(WEB_PROCESSES), *WEB_PROCESSES * ROUNDS]:
            async with AsyncExitStack() as sockets:
                for number, person in enumerate(people):
                    await person.connect(cluster.webs[number % webs].url, sockets)
                for name, work in (("Sends", Person.send), ("Runs", Person.run)):
                    rounds[name, webs].append(await one_round(cluster, people, work))
    print(f"\nScaled out: {PEOPLE} people at once, 2 workers, {ROUNDS} interleaved rounds of {SECONDS} s")
    print(f"{'':6}{'webs':>5}{'a second':>10}{'min':>7}{'max':>7}   processor ms for each")
    for (name, webs), kept in sorted(rounds.items()):
        figures = {column: [each[column] for each in kept[-ROUNDS:]] for column in kept[0]}  # the first warms up
        rates = figures.pop("a second")
        costs = ", ".join(f"{kind} {median(times):.1f}" for kind, times in figures.items())
        print(f"{name:6}{webs:5}{median(rates):10.1f}{min(rates):7.1f}{max(rates):7.1f}   {costs}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder)) as installation:
        installation.start(webs=max(WEB_PROCESSES), durable=True)
        asyncio.run(measure(installation))
