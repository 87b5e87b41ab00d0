"""Puts snapshots around runs and answers the calls about changes, with all git work off the event loop."""

import asyncio
import logging
import shutil
import tempfile
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from gonggong.protocol.base import MAX_TITLE, Problem
from gonggong.protocol.calls import ListFolder, ReadChanges, ReadFile
from gonggong.protocol.changes import MAX_FILES, Changes, DiffSummary, FileChange, FileContent, Folder, Undone
from gonggong.protocol.reports import DiffReport
from gonggong.runner.changes.browser import Browser
from gonggong.runner.changes.ledger import Ledger, Record
from gonggong.runner.changes.snapshot import ScratchIndex
from gonggong.runner.changes.standing import read_changes
from gonggong.runner.changes.turns import Claim, Turns
from gonggong.runner.clipping import clip_line, scrub

logger = logging.getLogger(__name__)

T = TypeVar("T")
_PART_BYTES = 256 * 1024  # as JSON; one file alone may come to 600,000
_PRUNE_SECONDS = 6 * 3600
_THREADS = 32


@dataclass
class _Watch:
    claim: Claim
    turn: int
    begun: asyncio.Future[tuple[Record, ScratchIndex] | None] | None = None
    kept: asyncio.Task[None] | None = None


class Tracker:
    def __init__(self, data: Path, report: Callable[[DiffReport], None]) -> None:
        self._report = report
        self._ledger = Ledger(data / "changes")
        self._scratch = data / "changes" / "scratch"
        self._turns = Turns()
        self._watches: dict[str, _Watch] = {}
        # Threads of its own, so that slow repositories cannot hold up the stopping of an agent.
        self._threads = ThreadPoolExecutor(_THREADS, "changes")
        self._tasks: set[asyncio.Task[Any]] = set()
        self._pruning: asyncio.Task[None] | None = None

    async def start(self) -> None:
        """Call once the agents of an earlier process are gone."""
        await self._in_thread(shutil.rmtree, self._scratch, True)
        for record in await self._in_thread(self._ledger.left_open):
            self._spawn(self._finish_late(record, self._turns.claim(Path(record.workspace))))
        self._pruning = asyncio.create_task(self._prune_regularly())

    async def close(self) -> None:
        """Call once no run is live."""
        if self._pruning:
            self._pruning.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def begin(self, run: str, workspace: Path, turn: int = 0) -> None:
        """Waits for the run's turn in that directory, and sets off its first snapshot. `finish` must follow."""
        watch = self._watches[run] = _Watch(self._turns.claim(workspace, by_run=True), turn)
        await watch.claim.granted.wait()
        watch.begun = self._in_thread(self._ledger.begin, run, workspace, turn)
        watch.kept = asyncio.create_task(self._keep_before(watch.begun))

    async def ready(self, run: str) -> None:
        """Returns once the run may change files. The snapshot's tree is written meanwhile."""
        if (begun := self._watches[run].begun) and not begun.done():
            await asyncio.wait([begun])

    async def finish(self, run: str) -> None:
        """Reports the diff of a run that had its turn, and passes the turn on."""
        if watch := self._watches.pop(run, None):
            try:
                if watch.begun and watch.kept:
                    await self._deliver(run, watch.turn, self._changes_since(watch.begun, watch.kept))
            finally:
                self._turns.release(watch.claim)

    async def undo(self, run: str, workspace: Path) -> Undone:
        if self._turns.has_run_in(workspace):
            raise Problem("workspace_busy")
        # A caller that gives up must not free the directory while its files are being written.
        return await asyncio.shield(self._spawn(self._undo(run, self._turns.claim(workspace))))

    async def read(self, call: ReadChanges | ListFolder | ReadFile, workspace: Path) -> Changes | Folder | FileContent:
        def read(scratch: Path) -> Changes | Folder | FileContent:
            if isinstance(call, ReadChanges):
                return read_changes(workspace, call.against, scratch)
            browser = Browser(workspace, scratch, for_owner=call.for_owner)
            return browser.list_folder(call.path) if isinstance(call, ListFolder) else browser.read_file(call.path)

        try:
            return await self._in_thread(self._with_scratch, read)
        except OSError as error:
            raise Problem("changes_unreadable", detail=clip_line(str(error), MAX_TITLE)) from error

    async def _keep_before(self, begun: Awaitable[tuple[Record, ScratchIndex] | None]) -> None:
        if opened := await begun:
            await self._in_thread(self._ledger.keep_before, *opened)

    async def _changes_since(
        self, begun: Awaitable[tuple[Record, ScratchIndex] | None], kept: Awaitable[None]
    ) -> Changes:
        await kept
        if opened := await begun:
            return await self._in_thread(self._ledger.finish, *opened)
        return Changes(summary=DiffSummary(state="no_repository"))

    async def _finish_late(self, record: Record, claim: Claim) -> None:
        try:
            await claim.granted.wait()
            await self._deliver(record.run, record.turn, self._in_thread(self._ledger.finish_late, record))
        finally:
            self._turns.release(claim)

    async def _deliver(self, run: str, turn: int, work: Awaitable[Changes]) -> None:
        try:
            changes = await work
        except Exception as error:  # the run must end all the same
            logger.warning("Run %s has no diff: %s", run, error, exc_info=not isinstance(error, OSError))
            changes = Changes(summary=DiffSummary(state="failed"))
        for part in _parts(run, turn, changes):
            self._report(part)
        await self._in_thread(self._ledger.close, run)

    async def _undo(self, run: str, claim: Claim) -> Undone:
        try:
            await claim.granted.wait()
            conflicts = await self._in_thread(
                self._with_scratch, lambda scratch: self._ledger.undo(run, claim.path, scratch)
            )
        except OSError as error:
            raise Problem("undo_failed", detail=clip_line(str(error), MAX_TITLE)) from error
        finally:
            self._turns.release(claim)
        return Undone(conflicts=[scrub(path) for path in conflicts[:MAX_FILES]])

    async def _prune_regularly(self) -> None:
        while True:
            await self._in_thread(self._ledger.prune)
            await asyncio.sleep(_PRUNE_SECONDS)

    def _with_scratch(self, work: Callable[[Path], T]) -> T:
        self._scratch.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._scratch) as scratch:
            return work(Path(scratch))

    def _in_thread(self, work: Callable[..., T], *arguments: Any) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)

    def _spawn(self, work: Coroutine[None, None, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


def _parts(run: str, turn: int, changes: Changes) -> Iterator[DiffReport]:
    files: list[FileChange] = []
    size = 0
    for file in changes.files:
        weight = len(file.model_dump_json().encode())
        if files and size + weight > _PART_BYTES:
            yield DiffReport(run=run, turn=turn, files=files)
            files, size = [], 0
        files.append(file)
        size += weight
    yield DiffReport(run=run, turn=turn, files=files, summary=changes.summary)
