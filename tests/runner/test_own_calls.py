"""Which requests for permission the runner allows by itself. The shapes are those that real agents send."""

import shlex
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gonggong.runner.tools.recognition import Recognition, is_plain_call


def is_ours(*updates, title_is_command=False):
    recognition = Recognition()
    for update in updates:
        recognition.merge(update)
    return recognition.is_ours(title_is_command=title_is_command)


def shell(command, **more):
    return {"kind": "execute", "rawInput": {"command": command, **more}}


def codex_mcp(server, tool):
    return {"kind": "execute", "rawInput": {"server": server, "tool": tool}, "_meta": {"is_mcp_tool_call": True}}


@pytest.mark.parametrize(
    "command",
    [
        "gonggong bot bots",
        " gonggong  bot history --limit=5\n",
        "gonggong bot handoff 后端助手 看下日志，然后修复。",
        "gonggong bot send 'a; $(b) `c` > d\n| e' --no-mention",
        r"""gonggong bot send "it's \"fine\" & costs \$5" --mention Claude\ Code""",
        r"gonggong bot send 'it'\''s'",
        """/bin/bash -lc "gonggong bot handoff qa 'a b'" """,
        ["/usr/bin/zsh", "-c", "gonggong bot send 'a b'"],
    ],
)
def test_a_plain_call_is_ours(command):
    assert is_ours(shell(command, description="Sample"))


@pytest.mark.parametrize(
    "command",
    [
        *(f"gonggong bot bots{tail}" for tail in ("; ls", " && ls", " | cat", "\nls", " &", " > a", " < a", " <(ls)")),
        *(f"gonggong bot send {word}" for word in ("$(ls)", "`ls`", '"$(ls)"', '"`ls`"', '"$HOME"', "*", "'a", "$'a'")),
        "gonggong bot send a #'\nls\n'",
        r'gonggong bot send "\\"; ls; echo "\\"',
        "PATH=. gonggong bot bots",
        "env gonggong bot bots",
        "./gonggong bot bots",
        "gonggong serve",
        "gonggong bots",
        "'gonggong bot x/program'",
        "./bash -c 'gonggong bot bots'",
        "bash -c 'gonggong bot bots; ls'",
        "bash -c 'gonggong bot bots' ; ls",
        r'bash -c "gonggong bot send \`ls\`"',
        f"gonggong bot send {'x' * 200_000}; ls",
    ],
    ids=lambda command: command[:50],
)
def test_anything_more_still_asks(command):
    assert not is_ours(shell(command) | {"title": command})


def test_each_agents_way_of_naming_our_tools_is_known():
    assert is_ours({"kind": "other", "title": "gonggong_handoff"})
    assert is_ours({"kind": "other", "title": "{}", "_meta": {"toolName": "mcp__gonggong__send"}})
    assert is_ours({"_meta": {"claudeCode": {"toolName": "mcp__gonggong__send"}}}, {"kind": "other"})
    assert is_ours(codex_mcp("gonggong", "send"), {"kind": "execute"})
    assert is_ours(shell(shlex.quote("gonggong bot send 'a!'")) | {"title": "gonggong bot send 'a!'"})
    assert is_ours({"kind": "execute", "title": "gonggong bot bots"}, title_is_command=True)


@pytest.mark.parametrize(
    "updates",
    [
        *([{"title": name}] for name in ("mcp__gonggong2__send", "mcp__gonggong__x__send", "gonggong_x_send", "send")),
        [{"title": "mcp__gonggong__send", "name": "mcp__other__send"}],
        [{"kind": "edit", "title": "gonggong_send"}],
        [shell("gonggong_send") | {"title": "gonggong_send"}],
        [codex_mcp("gonggong-2", "send")],
        [codex_mcp("gonggong", "send") | {"_meta": {}}],
        [shell("gonggong bot bots") | {"kind": "other"}],
        [shell("gonggong bot bots", env={"PATH": "."})],
        [shell("gonggong bot bots") | {"title": "gonggong bot bots"}, shell("ls")],
        [{"kind": "execute", "title": "gonggong bot bots"}],
    ],
)
def test_a_look_alike_still_asks(updates):
    assert not is_ours(*updates)


async def test_a_compound_command_waits_for_a_person(machine):
    card = machine.begin("[[run gonggong bot bots && touch made]]")
    await card.decide(False)
    await card.ended()
    assert (machine.server.calls, (machine.folder / "made").exists()) == ([], False)


PIECES = [
    "'",
    '"',
    "\\",
    " ",
    "a",
    "'; other; '",
    '"; other; "',
    "'`other`'",
    '"\\$(other)"',
    "\\\n",
    "'\nother\n'",
    "#",
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_bash_runs_nothing_else_for_a_call_that_counts_as_plain(tail):
    if is_plain_call(command := f"gonggong bot send {tail}"):
        script = f"gonggong() {{ echo ours; }}; other() {{ echo other >&2; }}; {command}"
        done = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
        assert (done.stdout, done.stderr) == ("ours\n", "")
