"""What idle schedules cost the server, and how late one fires."""

import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import psutil

from tests.harness.server import Server
from tests.harness.waiting import eventually

SCHEDULES, FIRINGS = 10_000, 10
IDLE_SECONDS = 30
# Past a group's limit, which the clock does not see: it reads one index.
COPY = """
    WITH RECURSIVE copies(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copies WHERE n < %s)
    INSERT INTO schedules_schedule (
        id, number, created_at, group_id, seat_id, owner_id, task, mode_limit, cron, time_zone, due, awaiting, failures
    )
    SELECT 'copy' || n, n, created_at, group_id, seat_id, owner_id, task, mode_limit, cron, time_zone, due, 0, 0
    FROM schedules_schedule, copies
"""


def seated(server: Any) -> tuple[str, str]:
    group = server.admin.create_group()
    return group, server.admin.add_bot(group, "dev")


def cpu_seconds(server: Any) -> float:
    return sum(psutil.Process(server.process.pid).cpu_times()[:2])


def lateness(server: Any) -> list[float]:
    (group, bot), start = seated(server), datetime.now(UTC) + timedelta(seconds=2)
    times = [start + timedelta(seconds=1.1 * number) for number in range(FIRINGS)]
    for at in times:
        server.admin.post(f"/groups/{group}/schedules", bot=bot, task="sample", at=at.isoformat())
    runs = eventually(lambda: len(found := server.admin.all(f"/groups/{group}/runs")) == FIRINGS and found[::-1])
    return [
        (datetime.fromisoformat(run["created_at"]) - at).total_seconds() for run, at in zip(runs, times, strict=True)
    ]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        bare, full = servers = [Server(Path(folder, name), head_start=False).start() for name in ("bare", "full")]
        try:
            for server in servers:
                server.set_up()
                group, bot = seated(server)
            full.admin.post(f"/groups/{group}/schedules", bot=bot, task="sample", cron="0 0 29 2 *")
            full.sql(COPY, SCHEDULES)
            time.sleep(6)
            before = [cpu_seconds(server) for server in servers]
            time.sleep(IDLE_SECONDS)
            none, many = (cpu_seconds(server) - then for server, then in zip(servers, before, strict=True))
            late = lateness(full)
        finally:
            bare.stop()
            full.stop()
    print(f"\nProcessor time in {IDLE_SECONDS} idle seconds, side by side")
    print(f"No schedule {none:.2f} s, {SCHEDULES:,} schedules {many:.2f} s. Ratio: {many / none:.2f}")
    print(f"{FIRINGS} firings beside those were late by {statistics.median(late):.2f} s, and at most {max(late):.2f} s")


if __name__ == "__main__":
    main()
