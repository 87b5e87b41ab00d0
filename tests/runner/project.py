"""A person's repository, and runs in it."""

import itertools
import os
import subprocess

from gonggong.protocol.base import Workspace
from gonggong.protocol.calls import ListFolder, ReadChanges, ReadFile, UndoRun
from gonggong.runner.changes import Tracker
from tests.runner.machine import until

_numbers = itertools.count(1)


def lines(count, **replaced):
    """`lines(3, n2="x")` is "line 1", "x", "line 3"."""
    return "".join(replaced.get(f"n{number}", f"line {number}") + "\n" for number in range(1, count + 1))


class Project:
    """Drives the tracker as the runner does, with the test in the agent's place."""

    def __init__(self, folder, data):
        self.folder, self.data, self.reports = folder, data, []
        self.tracker = Tracker(data, self.reports.append)
        folder.mkdir(parents=True, exist_ok=True)

    @property
    def workspace(self):
        return Workspace(id=f"w{abs(hash(self.folder))}", kind="directory", path=str(self.folder))

    def git(self, *arguments, check=True):
        command = ["git", "-C", self.folder, "-c", "user.name=Sample", "-c", "user.email=sample@example.com"]
        return subprocess.run([*command, *arguments], check=check, capture_output=True, text=True).stdout.strip()

    def write(self, files):
        """None deletes."""
        for name, content in files.items():
            path = self.folder / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=sample")

    def state(self):
        """Every file's bytes and permissions, and every link's target."""
        return {
            str(path.relative_to(self.folder)): os.fspath(path.readlink())
            if path.is_symlink()
            else (path.read_bytes(), path.stat().st_mode)
            for path in self.folder.rglob("*")
            if ".git" not in path.parts and (path.is_symlink() or path.is_file())
        }

    def text(self, name):
        return (self.folder / name).read_bytes().decode()

    async def run(self, work):
        """`work` is files to write, or a function."""
        run = f"run{next(_numbers)}"
        await self.tracker.begin(run, self.folder)
        await self.tracker.ready(run)
        work() if callable(work) else self.write(work)
        await self.tracker.finish(run)
        return Diff(self.reports, run)

    async def undo(self, diff):
        return (await self.tracker.undo(diff.run, self.folder)).conflicts

    async def changes(self, against="head"):
        return await self.tracker.read(ReadChanges(workspace=self.workspace, against=against), self.folder)

    async def list(self, path="", **fields):
        return await self.tracker.read(ListFolder(workspace=self.workspace, path=path, **fields), self.folder)

    async def read(self, path, **fields):
        return await self.tracker.read(ReadFile(workspace=self.workspace, path=path, **fields), self.folder)


class Diff:
    def __init__(self, reports, run):
        self.run = run
        self.parts = [report for report in reports if report.type == "diff" and report.run == run]
        self.files = {file.path: file for part in self.parts for file in part.files}
        self.statuses = {path: file.status for path, file in self.files.items()}
        self.summary = self.parts[-1].summary
        assert [part.summary for part in self.parts[:-1]] == [None] * (len(self.parts) - 1)


async def begin_in(machine, project, then="", **fields):
    """A real agent's run, which has begun by the time this returns and lasts until `end` is called."""
    signal = machine.data.parent / f"signal{next(_numbers)}"
    card = machine.begin(f"[[say begun]] [[wait {signal}]] {then}", workspace=project.workspace, **fields)
    await until(lambda: card.reply or card.events("ended"))
    card.end = lambda: signal.touch() or card.ended()
    return card


def diff_of(card):
    return Diff(card.machine.reports, card.order.run)


async def undo(card):
    return (await card.machine.runner.answer(UndoRun(workspace=card.order.workspace, run=card.order.run))).conflicts
