"""A stopped real agent's first text when it was started early, beside its cold start."""

import tempfile
import time
from contextlib import ExitStack
from typing import Any

from benchmarks.report import print_comparison
from tests.harness.real_agents import SET_UPS, Chat, KeyedModelServer, server_with_agents, set_up_agent
from tests.harness.waiting import eventually

ROUNDS = 5
WRITING_SECONDS = 3


def first_text(chat: Any, *, early: bool) -> float:
    admin = chat.admin
    eventually(lambda: not chat.processes())
    admin.patch("/parameters", agent_idle_seconds=600)
    if early:
        assert admin.post(f"/groups/{chat.group}/bots/{chat.bot}/early-start")["asked"]
    time.sleep(WRITING_SECONDS)
    admin.patch("/parameters", agent_idle_seconds=1)  # so that it stops before the next round
    with admin.socket() as socket:
        start = time.perf_counter()
        run = chat.ask("[[say hello]]")
        socket.until("run.text", run=run)
        elapsed = time.perf_counter() - start
    admin.reach(run, "completed")
    return elapsed


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        KeyedModelServer() as model,
        ExitStack() as stack,
    ):
        server = server_with_agents(folder, head_start=False).start()
        stack.callback(server.stop)
        server.set_up()
        for agent in SET_UPS:
            set_up_agent(server.admin, agent, model)
            first_text(chat := Chat(server, agent), early=False)  # its very first start also unpacks and sets up
            rounds = [(first_text(chat, early=False), first_text(chat, early=True)) for _ in range(ROUNDS)]
            cold, early = map(list, zip(*rounds, strict=True))
            title = f"Mention to first text, {agent} stopped: {ROUNDS} interleaved rounds"
            print_comparison(title, ("Cold", cold), (f"Started {WRITING_SECONDS} s early", early))


if __name__ == "__main__":
    main()
