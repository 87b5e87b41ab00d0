"""A send while 50 runs stream, beside one when the server is idle."""

import asyncio
import tempfile
from pathlib import Path
from typing import Any

from benchmarks.report import p95, print_comparison
from benchmarks.rooms import Group, events, gonggong, session, settle, timed_send

RUNS, ROUNDS, SENDS = 50, 3, 100
SCRIPT = "[[slow 100000 0.05]]"  # 20 pieces a second
PAUSE_SECONDS = 0.05


async def sends(room: Group) -> list[float]:
    times = []
    for _ in range(SENDS):
        times.append(await timed_send(room))
        await asyncio.sleep(PAUSE_SECONDS)
    return times


async def watch(room: Group, token: str) -> None:
    async for _ in events(room.http, f"{room.server.url}/api/v1/events", token, asyncio.Event()):
        pass


def start_runs(admin: Any, groups: list[str]) -> list[str]:
    runs = [admin.ask(group, f"@dev{number} {SCRIPT}") for number, group in enumerate(groups)]
    for run in runs:
        while not (found := admin.run(run))["reply"]:
            assert found["state"] in ("queued", "running"), found
    return runs


def stop_runs(admin: Any, runs: list[str]) -> None:
    for run in runs:
        admin.post(f"/runs/{run}/stop")
    for run in runs:
        admin.reach(run, "stopped")


async def measure(folder: Path) -> None:
    async with session() as http, gonggong(folder) as server:
        admin, room = server.admin, Group(http, server, 1)
        groups = [admin.create_group() for _ in range(RUNS)]
        for number, group in enumerate(groups):
            admin.add_bot(group, f"dev{number}")
        watching = asyncio.create_task(watch(room, admin.token))
        await sends(room)
        idle: list[float] = []
        busy: list[float] = []
        for _ in range(ROUNDS):
            await settle(server.process.pid)
            idle += await sends(room)
            runs = await asyncio.to_thread(start_runs, admin, groups)
            busy += await sends(room)
            await asyncio.to_thread(stop_runs, admin, runs)
        assert not watching.done()
        watching.cancel()
    title = f"A send: {ROUNDS} interleaved rounds of {SENDS}"
    print_comparison(title, ("When idle", idle), (f"While {RUNS} runs stream", busy))
    print(f"Ratio of p95: {p95(busy) / p95(idle):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(Path(scratch)))
