"""What the two snapshots of a run cost in a large, clean repository, beside one `git status`."""

import asyncio
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.report import print_comparison
from gonggong.protocol.changes import DiffSummary
from gonggong.protocol.reports import DiffReport
from gonggong.runner.changes import Tracker

FILES, FOLDERS = 10_000, 500
ROUNDS, WARM_UP = 50, 3


def git(folder: Path, *arguments: str) -> None:
    identity = ["-c", "user.name=Sample", "-c", "user.email=sample@example.com", "-c", "gc.auto=0"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def fill(folder: Path) -> None:
    for number in range(FILES):
        file = folder / f"package{number % FOLDERS}" / f"module{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"SAMPLE = {number}\n" * 20)
    time.sleep(1.1)  # git reads again every file that is as young as its index
    git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--message=Sample")


async def measure(folder: Path, data: Path) -> tuple[list[float], list[float]]:
    reports: list[DiffReport] = []
    tracker, baseline, product = Tracker(data, reports.append), [], []
    for number in range(WARM_UP + ROUNDS):
        start = time.perf_counter()
        git(folder, "status")
        between = time.perf_counter()
        await tracker.begin(run := f"run{number}", folder)
        await tracker.ready(run)
        await tracker.finish(run)
        product.append(time.perf_counter() - between)
        baseline.append(between - start)
        assert reports.pop().summary == DiffSummary(state="stored")
    return baseline[WARM_UP:], product[WARM_UP:]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        fill(folder := Path(scratch).resolve() / "repository")
        baseline, product = asyncio.run(measure(folder, Path(scratch) / "data"))
    title = f"Snapshots of a clean repository of {FILES:,} files: {ROUNDS} interleaved rounds"
    print_comparison(title, ("git status", baseline), ("Both snapshots of a run", product))


if __name__ == "__main__":
    main()
