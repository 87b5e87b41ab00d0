"""What IM connections cost: the delay from an event to the agent, and the memory of idle ones."""

import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.report import print_comparison
from benchmarks.rooms import memory
from tests.harness.feishu import Feishu
from tests.harness.feishu_bridge import FeishuBridge
from tests.harness.server import Server

ROUNDS, WARM_UP = 50, 5
CONNECTIONS = 20
SETTLE_SECONDS = 6  # past one round of the server's sweeps
PAUSE_SECONDS = 0.5  # lets one round's last writes and the chat's pacing end before the next is timed


def appears(marker: Path) -> float:
    deadline = time.perf_counter() + 60
    while not marker.exists():
        assert time.perf_counter() < deadline, "the request did not reach the agent"
        time.sleep(0.0005)
    return time.perf_counter()


def delay(say: Callable[[str], Any], marker: Path) -> float:
    with ThreadPoolExecutor(1) as watcher:
        reached = watcher.submit(appears, marker)
        start = time.perf_counter()
        say(f"@dev [[touch {marker}]] [[say answer to {marker.name}.]]")
        return reached.result() - start


def delays(server: Any, bridge: Any, folder: Path, rounds: int) -> tuple[list[float], list[float]]:
    admin, web, im = server.admin, [], []
    admin.patch("/parameters", messages_per_minute=100_000)
    unlinked, linked = admin.create_group(), admin.create_group()
    admin.seat_bot(linked, admin.add_bot(unlinked, "dev"))
    chat = bridge.linked_chat(admin, linked)
    for number in range(WARM_UP + rounds):
        web.append(delay(partial(admin.ask, unlinked), folder / f"web{number}"))
        admin.finish(admin.get(f"/groups/{unlinked}/runs", limit=1)["results"][0]["id"])
        time.sleep(PAUSE_SECONDS)
        im.append(delay(partial(bridge.twin(admin).say, chat), folder / f"im{number}"))
        chat.wait_for(f"answer to im{number}.", where=lambda card: not card.buttons)
        time.sleep(PAUSE_SECONDS)
    return web[WARM_UP:], im[WARM_UP:]


def settled_memory(server: Any) -> float:
    time.sleep(SETTLE_SECONDS)
    return memory(server.process.pid)


def main(rounds: int = ROUNDS) -> None:
    with tempfile.TemporaryDirectory() as folder, Feishu() as feishu, Feishu("lark") as lark:
        server = Server(Path(folder, "server"), env=feishu.env | lark.env, head_start=False).start()
        try:
            server.set_up()
            before = settled_memory(server)
            bridges = [FeishuBridge(server, fake, fake.brand) for fake in [feishu, lark] * (CONNECTIONS // 2)]
            after = settled_memory(server)
            web, im = delays(server, bridges[0], Path(folder), rounds)
        finally:
            server.stop()
    title = f"A request's way to a warm agent, {rounds} interleaved rounds"
    print_comparison(title, ("From the web", web), ("From Feishu", im))
    print(f"\n{CONNECTIONS} idle connections add {after - before:.1f} MiB to the server's {before:.1f} MiB")


if __name__ == "__main__":
    main()
