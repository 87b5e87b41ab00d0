"""One ACP session in one agent process."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from acp import PROTOCOL_VERSION, RequestError

from gonggong.protocol.base import Problem
from gonggong.runner.agent_process import AgentProcess
from gonggong.runner.agents.launch import Launch
from gonggong.runner.choices import Offer, choose
from gonggong.runner.clipping import scrub
from gonggong.runner.processes import Mark
from gonggong.runner.turn import CANCELLED, Turn
from gonggong.runner.wire import Json, dig, text_at

START_SECONDS = 120.0
_CANCEL_SECONDS = 1.5
_MAX_NOTICES = 10
# Without the first, agents put their warnings in the reply. Without the second, Claude gives no exit codes.
_OUR_ABILITIES = {"session": {"notices": {}}, "_meta": {"terminal_output_delta": True}}


class Conversation:
    def __init__(self, launch: Launch, workspace: Path, mark: Mark) -> None:
        self._launch = launch
        self._workspace = workspace
        self._inode = workspace.stat().st_ino
        self.agent = AgentProcess(launch, mark, self._handle)
        self.session = ""
        self._abilities: Any = None
        self._modes = Offer.read("mode", None)
        self._mode = ""
        self._warnings: set[str] = set()
        self._turn: Turn | None = None
        self._answer: asyncio.Task[Any] | None = None

    def suits(self, launch: Launch, workspace: Path, session: str) -> bool:
        # A folder that was deleted and made anew has the same path, but the agent is still in the old one.
        wanted = (launch, workspace, workspace.stat().st_ino, session)
        return self.agent.alive and wanted == (self._launch, self._workspace, self._inode, self.session)

    async def start(self) -> None:
        async with self._in_time():
            await self.agent.start(self._workspace)
            hello = {"protocolVersion": PROTOCOL_VERSION, "clientCapabilities": _OUR_ABILITIES}
            answer = await self.agent.request("initialize", hello)
        if (version := dig(answer, "protocolVersion")) != PROTOCOL_VERSION:
            raise self.agent.problem("agent_incompatible", version=str(version))
        self._abilities = dig(answer, "agentCapabilities")

    async def open_new(self) -> None:
        async with self._in_time():
            answer = await self.agent.request("session/new", self._place())
            session = text_at(answer, "sessionId")
            if not session or session != scrub(session):
                raise self.agent.problem("agent_error", detail="session/new gave no usable sessionId")
            await self._adopt(session, answer)

    async def resume(self, session: str) -> bool:
        """False if the session is lost. What the agent replays is dropped, since no turn is listening."""
        if dig(self._abilities, "sessionCapabilities", "resume") is not None:
            method = "session/resume"
        elif dig(self._abilities, "loadSession"):
            method = "session/load"
        else:
            return False
        async with self._in_time():
            try:
                answer = await self.agent.request(method, {"sessionId": session, **self._place()})
            except Problem as problem:
                if problem.reason.code == "agent_auth":
                    raise
                return False
            await self._adopt(session, answer)
        return True

    async def prompt(self, blocks: list[str], turn: Turn) -> str:
        """Returns ACP's stop reason. After any exception the conversation must be ended."""
        if self._launch.mode not in ("", self._mode):
            async with self._in_time():
                await choose(self.agent, self.session, "mode", self._modes, self._launch.mode)
            self._mode = self._launch.mode
        params = {"sessionId": self.session, "prompt": [{"type": "text", "text": text} for text in blocks]}
        self._turn = turn
        self._answer = asyncio.create_task(self.agent.request("session/prompt", params))
        silence = asyncio.create_task(turn.silence())
        try:
            await asyncio.wait([self._answer, silence], return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._turn = None
            silence.cancel()
            turn.withdraw_requests()
        if not self._answer.done():
            raise self.agent.problem("stalled", seconds=f"{silence.result():g}")
        try:
            answer = self._answer.result()
        except Problem as problem:
            if said := turn.transcript.take_back_error(problem.reason.params.get("detail", "-")):
                raise self.agent.error(said, refused=problem.reason.code == "agent_auth") from problem
            raise
        if turn.transcript.broke_down:
            raise self.agent.error(turn.transcript.take_back_error(""))
        return text_at(answer, "stopReason")

    async def end(self) -> list[int]:
        """Cancelling is not enough: some agents ignore it, and some leave their commands running."""
        if self._answer and not self._answer.done():
            await self.agent.notify("session/cancel", {"sessionId": self.session})
            await asyncio.wait([self._answer], timeout=_CANCEL_SECONDS)
        survivors = await self.agent.end()
        if self._answer:
            await asyncio.gather(self._answer, return_exceptions=True)
        return survivors

    def _place(self) -> Json:
        return {"cwd": str(self._workspace), "mcpServers": []}

    async def _adopt(self, session: str, answer: Any) -> None:
        self.session = session
        if self._launch.model:
            await choose(self.agent, session, "model", Offer.read("model", answer), self._launch.model)
        self._modes = Offer.read("mode", answer)
        if self._launch.mode:
            await choose(self.agent, session, "mode", self._modes, self._launch.mode)
        self._mode = self._launch.mode

    @asynccontextmanager
    async def _in_time(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(START_SECONDS):
                yield
        except TimeoutError as error:
            seconds = f"{START_SECONDS:g}"
            raise self.agent.problem("agent_start_hung", seconds=seconds, detail=self.agent.last_words()) from error

    async def _handle(self, method: str, params: Any, is_notification: bool) -> Json | None:
        # The SDK runs each message in a task of its own, so updates keep their order only if nothing is awaited.
        if method == "session/request_permission":
            return await self._turn.ask(params) if self._turn and isinstance(params, dict) else CANCELLED
        if not is_notification:
            raise RequestError.method_not_found(method)
        update = dig(params, "update")
        if method == "session/update" and dig(params, "sessionId") == self.session and isinstance(update, dict):
            # An agent can change its own mode. The next prompt puts ours back.
            self._mode = text_at(update, "currentModeId") or Offer.read("mode", update).current or self._mode
            if self._turn:
                self._turn.hear(update)
                self._pass_on_warning(self._turn, update)
        return None

    def _pass_on_warning(self, turn: Turn, update: Json) -> None:
        """Once each, since an agent may repeat the same warning on every turn."""
        if update.get("sessionUpdate") != "notice" or update.get("severity") not in ("warning", "error"):
            return
        words = f"{text_at(update, 'title')} {text_at(update, 'description')}".strip()
        if words and words not in self._warnings and len(self._warnings) < _MAX_NOTICES:
            self._warnings.add(words)
            turn.notice(self.agent.problem("agent_warning", detail=words).reason)
