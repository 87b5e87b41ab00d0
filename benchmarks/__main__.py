import os
import platform

from benchmarks import bridges, cli_start, first_text, machine_memory, schedules, search, snapshots, wechat_idle

print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
for benchmark in (first_text, cli_start, machine_memory, schedules, search, snapshots, bridges, wechat_idle):
    benchmark.main()
