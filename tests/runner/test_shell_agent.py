import pytest

from gonggong.protocol.base import MAX_REPLY
from gonggong.runner.shell_agent import command_in, reply_for
from tests.runner.machine import is_running, pid_in, until


async def test_it_asks_and_then_runs_the_request_in_the_workspace(machine):
    card = machine.begin("`echo 你好 > note; cat note -`", agent="shell", context=["touch context"])
    asked = await card.asked()
    assert (asked.kind, asked.preview) == ("execute", "echo 你好 > note; cat note -")
    assert not (machine.folder / "note").exists()
    await card.decide(True)
    await card.ended()
    assert (card.outcome, card.reply) == ("completed", "```\n你好\n```")
    assert [(step.output, step.exit_code) for step in card.steps] == [("你好\n", 0)]
    assert sorted(path.name for path in machine.folder.iterdir()) == [".git", "note"]

    same = {"agent": "shell", "session": card.session}
    denied = machine.begin("touch denied", **same)
    await denied.decide(False)
    await denied.ended()
    assert (denied.outcome, denied.steps[0].status) == ("completed", "failed")
    assert not (machine.folder / "denied").exists()

    failing = await machine.allow(r"printf 'a\0\xff' >&2; exit 3", **same)
    assert failing.reply == "```\na\ufffd\ufffd\n```\n\nExit code 3"
    assert (failing.steps[0].status, failing.steps[0].exit_code) == ("failed", 3)

    flood = await machine.allow("seq 1000000", **same)
    assert flood.reply.startswith("```\n1\n2\n")
    assert flood.reply.endswith("\n1000000\n```")
    assert "characters omitted" in flood.reply

    background = await machine.allow("sleep 600 & echo $! > pid", **same)
    assert background.reply == "(no output)"
    assert is_running(await pid_in(machine.folder / "pid"))


async def test_output_streams_and_a_stop_ends_the_command_but_not_the_session(machine):
    card = machine.begin("echo started; sleep 600 & echo $! > pid; wait", agent="shell")
    await card.decide(True)
    await until(lambda: card.steps[0].output == "started\n")
    pid = await pid_in(machine.folder / "pid")
    assert (await card.stop()).outcome == "stopped"
    assert not is_running(pid)

    after = await machine.run("", agent="shell", session=card.session)
    assert (after.outcome, after.session, after.notices) == ("completed", card.session, [])
    assert not after.steps


@pytest.mark.parametrize(
    ("request_text", "command"),
    [
        (" ls -l ", "ls -l"),
        ("`ls`", "ls"),
        ("``echo `date` ``", "echo `date`"),
        ("```sh\ncd src\nls\n```", "cd src\nls"),
        ("```\nls\n```", "ls"),
        ("```ls```", "ls"),
        ("`which ls` `pwd`", "`which ls` `pwd`"),
        ("echo `pwd`", "echo `pwd`"),
    ],
)
def test_only_surrounding_backticks_are_stripped(request_text, command):
    assert command_in(request_text) == command


def test_output_cannot_close_its_fence():
    assert reply_for("```\n# title\n", 0) == "````\n```\n# title\n````"
    assert len(reply_for("`" * 30_000, 1)) < MAX_REPLY
