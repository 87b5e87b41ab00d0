"""One ACP session in one agent process."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from gonggong.protocol.base import AgentCommand, Problem, Reason
from gonggong.protocol.reports import LIMITED
from gonggong.runner.advertised import Advertised
from gonggong.runner.agent_process import AgentProcess
from gonggong.runner.agents.launch import Launch
from gonggong.runner.choices import Offer, choose
from gonggong.runner.clipping import scrub
from gonggong.runner.forms import WITHDRAWN
from gonggong.runner.limits import is_limit
from gonggong.runner.meter import Meter
from gonggong.runner.processes import Mark
from gonggong.runner.rpc import PROTOCOL_VERSION, RequestError
from gonggong.runner.turn import CANCELLED, Turn
from gonggong.runner.wire import Json, dig, number_at, text_at

START_SECONDS = 120.0
INTERRUPT_SECONDS = 4.0
INTERRUPTED = "interrupted by an append"  # beside ACP's stop reasons
_CANCEL_SECONDS = 1.5
_MAX_NOTICES = 10
_MAX_LOG_LINE = 4000
_SHRUNK = 0.7
_OUR_ABILITIES = {
    "session": {"notices": {}},  # or agents put their warnings in the reply
    "elicitation": {"form": {}},  # or Claude and Codex cannot ask questions
    "_meta": {"terminal_output_delta": True},  # or Claude gives no exit codes
}
_PLANNING = "plan"  # the one mode that an agent may take by itself, since it changes nothing there


class Conversation:
    def __init__(self, launch: Launch, workspace: Path, mark: Mark, tools: Json, commands: list[AgentCommand]) -> None:
        self.launch = launch
        self._mark = mark
        self._tools = tools
        self._workspace = workspace
        self._inode = workspace.stat().st_ino
        self.agent = AgentProcess(launch, mark, self._handle, self._read_log, self._note_loss)
        self.session = ""
        self.recap = ""  # of a lost conversation, until this one has had it
        self.advertised = Advertised(commands)
        self._own_processes: frozenset[psutil.Process] = frozenset()
        self._used = 0
        self._shrunk = False
        self._cancelling = False
        self._abilities: Any = None
        self._modes = Offer.read("mode", None)
        self._mode = ""
        self._warnings: set[str] = set()
        self._turn: Turn | None = None
        self._meter: Meter | None = None  # outlasts the turn, since a cancelled prompt is answered with its usage
        self._answer: asyncio.Task[Any] | None = None

    @property
    def busy(self) -> bool:
        return self._answer is not None and not self._answer.done()

    def has_shrunk(self) -> bool:
        """Whether the agent has compacted by itself since this was last asked. Only its context usage tells."""
        shrunk, self._shrunk = self._shrunk, False
        return shrunk

    def suits(self, launch: Launch, workspace: Path, session: str) -> bool:
        # A folder that was deleted and made anew has the same path, but the agent is still in the old one.
        wanted = (launch, workspace, workspace.stat().st_ino, session)
        return self.agent.alive and wanted == (self.launch, self._workspace, self._inode, self.session)

    async def start(self) -> None:
        async with self._in_time():
            await self.agent.start(self._workspace)
            hello = {"protocolVersion": PROTOCOL_VERSION, "clientCapabilities": _OUR_ABILITIES}
            answer = await self.agent.request("initialize", hello)
        if (version := dig(answer, "protocolVersion")) != PROTOCOL_VERSION:
            raise self.agent.problem("agent_incompatible", version=str(version))
        self._abilities = dig(answer, "agentCapabilities")
        self.advertised.read_greeting(answer)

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
                if problem.reason.code in ("agent_auth", LIMITED):
                    raise
                return False
            await self._adopt(session, answer)
        return True

    async def begin(self, blocks: list[Json], turn: Turn) -> None:
        if self.launch.mode not in ("", self._mode):
            async with self._in_time():
                await self._restore_mode()
        params = {"sessionId": self.session, "prompt": blocks}
        turn.announce(self.advertised.news())
        self._turn, self._cancelling = turn, False
        self._answer = asyncio.create_task(self._prompt(params, turn))

    async def _prompt(self, params: Json, turn: Turn) -> Any:
        counting = "turn" if self.launch.counts_turns else self.advertised.habits.counting
        self._meter = meter = turn.meter(self.session, counting)
        answer = None
        try:
            return (answer := await self.agent.request("session/prompt", params))
        finally:
            self._meter = None
            meter.close(answer)

    async def outcome(self, turn: Turn, interrupting: asyncio.Event) -> str:
        """ACP's stop reason, or INTERRUPTED, which calls for `cancel`. After any exception, call `end`."""
        assert self._answer
        silence, interruption = asyncio.create_task(turn.silence()), asyncio.create_task(interrupting.wait())
        limit = asyncio.create_task(turn.lasting_limit())
        try:
            await asyncio.wait([self._answer, silence, limit, interruption], return_when=asyncio.FIRST_COMPLETED)
        finally:
            self._cancelling = True
            silence.cancel()
            limit.cancel()
            interruption.cancel()
            turn.withdraw_requests()
        if self.busy and interrupting.is_set():
            return INTERRUPTED
        self._turn = None
        if self.busy and limit.done():
            raise self.agent.problem(LIMITED, detail=limit.result())
        if self.busy:
            raise self.agent.problem("stalled", seconds=f"{silence.result():g}")
        try:
            answer = self._answer.result()
        except Problem as problem:
            if said := turn.transcript.take_back_error(problem.reason.params.get("detail", "-")):
                if problem.reason.code == LIMITED:
                    raise self.agent.problem(LIMITED, detail=said) from problem
                raise self.agent.error(said, refused=problem.reason.code == "agent_auth") from problem
            raise
        if turn.transcript.broke_down:
            raise self.agent.error(turn.transcript.take_back_error(""))
        return text_at(answer, "stopReason")

    async def steer(self, blocks: list[Json]) -> bool:
        """Whether the words have joined the prompt that is under way."""
        params = {
            "sessionId": self.session,
            "prompt": blocks,
            "_meta": {"steering": {"idleBehavior": "promptRequired"}},
        }
        try:
            return text_at(await self.agent.request("_session/steering", params), "outcome") == "injected"
        except Problem:
            return False

    async def cancel(self, turn: Turn) -> bool:
        """True if the agent is ready for another prompt, with no command of the last one still running."""
        assert self._answer
        await self.agent.notify("session/cancel", {"sessionId": self.session})
        await asyncio.wait([self._answer], timeout=INTERRUPT_SECONDS)
        self._turn = None
        # Some agents leave a cancelled call open though they have ended its command, so look before restarting one.
        left = turn.transcript.has_running_call and await asyncio.to_thread(self._mark.find) - self._own_processes
        turn.break_off()
        if self.busy:
            return False
        self._answer.exception()  # an error is how some answer a cancelled prompt
        return self.agent.alive and not left

    async def end(self) -> list[int]:
        """Cancelling is not enough: some agents ignore it, and some leave their commands running."""
        self._turn = None
        if self._answer and not self._answer.done():
            await self.agent.notify("session/cancel", {"sessionId": self.session})
            await asyncio.wait([self._answer], timeout=_CANCEL_SECONDS)
        survivors = await self.agent.end()
        if self._answer:
            await asyncio.gather(self._answer, return_exceptions=True)
        return survivors

    def _place(self) -> Json:
        servers = [] if self.launch.knows_tools else [self._tools]
        return {"cwd": str(self._workspace), "mcpServers": servers, **self.advertised.habits.session}

    async def _adopt(self, session: str, answer: Any) -> None:
        self.session = session
        if self.launch.model:
            await choose(self.agent, session, "model", Offer.read("model", answer), self.launch.model)
        self._modes = Offer.read("mode", answer)
        if self.launch.mode:
            await choose(self.agent, session, "mode", self._modes, self.launch.mode)
        self._mode = self.launch.mode
        self._own_processes = await asyncio.to_thread(self._mark.find)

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
        asking = self._turn if isinstance(params, dict) and not self._cancelling else None
        if method == "session/request_permission":
            return await asking.ask(params, self.advertised.habits) if asking else CANCELLED
        if method == "elicitation/create":
            return await asking.elicit(params) if asking else WITHDRAWN
        if not is_notification:
            raise RequestError.method_not_found(method)
        update = dig(params, "update")
        if method != "session/update" or not isinstance(update, dict):
            return None
        if update.get("sessionUpdate") == "available_commands_update":
            # This can overtake the answer that names the session.
            self.advertised.read_commands(update)
            if self._turn:
                self._turn.announce(self.advertised.news())
        elif dig(params, "sessionId") == self.session:
            if self._meter:
                self._meter.hear(update)
            if update.get("sessionUpdate") == "usage_update" and (used := number_at(update, "used")):
                self._shrunk |= used < self._used * _SHRUNK
                self._used = used
            said, sign = text_at(update, "content", "text"), self.advertised.habits.mode_words
            if sign and said.startswith(sign):
                update = {"currentModeId": said.removeprefix(sign)}
            mode = text_at(update, "currentModeId") or Offer.read("mode", update).current
            changed, self._mode = mode not in ("", self._mode), mode or self._mode
            if self._turn:
                self._turn.hear(update)
                self._pass_on_warning(self._turn, update)
                if changed and self.launch.mode and mode not in (self.launch.mode, _PLANNING):
                    # As after a plan's approval. If the agent will not go back, the next prompt tries again or fails.
                    with suppress(Problem):
                        await self._restore_mode()
        return None

    def _read_log(self, line: str) -> None:
        sign = self.advertised.habits.limit_log
        if self._turn and sign and (found := re.search(sign, line[:_MAX_LOG_LINE])) and is_limit(found[1]):
            self._turn.note_limit(found[1])

    def _note_loss(self) -> None:
        if self._turn:
            self._turn.notice(Reason(code="report_dropped"))

    async def _restore_mode(self) -> None:
        await choose(self.agent, self.session, "mode", self._modes, self.launch.mode)
        self._mode = self.launch.mode

    def _pass_on_warning(self, turn: Turn, update: Json) -> None:
        """Once each, since an agent may repeat the same warning on every turn."""
        if update.get("sessionUpdate") != "notice" or update.get("severity") not in ("warning", "error"):
            return
        words = f"{text_at(update, 'title')} {text_at(update, 'description')}".strip()
        if words and words not in self._warnings and len(self._warnings) < _MAX_NOTICES:
            self._warnings.add(words)
            turn.notice(self.agent.problem("agent_warning", detail=words).reason)
