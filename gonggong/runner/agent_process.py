"""One running agent: starting it, talking to it, wording its failures, and ending it with all that it started."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from gonggong.protocol.base import Problem
from gonggong.protocol.reports import LIMITED
from gonggong.runner.agents.launch import Launch
from gonggong.runner.clipping import clip, scrub
from gonggong.runner.limits import is_limit
from gonggong.runner.masking import mask
from gonggong.runner.pipes import Pipes
from gonggong.runner.processes import Mark
from gonggong.runner.rpc import Connection, MethodHandler, RequestError
from gonggong.runner.wire import Json, dig

_EXIT_SECONDS = 0.5
_MAX_EXPLANATION = 2000
_AUTH_REQUIRED = -32000
_TOO_MANY_REQUESTS = 429  # Gemini and Qwen give the HTTP status as the error's code
# Some agents pass on their provider's refusal of a key as an internal error.
_AUTH_WORDS = re.compile(
    r"(?<![\w.:/-])401(?![\w/-])|unauthorized|authentication|(invalid|incorrect|missing)[ _-](x-)?api[ _-]?key"
    r"|api[ _-]?key[ _-](is )?(not valid|invalid)",
    re.IGNORECASE,
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


class AgentProcess:
    def __init__(
        self,
        launch: Launch,
        mark: Mark,
        handler: MethodHandler,
        on_log: Callable[[str], None],
        on_loss: Callable[[], None],
    ) -> None:
        self._launch = launch
        self._mark = mark
        self._pipes = Pipes(self._begin_ending, on_log, on_loss)
        self._connection = Connection(handler, self._pipes)
        self._started = False
        self._ending: asyncio.Task[list[int]] | None = None

    @property
    def alive(self) -> bool:
        return self._started and self._ending is None

    async def start(self, cwd: Path) -> None:
        launch = self._launch
        try:
            process, _ = await asyncio.get_running_loop().subprocess_exec(
                lambda: self._pipes, *launch.command, cwd=cwd, env=launch.env | self._mark.env, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise self.problem("agent_not_started", detail=str(error)) from error
        self._started = True
        self._mark.stamp(process.get_pid())

    async def request(self, method: str, params: Json) -> Any:
        """Raises Problem: agent_auth, agent_limited, agent_error or agent_crashed."""
        try:
            return await self._connection.send_request(method, params)
        except RequestError as error:
            detail = f"{error} {_explanation(error.data)}".strip()
            if error.code == _TOO_MANY_REQUESTS or dig(error.data, "errorKind") == "rate_limit":
                raise self.problem(LIMITED, detail=detail) from error
            raise self.error(detail, refused=error.code == _AUTH_REQUIRED) from error
        except ConnectionError as error:
            await self.end()
            exit_code = str(self._pipes.process.get_returncode())
            raise self.problem("agent_crashed", exit_code=exit_code, detail=self.last_words()) from error

    async def notify(self, method: str, params: Json) -> None:
        with suppress(ConnectionError):
            await self._connection.send_notification(method, params)

    def problem(self, code: str, **params: str) -> Problem:
        safe = {name: clip(value, _MAX_EXPLANATION) for name, value in params.items()}
        return Problem(code, agent=self._launch.label, **safe)

    def error(self, detail: str, *, refused: bool = False) -> Problem:
        if refused or _AUTH_WORDS.search(detail):
            return self.problem("agent_auth", detail=detail)
        return self.problem(LIMITED if is_limit(detail) else "agent_error", detail=detail)

    def last_words(self) -> str:
        stderr = _COLOUR.sub("", self._pipes.stderr.decode(errors="replace"))
        return scrub(mask(stderr).strip()[-_MAX_EXPLANATION:])

    async def end(self) -> list[int]:
        """Returns once the agent and its descendants are gone, with the PIDs of any that would not end."""
        return await asyncio.shield(self._begin_ending())

    def _begin_ending(self) -> asyncio.Task[list[int]]:
        self._ending = self._ending or asyncio.create_task(self._end())
        return self._ending

    async def _end(self) -> list[int]:
        # Look first: once the agent has exited, its children no longer point to it.
        family = await asyncio.to_thread(self._mark.find)
        if self._started:
            # The end of its input lets an agent save its conversation and leave.
            await self._pipes.close()
            await _briefly(self._pipes.exited.wait())
        survivors = await asyncio.to_thread(self._mark.reap, family)
        if self._started:
            await _briefly(self._pipes.drained.wait())
            with suppress(PermissionError):
                self._pipes.process.close()
        await self._connection.close()
        return survivors


async def _briefly(event: Awaitable[object]) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(event, _EXIT_SECONDS)


def _explanation(data: object) -> str:
    """An error's data, unless it is only labels such as {"errorName": "APIError"}."""
    if isinstance(data, dict) and all(isinstance(value, str) and value.isalpha() for value in data.values()):
        return ""
    return json.dumps(data, ensure_ascii=False) if data else ""
