"""A bot in one group: its warm agent, and the turns that it takes one at a time."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from gonggong.protocol.base import MAX_TITLE, AgentCommand, Problem, Reason
from gonggong.protocol.orders import StartEarly, StartRun
from gonggong.protocol.reports import Ended, SessionOpened
from gonggong.protocol.tools import Server, ToolAnswer
from gonggong.runner.agents import Agents
from gonggong.runner.agents.launch import Launch
from gonggong.runner.attachments import Attachments
from gonggong.runner.changes import Tracker
from gonggong.runner.clipping import clip_line
from gonggong.runner.conversation import INTERRUPTED, Conversation
from gonggong.runner.dialogue import Dialogue
from gonggong.runner.habits import skills_folder
from gonggong.runner.processes import Mark
from gonggong.runner.projects.terminal import terminal_command
from gonggong.runner.run import Run, failure
from gonggong.runner.tools.briefing import Briefing
from gonggong.runner.tools.desk import Desk
from gonggong.runner.tools.toolbox import Toolbox
from gonggong.runner.tools.words import words
from gonggong.runner.turn import Turn
from gonggong.runner.workspaces import Workspaces

logger = logging.getLogger(__name__)

_UNFINISHED = {
    "refusal": "agent_refused",
    "max_tokens": "max_tokens",
    "max_turn_requests": "max_turn_requests",
    "cancelled": "agent_cancelled",
}


class Seat:
    def __init__(
        self, agents: Agents, workspaces: Workspaces, tracker: Tracker, mark: Mark, server: Server, desk: Desk
    ) -> None:
        self._agents = agents
        self._workspaces = workspaces
        self._tracker = tracker
        self._mark = mark
        self._server = server
        self._access = desk.admit(self._use_tool)
        self._briefing = Briefing()
        self._commands: dict[str, list[AgentCommand]] = {}  # by the agent's label
        self._run: Run | None = None
        self._language = "en"
        self._lock = asyncio.Lock()
        self._warm: Conversation | None = None
        self._idling: asyncio.Task[None] | None = None
        self._early: asyncio.Task[None] | None = None
        self._opened_for: str | None = None  # the `session` of the early start that left the warm agent

    @property
    def early(self) -> bool:
        """A start that failed counts too, until its time is up, so that asking again cannot start another."""
        return bool(self._early and not self._early.done())

    def start_early(self, order: StartEarly) -> None:
        if not (self.early or self._lock.locked()):
            self._early = asyncio.create_task(self._wait_ready(order))

    async def _wait_ready(self, order: StartEarly) -> None:
        async with self._lock:
            if self._warm and self._warm.agent.alive:
                return
            if self._idling:
                self._idling.cancel()
            self._idling = asyncio.current_task()
            with suppress(Problem):  # the run will meet it again, and has a card to say so
                workspace = await self._workspaces.locate(order.workspace)
                talk = await self._start_agent(await self._prepare(order), workspace)
                if not order.session:
                    await talk.open_new()
                if talk.session or await talk.resume(order.session):
                    self._opened_for = order.session
            if self._opened_for is None:
                await self._end_agent()
        await self._release_after(order.idle_seconds)

    async def take(self, run: Run) -> None:
        """Settles the run's ending. Unless the agent ended the turn itself, its processes are gone on return."""
        async with self._lock:
            if self._idling:
                self._idling.cancel()
            self._run, self._language = run, run.order.language
            try:
                run.settle(await self._converse(run))
            except Problem as problem:
                run.settle(failure(problem.reason))
            except asyncio.CancelledError:
                run.settle(failure(Reason(code="machine_stopped")))
            except Exception as error:
                logger.exception("Run %s failed", run.order.run)
                run.settle(failure(Reason(code="runner_error", params={"error": type(error).__name__})))
            else:
                self._idling = asyncio.create_task(self._release_after(run.order.idle_seconds))
                return
            finally:
                self._run = None
                if self._warm and run.turn and run.workspace:
                    run.terminal = terminal_command(self._warm.launch, run.workspace, self._warm.session)
            if survivors := await self._end_agent():
                pids = clip_line(", ".join(map(str, survivors)), MAX_TITLE)
                run.ending = failure(Reason(code="processes_left", params={"pids": pids}))

    async def release(self) -> None:
        if self._early:
            self._early.cancel()  # it may hold the lock for as long as an agent takes to start
        async with self._lock:
            if self._idling:
                self._idling.cancel()
            await self._end_agent()

    async def _release_after(self, seconds: float) -> None:
        # A turn that arrives meanwhile cancels this wait, and finishes any ending that has begun.
        await asyncio.sleep(seconds)
        await self._end_agent()

    async def _use_tool(self, tool: str, arguments: Any) -> ToolAnswer:
        run = self._run
        if not (run and run.turn and run.tools) or run.ending:
            return ToolAnswer(ok=False, text=words("no_live_run", self._language))
        run.turn.note_activity()
        answer = await run.tools.use(tool, arguments)
        run.turn.note_activity()
        return answer

    async def _converse(self, run: Run) -> Ended:
        order = run.order
        run.workspace = workspace = await self._workspaces.locate(order.workspace)
        await self._tracker.begin(order.run, workspace, order.turn)
        launch = await self._prepare(order)
        attachments = Attachments(self._server, order.run, workspace)
        run.turn = turn = Turn(order, workspace, run.emit, run.gate)
        run.tools = Toolbox(self._server, order, workspace, attachments, run.gate)
        dialogue = Dialogue(run, turn, attachments, self._briefing)

        talk, opened_for, self._opened_for = self._warm, self._opened_for, None
        if talk and opened_for == order.session and talk.suits(launch, workspace, talk.session):
            talk, stop_reason = await self._hold_afresh(run, dialogue, launch, workspace, order.session, opened=talk)
        elif talk and talk.suits(launch, workspace, order.session):
            await self._tracker.ready(order.run)
            stop_reason = await dialogue.hold(talk)
        else:
            talk, stop_reason = await self._hold_afresh(run, dialogue, launch, workspace, order.session)
        while stop_reason == INTERRUPTED:
            talk, stop_reason = await self._hold_afresh(run, dialogue, launch, workspace, talk.session)
        return _verdict(stop_reason, talk, run, turn)

    async def _prepare(self, order: StartRun | StartEarly) -> Launch:
        launch = await self._agents.launch(order.agent, order.model)
        launch = replace(launch, env=self._access.added_to(launch.env))
        if await self._briefing.follow(order, skills_folder(order.agent, launch.env)):
            await self._end_agent()
        return launch

    async def _hold_afresh(
        self,
        run: Run,
        dialogue: Dialogue,
        launch: Launch,
        workspace: Path,
        session: str,
        opened: Conversation | None = None,
    ) -> tuple[Conversation, str]:
        """Holds the dialogue with a new process, in the conversation `session` unless that is lost."""
        talk = opened or await self._start_agent(launch, workspace)
        await self._tracker.ready(run.order.run)
        if session and (opened or await talk.resume(session)):
            stop_reason = await dialogue.hold(talk)
            # An empty refusal is how one agent admits that the session it "resumed" does not exist.
            if stop_reason != "refusal" or not (run.turn and run.turn.transcript.empty):
                return talk, stop_reason
        if not talk.agent.alive:
            talk = await self._start_agent(launch, workspace)
        if session or talk is not opened:
            await talk.open_new()
        run.emit(SessionOpened(session=talk.session))
        if session:
            run.notice("conversation_restarted")
            talk.recap = run.order.recap
            dialogue.start_over()
        return talk, await dialogue.hold(talk)

    async def _start_agent(self, launch: Launch, workspace: Path) -> Conversation:
        await self._end_agent()
        commands = self._commands.get(launch.label, [])
        self._warm = Conversation(launch, workspace, self._mark.branch(), self._access.mcp_entry, commands)
        await self._warm.start()
        return self._warm

    async def _end_agent(self) -> list[int]:
        self._opened_for = None
        if self._warm is None:
            return []
        self._commands = {self._warm.launch.label: self._warm.advertised.commands}
        survivors = await self._warm.end()
        self._warm = None
        return survivors


def _verdict(stop_reason: str, talk: Conversation, run: Run, turn: Turn) -> Ended:
    if stop_reason == "end_turn":
        return Ended(state="completed")
    if stop_reason == "cancelled" and turn.denied:
        run.notice("ended_after_denial")
        return Ended(state="completed")
    if stop_reason in _UNFINISHED:
        return failure(talk.agent.problem(_UNFINISHED[stop_reason]).reason)
    raise talk.agent.problem("agent_error", detail=f"stopReason: {stop_reason!r}")
