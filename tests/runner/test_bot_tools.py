import asyncio
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from gonggong.protocol.base import File
from gonggong.protocol.policy import DenyRule, Policy
from gonggong.protocol.tools import Bots, HandOff, History, Quoted, ToolAnswer
from tests.runner.machine import SAMPLE_TOKEN, Machine, until


class Agent:
    """The test, standing where a live run's agent does."""

    def __init__(self, card):
        self.card, self.folder = card, card.machine.folder
        self.env = json.loads(card.reply)

    @classmethod
    async def of(cls, machine, **fields):
        card = machine.begin("[[env]] [[wait finished]]", **fields)
        await until(lambda: card.reply)
        return cls(card)

    async def bot(self, *arguments, stdin=b"", cwd=""):
        """The exit code and all output."""
        options = {"env": self.env, "cwd": self.folder / cwd, "input": stdin, "capture_output": True, "timeout": 60}
        done = await asyncio.to_thread(subprocess.run, ["gonggong", "bot", *arguments], **options)
        return done.returncode, (done.stdout + done.stderr).decode().strip()

    async def finish(self):
        (self.folder / "finished").touch()
        return await self.card.ended()


@pytest.fixture
async def agent(machine):
    return await Agent.of(machine)


async def test_each_command_reaches_the_server_as_its_run(machine, agent):
    expected = {
        ("history",): History(),
        ("history", "--limit", "5", "--before", "m9"): History(limit=5, before="m9"),
        ("quoted",): Quoted(),
        ("quoted", "m3"): Quoted(message="m3"),
        ("bots",): Bots(),
        ("bots", "list"): Bots(),
        ("handoff", "后端 助手", "check it"): HandOff(bot="后端 助手", task="check it"),
    }
    for arguments in expected:
        assert await agent.bot(*arguments) == (0, "done")
    assert machine.server.calls == [("r1", call) for call in expected.values()]


async def test_send_takes_text_files_buttons_and_the_mention_decision(machine, agent):
    (machine.folder / "out").mkdir()
    (machine.folder / "out/季度报告（终稿） v2.xlsx").write_bytes(b"figures")
    (machine.folder / "chart.png").symlink_to("out/季度报告（终稿） v2.xlsx")
    options = ["--image", "../chart.png", "--file", "季度报告（终稿） v2.xlsx", "--button", "Yes", "--button", "No"]
    assert await agent.bot("send", "**Look**", *options, "--mention", "amy", "--mention-back", cwd="out") == (0, "done")
    assert await agent.bot("send", "--no-mention", "--top-level", stdin="你好\0\n".encode() + b"\xff\n") == (0, "done")

    (_, first), (_, second) = machine.server.calls
    assert machine.server.uploads == [("chart.png", b"figures"), ("季度报告（终稿） v2.xlsx", b"figures")]
    assert (first.text, first.files, first.mention, first.mention_back) == ("**Look**", ["u1", "u2"], ["amy"], True)
    assert first.buttons == ["Yes", "No"]
    assert (second.text, second.no_mention, second.top_level) == ("你好\ufffd\n\ufffd", True, True)
    assert first.key != second.key


async def test_only_regular_files_are_sent(machine, agent):
    (machine.folder / "fine").touch()
    (machine.folder / "loop").symlink_to("loop")
    os.mkfifo(machine.folder / "pipe")
    refusals = {
        **dict.fromkeys([".", "pipe"], "not a regular file"),
        **dict.fromkeys(["missing", "loop"], "does not exist"),
    }
    for path, words in refusals.items():
        code, said = await agent.bot("send", "hi", "--no-mention", "--file", "fine", "--file", path)
        assert (code, words in said) == (1, True), said
    assert (machine.server.uploads, machine.server.calls) == ([], [])


async def test_what_a_bot_posts_is_masked(machine, agent):
    (machine.folder / "log.txt").write_text(f"token {SAMPLE_TOKEN} 已使用\n")
    (machine.folder / "image.png").write_bytes(image := bytes(range(256)))
    options = ["--button", SAMPLE_TOKEN, "--file", "log.txt", "--image", "image.png"]
    assert await agent.bot("send", f"See {SAMPLE_TOKEN}", *options) == (0, "done")
    assert await agent.bot("handoff", "qa", f"Use {SAMPLE_TOKEN}") == (0, "done")
    (_, sent_image), (_, log) = machine.server.uploads
    assert SAMPLE_TOKEN not in str(machine.server.calls) + log.decode()
    assert (log.decode().endswith(" 已使用\n"), sent_image) == (True, image)


async def test_a_file_from_outside_waits_in_every_mode_and_exactly_what_was_shown_is_sent(machine, tmp_path):
    agent = await Agent.of(machine, policy=Policy(mode="yolo", conversation=True))
    (outside := tmp_path / "报告.txt").write_text(f"figures {SAMPLE_TOKEN}")
    (machine.folder / "link").symlink_to(outside)
    sending = asyncio.create_task(agent.bot("send", "hi", "--file", "link"))
    asked = await agent.card.asked()
    assert (asked.kind, asked.scope, machine.server.uploads) == ("send_file", None, [])
    outside.write_text("swapped meanwhile")
    await agent.card.decide(True)
    assert await sending == (0, "done")
    ((_, sent),) = machine.server.uploads
    assert (sent.startswith(b"figures "), SAMPLE_TOKEN.encode() in sent) == (True, False)
    assert asked.preview == f"{outside}\n{len(sent)} B\nSHA-256 {hashlib.sha256(sent).hexdigest()}"


async def test_a_refused_file_holds_back_the_whole_message(machine, tmp_path):
    agent = await Agent.of(machine, policy=Policy(deny=[DenyRule(kind="read", pattern=".env")]))
    for file in (tmp_path / "outside", machine.folder / "fine", machine.folder / ".env"):
        file.write_text("sample")
    with (machine.folder / "huge").open("wb") as huge:
        huge.truncate(2**30)
    (machine.folder / "up").symlink_to(tmp_path)
    sending = asyncio.create_task(agent.bot("send", "hi", "--file", "fine", "--file", "up/outside"))
    await agent.card.decide(False)
    assert "not allowed" in (await sending)[1]
    for path, words in {"up/outside": "not allowed", ".env": "not allowed", "huge": "larger than 50 MB"}.items():
        assert words in (await agent.bot("send", "hi", "--file", "fine", "--file", path))[1]
    assert (machine.server.uploads, machine.server.calls, len(agent.card.events("permission_asked"))) == ([], [], 1)


async def test_the_servers_refusal_is_passed_on_with_a_failing_exit(machine, agent):
    machine.server.answer = ToolAnswer(ok=False, text="Choose a mention.")
    assert await agent.bot("send", "hi") == (1, "Error: Choose a mention.")
    assert await agent.bot("send", "hi", "--file", ".git/HEAD") == (1, "Error: Choose a mention.")
    assert len(machine.server.calls) == 1
    code, said = await agent.bot("send", stdin=b"x" * 5_000_000)
    assert (code, "too long" in said) == (1, True)


async def test_files_that_an_answer_names_are_in_the_workspace_first(machine, agent):
    old, gone = machine.server.attach("old.txt", b"from the past"), File(id="gone", name="gone.txt", size=1)
    machine.server.answer = ToolAnswer(text="messages", files=[old, gone])
    code, said = await agent.bot("history")
    assert (code, gone.path in said, old.path in said) == (0, True, False)
    assert (machine.folder / old.path).read_bytes() == b"from the past"


async def test_skills_are_read_in_the_groups_language(machine):
    agent = await Agent.of(machine, language="zh")
    assert "- handoff: 把任务" in (await agent.bot("skill", "list"))[1]
    assert (await agent.bot("skill", "show", "orchestration"))[1].startswith("# 把工作分给多个 Bot")
    code, said = await agent.bot("skill", "show", "cooking")
    assert (code, "handoff, orchestration" in said) == (1, True)


async def test_only_the_seats_own_live_run_is_a_credential(machine, agent):
    await agent.finish()
    (machine.folder / "finished").unlink()
    other = await Agent.of(machine, seat="s2", workspace=machine.elsewhere())
    code, said = await agent.bot("bots")
    assert (code, "Your turn is over" in said) == (1, True)
    assert await other.bot("bots") == (0, "done")

    other.env["GONGGONG_SEAT"] = "s2"
    assert (await other.bot("bots"))[0] == 1
    del other.env["GONGGONG_SEAT"]
    assert "only for an agent inside a gonggong run" in (await other.bot("bots"))[1]
    await machine.runner.close()
    assert "this run is over" in (await agent.bot("bots"))[1]
    assert machine.server.calls == [("r2", Bots())]


async def test_the_path_gains_our_one_program_which_a_workspace_cannot_shadow(machine, agent):
    ours, rest = agent.env["PATH"].split(os.pathsep, 1)
    assert ([path.name for path in Path(ours).iterdir()], rest) == (["gonggong"], os.environ["PATH"])
    assert Path(agent.env["GONGGONG_SOCKET"]).parent.stat().st_mode & 0o077 == 0
    (machine.folder / "gonggong.py").write_text("print('an impostor')")
    assert await agent.bot("bots") == (0, "done")


def test_the_cli_loads_nothing_heavy():
    script = "import sys; sys.modules.update(django=None, pydantic=None, asyncio=None); import gonggong.__main__"
    done = subprocess.run([sys.executable, "-c", script, "bot", "bots"], env={}, capture_output=True, text=True)
    assert (done.returncode, "inside a gonggong run" in done.stderr) == (1, True)


async def test_a_deep_data_folder_with_odd_characters_works(home, tmp_path):
    machine = Machine(tmp_path / ("深 'deep' " * 12) / "data")
    await machine.start()
    card = await machine.run("[[run gonggong bot bots]] [[mcp bots]]")
    await machine.close()
    assert [step.output.strip() for step in card.steps] == ["done", "done"]


async def test_the_official_client_can_use_the_mcp_server(machine):
    card = machine.begin("[[servers]] [[wait finished]]")
    (entry,) = json.loads(await until(lambda: card.reply))
    env = {variable["name"]: variable["value"] for variable in entry["env"]}
    (machine.folder / "note.txt").write_text("hello")
    async with Client(StdioServerParameters(command=entry["command"], args=entry["args"], env=env)) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.is_error, result.content[0].text

        tools = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        assert list(tools) == ["send", "ask", "history", "quoted", "bots", "handoff", "schedule", "skill"]
        assert tools["handoff"]["required"] == ["bot", "task"]
        assert await call("send", files=["note.txt"], no_mention=True) == (False, "done")
        assert machine.server.uploads == [("note.txt", b"hello")]
        for tool, arguments, named in (
            ("handoff", {"bot": "qa"}, "task"),
            ("send", {"txet": ""}, "txet"),
            ("x", {}, "send"),
        ):
            failed, said = await call(tool, **arguments)
            assert (failed, named in said) == (True, True)
        await card.stop()
        assert (await call("bots"))[0]
    assert len(machine.server.calls) == 1


async def test_a_resumed_session_has_the_tools_and_they_ask_nobody(machine):
    first = await machine.run("hello")
    await machine.restart()
    card = await machine.run("[[mcp bots]] [[run gonggong bot send 'a; b' --no-mention]]", session=first.session)
    shell = await machine.run('`gonggong bot handoff qa "check it"`', agent="shell")
    assert (card.notices, card.reply, shell.reply) == ([], "result: done\n", "```\ndone\n```")
    assert [call.type for _, call in machine.server.calls] == ["bots", "send", "handoff"]


async def test_a_tool_call_counts_as_activity(machine):
    agent = await Agent.of(machine, stall_seconds=3)
    clock = machine.begin("[[sleep 4]]", seat="clock", workspace=machine.elsewhere())
    while not clock.events("ended"):
        await agent.bot("bots")
    assert (await agent.finish()).outcome == "completed"


async def test_uncommitted_work_is_looked_for_only_after_a_handoff(machine):
    handoff = "[[run gonggong bot handoff qa go]]"
    assert not (await machine.run(handoff)).ending.uncommitted
    assert not (await machine.run("[[touch new]]")).ending.uncommitted
    assert (await machine.run(handoff)).ending.uncommitted
