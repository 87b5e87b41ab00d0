"""A bot in one group: its warm agent, and the turns that it takes one at a time."""

import asyncio
import logging
from pathlib import Path

from gonggong.protocol.base import MAX_TITLE, Problem, Reason
from gonggong.protocol.reports import Ended, SessionOpened
from gonggong.runner.agents import Agents
from gonggong.runner.agents.launch import Launch
from gonggong.runner.clipping import clip_line
from gonggong.runner.conversation import Conversation
from gonggong.runner.processes import Mark
from gonggong.runner.run import Run, failure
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
    def __init__(self, agents: Agents, workspaces: Workspaces, mark: Mark) -> None:
        self._agents = agents
        self._workspaces = workspaces
        self._mark = mark
        self._lock = asyncio.Lock()
        self._warm: Conversation | None = None
        self._idling: asyncio.Task[None] | None = None

    async def take(self, run: Run) -> None:
        """Settles the run's ending. Unless the agent ended the turn itself, its processes are gone on return."""
        async with self._lock:
            if self._idling:
                self._idling.cancel()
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
            if survivors := await self._end_agent():
                pids = clip_line(", ".join(map(str, survivors)), MAX_TITLE)
                run.ending = failure(Reason(code="processes_left", params={"pids": pids}))

    async def release(self) -> None:
        async with self._lock:
            if self._idling:
                self._idling.cancel()
            await self._end_agent()

    async def _release_after(self, seconds: float) -> None:
        # A turn that arrives meanwhile cancels this wait, and finishes any ending that has begun.
        await asyncio.sleep(seconds)
        await self._end_agent()

    async def _converse(self, run: Run) -> Ended:
        order = run.order
        run.workspace = workspace = await self._workspaces.locate(order.workspace)
        launch = await self._agents.launch(order.agent, order.model)
        run.turn = turn = Turn(order, workspace, run.emit)
        blocks = [*filter(None, order.context), order.request]

        talk = self._warm
        if talk and talk.suits(launch, workspace, order.session):
            return _verdict(await talk.prompt(blocks, turn), talk, run, turn)

        talk = await self._start_agent(launch, workspace)
        if order.session and await talk.resume(order.session):
            stop_reason = await talk.prompt(blocks, turn)
            # An empty refusal is how one agent admits that the session it "resumed" does not exist.
            if stop_reason != "refusal" or not turn.transcript.empty:
                return _verdict(stop_reason, talk, run, turn)
        if not talk.agent.alive:
            talk = await self._start_agent(launch, workspace)
        await talk.open_new()
        run.emit(SessionOpened(session=talk.session))
        if order.session:
            run.notice("conversation_restarted")
            blocks = [order.recap, *blocks] if order.recap else blocks
        return _verdict(await talk.prompt(blocks, turn), talk, run, turn)

    async def _start_agent(self, launch: Launch, workspace: Path) -> Conversation:
        await self._end_agent()
        self._warm = Conversation(launch, workspace, self._mark.branch())
        await self._warm.start()
        return self._warm

    async def _end_agent(self) -> list[int]:
        survivors = await self._warm.end() if self._warm else []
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
