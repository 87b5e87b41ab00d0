import sys
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gonggong.protocol.base import AgentInfo, Problem
from gonggong.protocol.calls import SetUpAgent
from gonggong.protocol.reports import Inventory
from gonggong.runner.agents import environment
from gonggong.runner.agents.launch import Launch

SHELL = {
    "label": "Shell (no AI: runs your message as a command)",
    "command": [sys.executable, "-I", "-m", "gonggong.runner.shell_agent"],
}


class Agents:
    def __init__(self, data: Path, changed: Callable[[], None]) -> None:
        self._file = data / "machine.toml"

    def _entries(self) -> dict[str, Any]:
        text = self._file.read_text("utf-8-sig") if self._file.exists() else ""
        return {**tomllib.loads(text).get("agents", {}), "shell": SHELL}

    def inventory(self) -> Inventory:
        agents = [
            AgentInfo(
                name=name,
                label=entry.get("label", name),
                source="builtin" if name == "shell" else "custom",
                state="installed",
            )
            for name, entry in self._entries().items()
        ]
        return Inventory(agents=agents, providers=[])

    def install(self, name: str) -> None:
        raise Problem("agent_unknown", agent=name)

    def set_up(self, call: SetUpAgent) -> None:
        raise Problem("agent_unknown", agent=call.agent)

    async def launch(self, name: str, model: str) -> Launch:
        if (entry := self._entries().get(name)) is None:
            raise Problem("agent_unknown", agent=name)
        env = environment.for_agent() | entry.get("env", {})
        model = "" if name == "shell" else model
        return Launch(entry.get("label", name), entry["command"], env, entry.get("mode", ""), model)

    async def close(self) -> None:
        pass
