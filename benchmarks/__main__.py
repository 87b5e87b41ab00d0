"""Runs the benchmarks that are named, or all of them."""

import os
import platform
import subprocess
import sys

ALL = [
    *["first_text", "early_start", "peer", "fan_out", "busy", "growth", "search", "snapshots", "cli_start"],
    *["machine_memory", "schedules", "bridges", "wechat_idle", "scale_out", "scrolling"],
]

if unknown := set(sys.argv[1:]) - set(ALL):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. Choose from: {' '.join(ALL)}")
print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}", flush=True)
for name in sys.argv[1:] or ALL:
    runner = ["scripts/with-agents"] if name == "early_start" else [sys.executable, "-m"]
    subprocess.run([*runner, f"benchmarks.{name}"], check=True)
