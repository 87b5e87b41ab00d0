"""A machine's one entrance: it obeys orders, answers calls and sends reports, all on one event loop."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from gonggong.protocol.base import Model, Problem, Reason
from gonggong.protocol.calls import (
    Call,
    CheckWorkspace,
    Done,
    InstallAgent,
    ListAgents,
    ListFolder,
    ListSessions,
    Located,
    LocateWorkspace,
    MeasureDisk,
    ReadChanges,
    ReadFile,
    SearchFiles,
    SetUpAgent,
    UndoRun,
)
from gonggong.protocol.orders import (
    Answer,
    Append,
    CancelWorkspace,
    Decide,
    Order,
    PrepareWorkspace,
    ReleaseSeat,
    SetPolicy,
    StartEarly,
    StartRun,
    StopRun,
)
from gonggong.protocol.reports import LIMITED, Ended, Report
from gonggong.protocol.tools import Server
from gonggong.runner.agents import Agents
from gonggong.runner.changes import Tracker
from gonggong.runner.clipping import scrub
from gonggong.runner.masking import mask_reasons
from gonggong.runner.processes import Mark
from gonggong.runner.projects.sessions import list_sessions
from gonggong.runner.projects.text import search
from gonggong.runner.run import Run, failure
from gonggong.runner.seat import Seat
from gonggong.runner.tools.desk import Desk
from gonggong.runner.workspaces import Workspaces
from gonggong.runner.workspaces.repository import current_branch, current_head, has_changes

_REMEMBERED_RUNS = 10_000
_MAX_EARLY = 4  # agents that wait for a request which has not come
_STOPPED = Ended(state="stopped")
_MACHINE_STOPPED = failure(Reason(code="machine_stopped"))


class Runner:
    def __init__(self, data: Path, report: Callable[[Report], None], server: Server) -> None:
        """`report` must not block."""
        data = data.resolve()
        self._report: Callable[[Report], None] = lambda each: report(mask_reasons(each))
        self._server = server
        self._desk = Desk(data)
        self._mark = Mark.of_folder(data)
        self._agents = Agents(data, self._report_inventory)
        self._workspaces = Workspaces(data, self._mark, self._report)
        self._tracker = Tracker(data, self._report)
        self._seats: dict[str, Seat] = {}
        self._live: dict[str, Run] = {}
        self._ended: OrderedDict[tuple[str, int], None] = OrderedDict()
        self._tasks: set[asyncio.Task[None]] = set()
        self._listing = asyncio.Semaphore(2)  # each starts an agent
        self._closed = False

    async def start(self) -> None:
        """Clears away what an earlier process on this data folder left. Await it before the first order."""
        await asyncio.to_thread(self._mark.reap)
        await self._workspaces.discard_unfinished()
        await self._tracker.start()
        await self._desk.open()
        self._report_inventory()

    def accept(self, order: Order) -> None:
        """Returns at once. A repeat is harmless, and an order about an unknown run is ignored."""
        match order:
            case StartRun() if order.run not in self._live and (order.run, order.turn) not in self._ended:
                self._live[order.run] = Run(order, self._report)
                self._spawn(self._execute(self._live[order.run]))
            case StartEarly() if not self._closed and sum(seat.early for seat in self._seats.values()) < _MAX_EARLY:
                self._seat(order.seat).start_early(order)
            case Append() if (run := self._live.get(order.run)) and not run.ending:
                run.appends.add(order)
            case StopRun() if order.run in self._live:
                self._live[order.run].interrupt(_STOPPED)
            case Decide() | Answer() | SetPolicy() if (run := self._live.get(order.run)) and not run.ending:
                run.obey(order)
            case PrepareWorkspace():
                self._workspaces.prepare(order.workspace)
            case CancelWorkspace():
                self._workspaces.cancel(order.workspace)
            case ReleaseSeat():
                self._release(order.seat)

    def live_runs(self) -> list[str]:
        return list(self._live)

    async def answer(self, call: Call[Any]) -> Model:
        match call:
            case CheckWorkspace():
                await self._workspaces.check(call.workspace)
                return Done()
            case ReadChanges() | ListFolder() | ReadFile():
                return await self._tracker.read(call, await self._workspaces.locate(call.workspace))
            case UndoRun():
                if any(run.order.workspace.id == call.workspace.id for run in self._live.values()):
                    raise Problem("workspace_busy")
                return await self._tracker.undo(call.run, await self._workspaces.locate(call.workspace))
            case LocateWorkspace():
                await self._workspaces.check(call.workspace)
                path = await self._workspaces.locate(call.workspace)
                return Located(path=scrub(str(path)), branch=await current_branch(path))
            case ListSessions():
                folders = await self._workspaces.locate_all(call.workspaces)
                launch = await self._agents.launch(call.agent, call.model)
                return await list_sessions(launch, self._mark.branch(), folders, self._listing)
            case SearchFiles():
                return await asyncio.to_thread(search, await self._workspaces.locate_all(call.workspaces), call.query)
            case MeasureDisk():
                return await asyncio.to_thread(self._workspaces.measure)
            case ListAgents():
                pass
            case InstallAgent():
                self._agents.install(call.agent)
            case SetUpAgent():
                self._agents.set_up(call)
        return self._agents.inventory()

    async def close(self) -> None:
        """Fails the live runs and ends every agent."""
        self._closed = True
        for run in self._live.values():
            run.interrupt(_MACHINE_STOPPED)
        releases = [seat.release() for seat in self._seats.values()]
        await asyncio.gather(
            *releases, *self._tasks, self._workspaces.close(), self._agents.close(), self._desk.close()
        )
        await self._tracker.close()

    async def _execute(self, run: Run) -> None:
        order = run.order
        if self._closed:
            run.settle(_MACHINE_STOPPED)
        if run.ending is None:
            run.work = asyncio.create_task(self._seat(order.seat).take(run))
            await asyncio.wait([run.work])
        ending = run.ending or _MACHINE_STOPPED
        limited = bool(ending.reason and ending.reason.code == LIMITED)
        if run.turn and limited:
            run.turn.break_off()  # which keeps its words as a step, since the next turn's replace them
        elif run.turn:
            run.turn.transcript.close(completed=ending.state == "completed")
        if run.workspace:
            branch, commit = await current_head(run.workspace)
            may_hand_off = limited or order.turn > 0 or bool(run.tools and run.tools.handed_off)
            uncommitted = may_hand_off and await has_changes(run.workspace)
            ending = ending.model_copy(update={"branch": branch, "commit": commit, "uncommitted": uncommitted})
        await self._tracker.finish(order.run)
        del self._live[order.run]
        self._ended[order.run, order.turn] = None
        if len(self._ended) > _REMEMBERED_RUNS:
            self._ended.popitem(last=False)
        run.emit(ending.model_copy(update={"terminal": run.terminal}))

    def _seat(self, key: str) -> Seat:
        if key not in self._seats:
            self._seats[key] = Seat(self._agents, self._workspaces, self._tracker, self._mark, self._server, self._desk)
        return self._seats[key]

    def _release(self, seat: str) -> None:
        for run in self._live.values():
            if run.order.seat == seat:
                run.interrupt(_STOPPED)
        if seat in self._seats:
            self._spawn(self._seats[seat].release())

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _report_inventory(self) -> None:
        self._report(self._agents.inventory())
