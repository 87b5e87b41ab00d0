"""The time from a mention to its first text in a client, beside the same agent driven directly."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.report import print_comparison
from tests.harness.server import MOCK_AGENT, Server

ROUNDS, WARM_UP = 100, 10
FILES = 1000
SCRIPT = "[[sleep 0.05]] [[say hello]]"
PAUSE_SECONDS = 0.1  # lets one round's last writes end before the next is timed


def sample_repository(folder: Path) -> Path:
    folder.mkdir()
    for number in range(FILES):
        (folder / f"file{number}.txt").write_text(f"sample {number}\n")
    git = ["git", "-C", str(folder), "-c", "user.name=Sample", "-c", "user.email=sample@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Sample files"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    return folder


class Direct:
    """Bare JSON-RPC on the agent's pipes, so that the baseline holds nothing but the agent."""

    def __init__(self, repository: Path) -> None:
        self.agent = subprocess.Popen(
            [sys.executable, MOCK_AGENT], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={}, text=True
        )
        self.calls = 0
        self.call("initialize", protocolVersion=1)
        self.session = self.call("session/new", cwd=str(repository), mcpServers=[])["sessionId"]

    def call(self, method: str, **params: Any) -> Any:
        assert self.agent.stdin
        assert self.agent.stdout
        self.calls += 1
        request = {"jsonrpc": "2.0", "id": self.calls, "method": method, "params": params}
        print(json.dumps(request), file=self.agent.stdin, flush=True)
        for line in self.agent.stdout:
            if "agent_message_chunk" in line:
                self.text_at = time.perf_counter()
            elif (message := json.loads(line)).get("id") == self.calls:
                return message["result"]
        raise RuntimeError("the agent has exited")

    def first_text(self) -> float:
        start = time.perf_counter()
        self.call("session/prompt", sessionId=self.session, prompt=[{"type": "text", "text": SCRIPT}])
        return self.text_at - start


def through_gonggong(client: Any, socket: Any, group: str) -> float:
    start = time.perf_counter()
    run = client.ask(group, f"@dev {SCRIPT}")
    socket.until("run.text", run=run)
    elapsed = time.perf_counter() - start
    socket.until("run.updated", id=run, state="completed")
    return elapsed


def measure(folder: Path) -> tuple[list[float], list[float]]:
    repository = sample_repository(folder / "repository")
    direct, baseline, product = Direct(repository), [], []
    server = Server(folder / "server", head_start=False).start()
    try:
        admin = server.set_up()
        admin.patch("/parameters", messages_per_minute=100_000)
        group = admin.create_group()
        admin.add_bot(group, "dev", workspace={"kind": "directory", "path": str(repository)})
        with direct.agent, admin.socket() as socket:
            for _ in range(WARM_UP + ROUNDS):
                baseline.append(direct.first_text())
                product.append(through_gonggong(admin, socket, group))
                time.sleep(PAUSE_SECONDS)
    finally:
        server.stop()
    return baseline[WARM_UP:], product[WARM_UP:]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        baseline, product = measure(Path(folder))
    title = f"Mention to first text: a warm agent that takes 50 ms, {FILES} files, {ROUNDS} interleaved rounds"
    print_comparison(title, ("The agent, directly", baseline), ("Through gonggong", product))


if __name__ == "__main__":
    main()
