"""What a bound machine's process holds while it is idle. Agents are processes of their own, and are not counted."""

import tempfile
from pathlib import Path

import psutil

from tests.harness.laptop import Laptop
from tests.harness.server import Server

RUNS, LIMIT_MIB = 20, 60


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder), head_start=False) as server:
        owner = server.set_up()
        with Laptop(Path(folder), owner) as laptop:
            process = psutil.Process(laptop.process.pid)
            connected = process.memory_info().rss
            group = owner.create_group()
            owner.add_bot(group, "dev", machine=laptop.id)
            for number in range(RUNS):
                owner.finish(owner.ask(group, f"@dev [[run echo {number} > sample.txt]][[big 20000]]"), "once")
            worked = process.memory_info().rss
    print(f"\nAn idle machine process, resident, in MiB (the limit is {LIMIT_MIB})")
    print(f"{'Just connected':26}{connected / 2**20:8.1f}\n{f'After {RUNS} runs':26}{worked / 2**20:8.1f}")


if __name__ == "__main__":
    main()
