"""A search over 100,000 messages, beside the same over 1,000."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.report import print_comparison
from tests.harness.server import Server

SIZES = (1000, 100_000)
GROUPS, ROUNDS = 10, 30
QUERIES = ["我们", "猫", "数据库", "timeout", "imeou", "部署 error", "登录接口超时", "无此词"]


def filled_server(stack: ExitStack, folder: Path, size: int) -> Any:
    server = Server(folder, head_start=False).start()
    stack.callback(server.stop)
    admin = server.set_up()
    groups = [admin.create_group() for _ in range(GROUPS)]
    server.stop()
    environment = os.environ | {"GONGGONG_DATA": str(server.data), "DJANGO_SETTINGS_MODULE": "gonggong.site.settings"}
    subprocess.run(
        [sys.executable, "-m", "benchmarks.sample_messages", *groups, str(size)], env=environment, check=True
    )
    server.start()
    return admin


def timed(client: Any, query: str) -> float:
    start = time.perf_counter()
    client.get("/search", q=query, limit=20)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        clients = [filled_server(stack, Path(folder, str(size)), size) for size in SIZES]
        rounds = {query: [[timed(client, query) for client in clients] for _ in range(ROUNDS)] for query in QUERIES}
    small, large = ([pair[side] for pairs in rounds.values() for pair in pairs] for side in (0, 1))
    title = f"Search: {len(QUERIES)} queries, 20 hits, {GROUPS} groups, {ROUNDS} interleaved rounds"
    print_comparison(title, (f"{SIZES[0]:,} messages", small), (f"{SIZES[1]:,} messages", large))
    ratios = {query: median(b for _, b in pairs) / median(a for a, _ in pairs) for query, pairs in rounds.items()}
    worst = max(ratios, key=lambda query: ratios[query])
    print(f"Worst query: {ratios[worst]:.2f} ({worst})")


if __name__ == "__main__":
    main()
