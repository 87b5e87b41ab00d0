"""Prepares workspaces and finds them again.

A managed workspace is built aside and renamed into place, so a folder under its id is always a finished one.
Nothing here deletes such a folder.
"""

import asyncio
import re
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from git import GitError

from gonggong.protocol.base import MAX_DETAIL, Problem, Reason, Workspace
from gonggong.protocol.calls import Disk
from gonggong.protocol.reports import WorkspaceReport
from gonggong.runner.clipping import clip, scrub
from gonggong.runner.processes import Mark
from gonggong.runner.workspaces.clone import clone
from gonggong.runner.workspaces.disk import measure
from gonggong.runner.workspaces.repository import create_empty, current_branch, ensure_identity
from gonggong.runner.workspaces.rules import check_directory, check_source

_ID = re.compile(r"[A-Za-z0-9_-]{1,100}")
_PROGRESS_SECONDS = 0.5


@dataclass
class _Preparation:
    task: asyncio.Task[None]
    given_up: asyncio.Future[None]


class Workspaces:
    def __init__(self, data: Path, mark: Mark, report: Callable[[WorkspaceReport], None]) -> None:
        self._data = data
        self._finished = data / "workspaces"
        self._unfinished = self._finished / ".unfinished"
        self._mark = mark
        self._report = report
        self._preparing: dict[str, _Preparation] = {}
        self._closed = False

    async def discard_unfinished(self) -> None:
        await asyncio.to_thread(shutil.rmtree, self._unfinished, ignore_errors=True)

    async def check(self, workspace: Workspace) -> None:
        if workspace.kind == "directory":
            await asyncio.to_thread(check_directory, workspace.path, self._data)
        elif workspace.kind == "clone":
            await asyncio.to_thread(check_source, workspace.url, self._data)

    async def locate(self, workspace: Workspace) -> Path:
        """Where a run is to work, checked afresh. Waits for a preparation that is under way."""
        if preparation := self._preparing.get(workspace.id):
            await asyncio.wait([preparation.task])
        return await asyncio.to_thread(self._existing, workspace)

    async def locate_all(self, workspaces: list[Workspace]) -> dict[str, Path]:
        """By id, less those that can no longer be used."""
        found = {}
        for workspace in workspaces:
            with suppress(Problem):
                found[workspace.id] = await self.locate(workspace)
        return found

    def measure(self) -> Disk:
        """Blocks."""
        return measure(self._finished)

    def prepare(self, workspace: Workspace) -> None:
        if workspace.id not in self._preparing and not self._closed:
            given_up: asyncio.Future[None] = asyncio.get_running_loop().create_future()
            task = asyncio.create_task(self._prepare(workspace, given_up))
            self._preparing[workspace.id] = _Preparation(task, given_up)

    def cancel(self, workspace_id: str) -> None:
        if (preparation := self._preparing.get(workspace_id)) and not preparation.given_up.done():
            preparation.given_up.set_result(None)

    async def close(self) -> None:
        """A clone that this cuts short is not reported as failed: it is to be ordered again after the next start."""
        self._closed = True
        for workspace_id in self._preparing:
            self.cancel(workspace_id)
        await asyncio.gather(*(preparation.task for preparation in self._preparing.values()))

    def _managed(self, workspace: Workspace) -> Path:
        if not _ID.fullmatch(workspace.id):
            raise Problem("workspace_failed", detail=f"id: {workspace.id[:100]!a}")
        return self._finished / workspace.id

    def _existing(self, workspace: Workspace) -> Path:
        path = Path(workspace.path) if workspace.kind == "directory" else self._managed(workspace)
        if not path.is_dir():
            raise Problem("workspace_missing", path=scrub(str(path)))
        return check_directory(workspace.path, self._data) if workspace.kind == "directory" else path

    async def _prepare(self, workspace: Workspace, given_up: asyncio.Future[None]) -> None:
        try:
            if workspace.kind == "directory":
                path = await asyncio.to_thread(check_directory, workspace.path, self._data)
            elif not (path := self._managed(workspace)).is_dir():
                await self._build(workspace, path, given_up)
            branch = await current_branch(path)
            outcome = WorkspaceReport(workspace=workspace.id, state="ready", path=scrub(str(path)), branch=branch)
        except Problem as problem:
            outcome = WorkspaceReport(workspace=workspace.id, state="failed", reason=problem.reason)
        except (OSError, GitError) as error:
            reason = Reason(code="workspace_failed", params={"detail": clip(str(error), MAX_DETAIL)})
            outcome = WorkspaceReport(workspace=workspace.id, state="failed", reason=reason)
        del self._preparing[workspace.id]
        if outcome.state == "ready" or not self._closed:
            self._report(outcome)

    async def _build(self, workspace: Workspace, path: Path, given_up: asyncio.Future[None]) -> None:
        draft = self._unfinished / workspace.id
        self._unfinished.mkdir(parents=True, exist_ok=True)
        try:
            if workspace.kind == "clone":
                await self._clone(workspace, draft, given_up)
            else:
                await asyncio.to_thread(create_empty, draft)
            await asyncio.to_thread(ensure_identity, draft)
            draft.rename(path)
        finally:
            await asyncio.to_thread(shutil.rmtree, draft, ignore_errors=True)

    async def _clone(self, workspace: Workspace, draft: Path, given_up: asyncio.Future[None]) -> None:
        source = await asyncio.to_thread(check_source, workspace.url, self._data)
        reported, reported_at = -1, -_PROGRESS_SECONDS

        def progress(percent: int) -> None:
            nonlocal reported, reported_at
            if percent > reported and time.monotonic() - reported_at >= _PROGRESS_SECONDS:
                reported, reported_at = percent, time.monotonic()
                self._report(WorkspaceReport(workspace=workspace.id, state="preparing", progress=percent))

        progress(0)
        cloning = asyncio.create_task(clone(source, draft, self._mark.branch(), progress))
        given_up.add_done_callback(lambda _: cloning.cancel())
        await asyncio.wait([cloning])
        if cloning.cancelled():
            raise Problem("clone_cancelled")
        cloning.result()
