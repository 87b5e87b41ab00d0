"""An agent's own commands, and the guidance that it gets on ours."""

import json
import sys

import pytest
import tomlkit

from gonggong.runner.advertised import MAX_COMMANDS
from tests.runner.machine import MOCK_AGENT, until


def abilities(card):
    return [(event.steering, [command.name for command in event.commands]) for event in card.events("abilities")]


async def test_abilities_are_told_in_the_first_turn_and_when_they_change(machine):
    machine.configure("steering,commands")
    first = await machine.run("hello")
    assert abilities(first) == [(True, ["compact", "review"])]
    assert abilities(await machine.run("[[commands compact review]]", session=first.session)) == []
    assert abilities(await machine.run("[[commands plan]]", session=first.session)) == [(True, ["plan"])]


async def test_commands_that_come_between_turns_are_told_in_the_next(machine):
    update = {"sessionUpdate": "available_commands_update", "availableCommands": [{"name": "late"}]}
    line = json.dumps({"jsonrpc": "2.0", "method": "session/update", "params": {"update": update}})
    (machine.folder / "line").write_text(f"{line}\n")
    first = await machine.run("[[later go line]]")
    (machine.folder / "go").touch()
    await until(lambda: not (machine.folder / "line").exists())
    assert abilities(await machine.run("hello", session=first.session)) == [(False, ["late"])]


async def test_advertised_commands_are_bounded(machine):
    odd = [{"name": name} for name in ("", "two words", "x" * 100, "nul\0", 7)]
    many = [{"name": f"/c{number}", "description": "d" * 5000} for number in range(300)]
    update = {"sessionUpdate": "available_commands_update", "availableCommands": odd + many}
    commands = (await machine.run(f"[[update {json.dumps(update)}]]")).events("abilities")[-1].commands
    assert [command.name for command in commands] == [f"c{number}" for number in range(MAX_COMMANDS)]
    assert len(commands[0].description) <= 300


async def test_a_command_is_the_prompts_only_block(machine):
    machine.configure("commands")
    card = await machine.run("/review main", command="agent", context=["role"])
    assert (machine.prompts(card), card.reply) == ([["/review main"]], "ran /review main")


async def test_a_compaction_that_says_nothing_gets_a_notice(machine):
    machine.configure("commands")
    first = await machine.run("[[usage 150000]]")
    card = await machine.run("/compact", command="compact", session=first.session)
    assert (card.outcome, card.notices, card.events("context")[0].used) == ("completed", ["compacted"], 40000)


async def test_compacting_uses_the_agents_own_command(machine):
    first = await machine.run("[[commands compress]]")
    card = await machine.run("/compact keep the plan", command="compact", session=first.session)
    assert (card.reply, card.notices) == ("ran /compress keep the plan", [])


async def test_an_agent_that_lists_no_commands_is_simply_asked_to_compact(machine):
    assert machine.prompts(await machine.run("", command="compact")) == [["/compact"]]


async def test_an_agent_with_no_way_to_compact_says_so(machine):
    first = await machine.run("[[commands review]]")
    assert (await machine.run("/compact", command="compact", session=first.session)).outcome == "compact_unsupported"
    assert (await machine.run("/compact", command="compact", agent="shell")).outcome == "compact_unsupported"


async def test_a_recap_that_a_command_could_not_carry_goes_with_the_next_prompt(machine):
    first = await machine.run("/review", command="agent", session="gone", recap="history")
    await machine.run("hello", session=first.session)
    assert [prompt[0] for prompt in machine.prompts(first)] == ["/review", "history"]


async def test_guidance_comes_first_and_again_only_when_it_may_be_lost_or_has_changed(machine):
    machine.configure("commands")
    session = ""

    async def guidance(script="hello", **fields):
        nonlocal session
        card = await machine.run(script, session=session, **fields)
        session = card.session
        return "".join(machine.prompts(card)[-1][:-1])

    assert "gonggong bot handoff" in await guidance("[[error overloaded]]")
    assert "- orchestration: Split" in await guidance(idle_seconds=0)
    assert await guidance() == ""
    assert await guidance("/compact", command="compact") == ""
    assert await guidance("[[usage 190000]]") != ""
    assert await guidance("[[usage 20000]]") == ""
    assert await guidance() != ""
    assert "- orchestration: 把" in await guidance(language="zh")
    without = await guidance(language="zh", skills="off")
    assert ("gonggong bot handoff" in without, "orchestration" in without) == (True, False)
    assert "orchestration" in await guidance(skills="global")  # this agent has no folder for skills


@pytest.mark.parametrize("writable", [True, False])
async def test_global_skills_are_installed_for_the_agent_or_else_go_inline(machine, home, writable):
    entry = {"command": [sys.executable, str(MOCK_AGENT)], "mode": ""}
    (machine.data / "machine.toml").write_text(tomlkit.dumps({"agents": {"claude": entry}}))
    if not writable:
        (home / ".claude").write_text("in the way")
    card = await machine.run("[[prompt]]", agent="claude", skills="global")
    assert ("orchestration" in json.loads(card.reply)[0]) != writable
    installed = sorted(home.glob(".claude/skills/*/SKILL.md"))
    assert [file.read_text().splitlines()[1] for file in installed] == writable * [
        "name: gonggong-handoff",
        "name: gonggong-orchestration",
    ]
