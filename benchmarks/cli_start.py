"""What `gonggong bot` adds to the start of a bare interpreter, which an agent pays on every call."""

import asyncio
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.report import print_comparison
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
    title = f"A bot's command, from start to exit: {ROUNDS} interleaved rounds"
    print_comparison(title, ("A bare interpreter", baseline), ("gonggong bot bots", product))
    print(f"Added, by medians: {(statistics.median(product) - statistics.median(baseline)) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
