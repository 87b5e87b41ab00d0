"""What `gonggong bot` adds to the start of a bare interpreter, which an agent pays on every call."""

import asyncio
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from gonggong.protocol.tools import ToolAnswer
from gonggong.runner.tools.desk import Desk

ROUNDS, WARM_UP = 30, 3


async def answer_at_once(tool: str, arguments: object) -> ToolAnswer:
    return ToolAnswer(text="sample")


def elapsed(command: list[str], env: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, env=env, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


async def measure(folder: Path) -> tuple[list[float], list[float]]:
    """The call is whole, from the script on the agent's PATH to the runner's socket, but asks no server."""
    desk, baseline, product = Desk(folder), [], []
    await desk.open()
    env = desk.admit(answer_at_once).added_to({})
    for _ in range(WARM_UP + ROUNDS):
        baseline.append(await asyncio.to_thread(elapsed, [sys.executable, "-I", "-c", "pass"], env))
        product.append(await asyncio.to_thread(elapsed, ["gonggong", "bot", "bots"], env))
    await desk.close()
    return baseline[WARM_UP:], product[WARM_UP:]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        baseline, product = asyncio.run(measure(Path(folder)))
    print(f"A bot's command, from start to exit: {ROUNDS} interleaved rounds")
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
    print(f"{'in ms':22}{'median':>8}{'p95':>8}{'min':>8}{'max':>8}")
    for name, times in (("A bare interpreter", baseline), ("gonggong bot bots", product)):
        figures = (statistics.median(times), statistics.quantiles(times, n=20)[-1], min(times), max(times))
        print(f"{name:22}" + "".join(f"{figure * 1000:8.1f}" for figure in figures))
    print(f"\nAdded, by medians: {(statistics.median(product) - statistics.median(baseline)) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
