"""A real Runner on a scratch data folder, with the server's side played by the test.

With GONGGONG_TEST_CARRIER=bound, as in `make test-bound`, everything crosses the machine's socket.
"""

import asyncio
import itertools
import json
import os
import sys
from pathlib import Path

import psutil
import tomlkit

from gonggong.protocol.base import File, Problem, Workspace
from gonggong.protocol.orders import Answer, Append, Decide, PrepareWorkspace, StartRun, StopRun
from gonggong.protocol.tools import ToolAnswer
from gonggong.runner.runner import Runner

if BOUND := os.environ.get("GONGGONG_TEST_CARRIER") == "bound":
    from tests.runner.bound import BoundRunner as Runner

MOCK_AGENT = Path(__file__).parents[1] / "harness" / "mock_agent.py"
EMPTY = Workspace(id="w1", kind="empty")
SAMPLE_TOKEN = "ghp_" + "Sample0123456789" * 2 + "abcd"


async def until(condition):
    async with asyncio.timeout(60):
        while not (result := condition()):
            await asyncio.sleep(0.005)
    return result


async def pid_in(path):
    return int(await until(lambda: path.exists() and path.read_text()))


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Remote:
    """The server's side of tools and files. It notes what it is asked, and agrees unless `answer` says otherwise."""

    def __init__(self):
        self.calls, self.uploads, self.downloads = [], [], []
        self.files = {}
        self.answer = ToolAnswer(text="done")

    def attach(self, name, content, *, reduced=None, file_id=None):
        file_id = file_id or f"f{len(self.files)}"
        self.files[file_id] = (content, reduced)
        return File(id=file_id, name=name, size=len(content), image_type="image/png" if reduced else "")

    async def use_tool(self, run, call):
        self.calls.append((run, call))
        return self.answer

    async def upload(self, run, name, content):
        self.uploads.append((name, content.read()))
        return self.answer.model_copy(update={"id": f"u{len(self.uploads)}"})

    async def download(self, run, file, target, *, as_image=False):
        self.downloads.append((file, as_image))
        if file not in self.files:
            target.write(b"a beginning")
            raise Problem("not_found")
        target.write(self.files[file][as_image])


class Card:
    """What the reports of one run add up to."""

    def __init__(self, machine, order):
        self.machine = machine
        self.order = order

    @property
    def reports(self):
        return [report for report in self.machine.reports if report.type == "run" and report.run == self.order.run]

    def events(self, kind):
        return [report.event for report in self.reports if report.event.type == kind]

    @property
    def reply(self):
        reply = ""
        for piece in self.events("text"):
            assert piece.offset <= len(reply)
            reply = reply[: piece.offset] + piece.text
        return reply

    @property
    def steps(self):
        return list({event.step.key: event.step for event in self.events("step")}.values())

    @property
    def notices(self):
        return [event.notice.code for event in self.events("notice")]

    @property
    def settled(self):
        return [(event.key, event.taken) for event in self.events("append_settled")]

    @property
    def session(self):
        return ([self.order.session] + [event.session for event in self.events("session")])[-1]

    @property
    def ending(self):
        return self.events("ended")[0]

    @property
    def outcome(self):
        """The reason's code for a failure, else the state."""
        return self.ending.reason.code if self.ending.state == "failed" else self.ending.state

    async def asked(self, number=1):
        return (await until(lambda: self.events("permission_asked")[number - 1 :]))[0]

    async def decide(self, allow, number=1):
        asked = await self.asked(number)
        self.machine.runner.accept(Decide(run=self.order.run, key=asked.key, allow=allow))
        return asked

    async def questioned(self, number=1):
        return (await until(lambda: self.events("questions_asked")[number - 1 :]))[0]

    async def answer(self, *answers):
        asked = await self.questioned()
        self.machine.runner.accept(Answer(run=self.order.run, key=asked.key, answers=list(answers)))
        return asked

    def append(self, key, request, **fields):
        self.machine.runner.accept(Append(run=self.order.run, key=key, request=request, **fields))

    async def stop(self):
        self.machine.runner.accept(StopRun(run=self.order.run))
        return await self.ended()

    async def ended(self):
        await until(lambda: self.events("ended"))
        return self


class Machine:
    def __init__(self, data):
        self.data = data
        self.sessions = data.with_name(f"{data.name}-sessions")
        self.folder = data / "workspaces" / EMPTY.id
        self.reports = []
        self.cards = []
        self.server = Remote()
        self.watch = None
        self.numbers = itertools.count(1)
        data.mkdir(parents=True, exist_ok=True)
        self.configure()

    def configure(self, quirks="", mode="", command=(sys.executable, str(MOCK_AGENT)), **env):
        env |= {"MOCK_AGENT_HOME": str(self.sessions), "MOCK_AGENT_QUIRKS": quirks}
        settings = {"agents": {"mock": {"command": list(command), "env": env} | ({"mode": mode} if mode else {})}}
        (self.data / "machine.toml").write_text(tomlkit.dumps(settings))

    def receive(self, report):
        self.reports.append(report)
        if self.watch:
            self.watch(report)

    async def start(self):
        self.runner = Runner(self.data, self.receive, self.server)
        await self.runner.start()
        await self.prepare(EMPTY)

    async def restart(self):
        await self.runner.close()
        await self.start()

    async def close(self):
        """Also checks what must hold for every run of every test."""
        await self.runner.close()
        for card in self.cards:
            assert [report.number for report in card.reports] == list(range(1, len(card.reports) + 1))
            assert card.events("ended") == [card.reports[-1].event]
            assert len(dict(card.settled)) == len(card.settled)
            assert all(step.status != "running" for step in card.steps)
        for report in self.reports:
            assert "\\u0000" not in report.model_dump_json()

    def prompts(self, card):
        """The text blocks of each prompt that the card's conversation has had."""
        return [json.loads(line) for line in (self.sessions / f"{card.session}.jsonl").read_text().splitlines()]

    def about(self, workspace):
        return [report for report in self.reports if report.type == "workspace" and report.workspace == workspace.id]

    async def prepared(self, workspace, skip=0):
        return (await until(lambda: [r for r in self.about(workspace)[skip:] if r.state != "preparing"]))[0]

    async def prepare(self, workspace):
        seen = len(self.about(workspace))
        self.runner.accept(PrepareWorkspace(workspace=workspace))
        return await self.prepared(workspace, seen)

    def elsewhere(self):
        """For a run beside another, since runs in one directory take turns."""
        (folder := self.data.with_name("elsewhere")).mkdir(exist_ok=True)
        return Workspace(id="elsewhere", kind="directory", path=str(folder))

    def begin(self, request, **fields):
        defaults = {"run": f"r{next(self.numbers)}", "seat": "s1", "agent": "mock", "workspace": EMPTY}
        card = Card(self, StartRun(request=request, **defaults | fields))
        self.cards.append(card)
        self.runner.accept(card.order)
        return card

    async def run(self, request, **fields):
        return await self.begin(request, **fields).ended()

    async def allow(self, request, **fields):
        """Runs it, and allows whatever it asks for."""
        card = self.begin(request, **fields)
        for number in itertools.count(1):
            await until(lambda number=number: card.events("ended") or card.events("permission_asked")[number - 1 :])
            if card.events("ended"):
                break
            await card.decide(True, number)
        return card
