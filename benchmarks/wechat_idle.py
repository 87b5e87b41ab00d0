"""What idle WeChat bindings cost a server in memory and threads."""

import tempfile
import time

import psutil

from tests.harness.server import Server
from tests.harness.wechat import WeChat

BINDINGS = 50
POLL_SECONDS, IDLE_SECONDS = 5, 15  # the fake ends its polls sooner than WeChat, so that each binding renews some


def footprint(server: Server) -> tuple[float, int]:
    time.sleep(IDLE_SECONDS)
    process = psutil.Process(server.process.pid)
    return process.memory_info().rss / 2**20, process.num_threads()


def main() -> None:
    with WeChat() as wechat, tempfile.TemporaryDirectory() as scratch, Server(scratch, env=wechat.env) as server:
        wechat.limits.poll_seconds = POLL_SECONDS
        admin, figures = server.set_up(), [(0, *footprint(server))]
        for total in (1, BINDINGS):
            for _ in range(total - figures[-1][0]):
                phone = wechat.phone()
                admin.post("/connections", platform="wechat", **phone.bind())
                phone.wait_polling()
            figures.append((total, *footprint(server)))
        assert [each["state"] for each in admin.all("/connections")] == ["online"] * BINDINGS
    print(f"\nIdle WeChat bindings\n{'bindings':>8}{'MiB':>8}{'threads':>9}")
    for total, memory, threads in figures:
        print(f"{total:8}{memory:8.1f}{threads:9}")
    print(f"{BINDINGS} add {figures[-1][1] - figures[0][1]:.1f} MiB and {figures[-1][2] - figures[0][2]} threads")


if __name__ == "__main__":
    main()
