"""Sends, delivery and memory, beside Synapse."""

import asyncio
import tempfile
from pathlib import Path

from benchmarks.report import print_comparison
from benchmarks.rooms import Audience, Group, Room, gonggong, memory, session, settle, timed_send
from benchmarks.synapse import VERSION, MatrixRoom, synapse

BURSTS, BURST = 10, 100
CLIENTS, DELIVERIES, WARM_UP = 100, 40, 5
IDLE_SECONDS = 10
PEER = f"Synapse {VERSION}"


async def sends(rooms: list[Room], pids: list[int]) -> None:
    times: list[list[float]] = [[], []]
    for burst in range(1 + BURSTS):
        for room, pid, kept in zip(rooms, pids, times, strict=True):
            taken = [await timed_send(room) for _ in range(BURST)]
            kept += taken if burst else []
            await settle(pid)
    print_comparison(
        f"Sends of one client: {BURSTS} interleaved bursts of {BURST}", (PEER, times[0]), ("gonggong", times[1])
    )
    theirs, ours = (len(each) / sum(each) for each in times)
    print(f"Sends a second: {theirs:.0f} and {ours:.0f}, {ours / theirs:.2f} times")


async def deliveries(rooms: list[Room], pids: list[int]) -> None:
    times: list[list[float]] = [[], []]
    async with Audience(rooms[0], CLIENTS) as theirs, Audience(rooms[1], CLIENTS) as ours:
        for number in range(WARM_UP + DELIVERIES):
            for audience, pid, kept in zip((theirs, ours), pids, times, strict=True):
                delays = await audience.delays()
                kept += delays if number >= WARM_UP else []
                await settle(pid)
        title = f"Send to delivery at each of {CLIENTS} clients: {DELIVERIES} interleaved rounds"
        print_comparison(title, (PEER, times[0]), ("gonggong", times[1]))
        print_memory("after that", pids)


def print_memory(when: str, pids: list[int]) -> None:
    theirs, ours = map(memory, pids)
    print(f"\nMemory {when}: {PEER} {theirs:.0f} MiB, gonggong {ours:.0f} MiB. Ratio: {ours / theirs:.2f}")


async def measure(folder: Path) -> None:
    async with session() as http, synapse(http, folder / "synapse") as peer, gonggong(folder / "ours") as server:
        server.restart()  # as Synapse has, so that neither holds what its migrations loaded
        pids = [peer.pid, server.process.pid]
        await asyncio.sleep(IDLE_SECONDS)
        print_memory("when idle", pids)
        await sends([await MatrixRoom.create(peer, 1), Group(http, server, 1)], pids)
        await deliveries([await MatrixRoom.create(peer, CLIENTS), Group(http, server, CLIENTS)], pids)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(Path(scratch)))
