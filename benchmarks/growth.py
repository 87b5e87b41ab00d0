"""Everyday work at 1,000,000 messages, beside the same at 100,000."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from benchmarks.report import print_comparison
from benchmarks.search import GROUPS, filled_server

SIZES = (100_000, 1_000_000)
ROUNDS, WARM_UP = 50, 5


def everyday_work(admin: Any, socket: Any) -> dict[str, Callable[[], float]]:
    admin.patch("/parameters", messages_per_minute=100_000)
    admin.add_bot(group := admin.all("/groups")[0]["id"], "dev")

    def timed(work: Callable[[], object]) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    def start_a_run() -> float:
        elapsed = timed(lambda: socket.until("run.text", run=admin.ask(group, "@dev [[say hello]]")))
        socket.until("run.updated", state="completed")
        return elapsed

    return {
        "Start a run, to its first text": start_a_run,
        "Open a group": lambda: timed(lambda: admin.get(f"/groups/{group}/messages")),
        "List groups": lambda: timed(lambda: admin.get("/groups")),
        "Send": lambda: timed(lambda: admin.send(group, "a sample message")),
    }


def main() -> None:
    times: defaultdict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        admins = [filled_server(stack, Path(folder, str(size)), size) for size in SIZES]
        time.sleep(60)  # the rate limit counts a sender's last minute, which must not hold the sample
        servers = [everyday_work(admin, stack.enter_context(admin.socket())) for admin in admins]
        for _ in range(WARM_UP + ROUNDS):
            for name in servers[0]:
                for work, kept in zip(servers, times[name], strict=True):
                    kept.append(work[name]())
                    time.sleep(0.03)  # lets its last writes end
    for name, (small, large) in times.items():
        title = f"{name}: {GROUPS} groups, {ROUNDS} interleaved rounds"
        print_comparison(
            title, (f"{SIZES[0]:,} messages", small[WARM_UP:]), (f"{SIZES[1]:,} messages", large[WARM_UP:])
        )


if __name__ == "__main__":
    main()
