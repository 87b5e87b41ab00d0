"""A send while 50 runs stream, beside one when the server is idle."""

import asyncio
import tempfile
from pathlib import Path
from statistics import quantiles
from typing import Any

from benchmarks.report import print_comparison
from benchmarks.rooms import Group, gonggong, session, settle, timed_send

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
    url, headers = f"{room.server.url}/api/v1/events", {"Authorization": f"Bearer {token}"}
    async with room.http.ws_connect(url, headers=headers) as socket:
        async for frame in socket:
            for event in frame.json():
                if event["type"] == "ping":
                    await socket.send_json({"type": "pong", "n": event["data"]["n"]})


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
    print(f"Ratio of p95: {quantiles(busy, n=20)[-1] / quantiles(idle, n=20)[-1]:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(Path(scratch)))
