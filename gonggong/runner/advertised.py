"""What an agent says that it can do."""

import asyncio
import re
from contextlib import suppress
from typing import Any

from gonggong.protocol.base import MAX_TITLE, AgentCommand
from gonggong.protocol.reports import Abilities
from gonggong.runner.clipping import clip_line
from gonggong.runner.habits import HABITS, Habits
from gonggong.runner.wire import Json, dig, objects_at, text_at

MAX_COMMANDS = 200
_COMMAND_NAME = re.compile(r"[^\s/]\S{0,63}")
_COMPACTING = ("compact", "compress")
_LIST_SECONDS = 1.0


class Advertised:
    def __init__(self, commands: list[AgentCommand]) -> None:
        """`commands` are those of the agent's last process, and stand until this one has listed its own."""
        self.commands = commands
        self.steering = False
        self.images = False
        self.habits = Habits()
        self._listed = asyncio.Event()
        self._reported: Abilities | None = None

    def read_greeting(self, answer: Any) -> None:
        self.steering = dig(answer, "_meta", "steering", "supported") is True
        self.images = dig(answer, "agentCapabilities", "promptCapabilities", "image") is True
        self.habits = HABITS.get(text_at(answer, "agentInfo", "name"), self.habits)

    def read_commands(self, update: Json) -> None:
        found = {text_at(entry, "name").removeprefix("/"): entry for entry in objects_at(update, "availableCommands")}
        names = [name for name in found if _COMMAND_NAME.fullmatch(name) and name.isprintable()]
        self.commands = [
            AgentCommand(name=name, description=clip_line(text_at(found[name], "description"), MAX_TITLE))
            for name in names[:MAX_COMMANDS]
        ]
        self._listed.set()

    def news(self) -> Abilities | None:
        """The abilities, unless they are what this last returned."""
        before, self._reported = self._reported, Abilities(steering=self.steering, commands=self.commands)
        return None if self._reported == before else self._reported

    async def compact_command(self) -> str:
        """Empty if it has none. An agent that lists no commands at all gets the benefit of the doubt."""
        if self.habits.compact:
            return self.habits.compact
        with suppress(TimeoutError):  # the list follows the opening of a session
            await asyncio.wait_for(self._listed.wait(), _LIST_SECONDS)
        names = {command.name for command in self.commands}
        if not names and not self._listed.is_set():
            return _COMPACTING[0]
        return next((name for name in _COMPACTING if name in names), "")
