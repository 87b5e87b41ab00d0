import json

import pytest

from tests.runner.machine import until


def ask(call, **params):
    return f"[[ask {json.dumps({'toolCall': {'toolCallId': '1', **call}, **params}, indent=1)}]]"


@pytest.mark.parametrize("allow", [True, False])
async def test_an_edit_shows_its_diff_and_waits(machine, allow):
    card = machine.begin("[[write a.txt hello\n]]")
    asked = await card.asked()
    assert (asked.kind, asked.title) == ("edit", "Write a.txt")
    assert asked.preview == "--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1,1 @@\n+hello\n"
    await card.decide(allow)
    await card.decide(not allow)
    await card.ended()
    assert (machine.folder / "a.txt").exists() == allow
    assert (card.outcome, card.steps[0].status) == ("completed", "completed" if allow else "failed")
    assert not card.events("permission_withdrawn")


async def test_the_preview_is_the_whole_command_or_else_the_input(machine):
    command = "echo " + "x" * 30_000 + " > end"
    card = machine.begin(f"[[run {command}]] {ask({'rawInput': {'url': '文档'}})}")
    assert (await card.decide(True, 1)).preview == command
    assert json.loads((await card.decide(True, 2)).preview) == {"url": "文档"}


@pytest.mark.parametrize(("allow", "option"), [(True, "option-allow_once"), (False, "option-reject_once")])
async def test_a_decision_holds_only_once(machine, allow, option):
    card = machine.begin(ask({}))
    await card.decide(allow)
    assert json.loads((await card.ended()).reply)["optionId"] == option


async def test_always_is_not_chosen_even_when_there_is_nothing_else(machine):
    card = await machine.allow(ask({}, options=[{"optionId": "a", "name": "Always", "kind": "allow_always"}]))
    assert json.loads(card.reply) == {"outcome": "cancelled"}
    assert (card.notices, card.steps[0].status) == (["allow_once_unavailable"], "failed")


async def test_a_turn_cancelled_by_a_denial_completes_with_a_notice(machine):
    machine.configure("deny-cancels")
    card = machine.begin("[[run touch asked]]")
    await card.decide(False)
    await card.ended()
    assert (card.outcome, card.notices) == ("completed", ["ended_after_denial"])


async def test_a_stop_withdraws_the_request_and_a_late_allow_does_nothing(machine):
    card = machine.begin("[[write a.txt hello]]")
    asked = await card.asked()
    await card.stop()
    await card.decide(True)
    assert [event.key for event in card.events("permission_withdrawn")] == [asked.key]
    assert (card.outcome, card.steps[0].status) == ("stopped", "failed")
    assert not (machine.folder / "a.txt").exists()


async def test_an_agent_can_take_its_request_back(machine):
    card = machine.begin("[[withdraw go]] [[wait never]]")
    asked = await card.asked()
    (machine.folder / "go").touch()
    assert [event.key for event in await until(lambda: card.events("permission_withdrawn"))] == [asked.key]
    assert not card.events("ended")
