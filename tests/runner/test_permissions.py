import json

import pytest

from gonggong.protocol.base import MAX_PREVIEW
from gonggong.protocol.orders import SetPolicy
from gonggong.protocol.policy import DenyRule, Policy
from tests.runner.machine import SAMPLE_TOKEN, until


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


def policy(mode="ask", **deny):
    return Policy(mode=mode, deny=[DenyRule(kind=kind, pattern=pattern) for kind, pattern in deny.items()])


def execute(command):
    return ask({"toolCallId": command[:20], "kind": "execute", "rawInput": {"command": command}})


def rejections(card):
    return "".join([*(step.output for step in card.steps), card.reply]).count("reject_once")


async def test_what_the_mode_passes_asks_nobody(machine):
    reading = await machine.run("[[run ls]]")
    editing = await machine.run("[[write a.txt hello]]", policy=policy("auto"))
    assert not reading.events("permission_asked") + editing.events("permission_asked")
    assert (reading.steps[0].status, (machine.folder / "a.txt").read_text()) == ("completed", "hello")


async def test_a_deny_rule_refuses_with_a_notice_even_the_bots_own_tools(machine):
    rules = policy("yolo", edit="a.txt", command="gonggong bot handoff *", tool="mcp__gonggong__send")
    for script in ("[[write a.txt hello]]", "[[run gonggong bot handoff qa go]]", "[[mcp send]]"):
        card = await machine.run(script, policy=rules)
        assert (card.reply, card.notices, card.events("permission_asked")) == ("denied", ["policy_denied"], [])
        assert card.events("notice")[0].notice.params["rule"] in [rule.pattern for rule in rules.deny]
    assert ((machine.folder / "a.txt").exists(), machine.server.calls) == (False, [])


async def test_a_dangerous_command_and_a_plan_ask_in_every_mode_and_offer_no_grant(machine):
    card = machine.begin(
        f"{execute('git push --force')} [[propose 1. Do it]]", policy=Policy(mode="yolo", conversation=True)
    )
    command, plan = await card.decide(False, 1), await card.decide(True, 2)
    assert (command.dangerous, command.scope, command.why is None) == (True, None, False)
    assert (plan.kind, plan.preview, plan.scope) == ("switch_mode", "1. Do it", None)


async def test_a_new_policy_holds_for_the_next_action_and_not_for_the_one_that_waits(machine):
    card = machine.begin("[[run touch a]] [[run touch a]] [[run touch b]]")
    first = await card.asked()
    machine.runner.accept(SetPolicy(run=card.order.run, policy=Policy(grants=[first.scope.key])))
    assert not card.events("permission_withdrawn")
    await card.decide(True)
    assert (await card.asked(2)).preview == "touch b"


async def test_a_refused_action_does_not_ask_again_in_the_same_run(machine):
    card = machine.begin("".join(map(execute, ["touch a", "touch a", "touch a", "touch b"])))
    await card.decide(False)
    assert (await card.decide(True, 2)).preview == "touch b"
    assert (rejections(await card.ended()), card.notices) == (3, ["refused_again"])
    assert (await machine.begin(execute("touch a")).asked()).preview == "touch a"


async def test_another_change_to_a_refused_file_asks(machine):
    def edit(text):
        return ask({"kind": "edit", "content": [{"type": "diff", "path": "a.txt", "newText": text}]})

    card = machine.begin(edit("one") + edit("one") + edit("two"))
    await card.decide(False)
    assert "+two" in (await card.asked(2)).preview


async def test_a_command_too_long_to_show_is_refused(machine):
    padded = ask({"kind": "execute", "rawInput": {"command": "ls", "env": "x" * MAX_PREVIEW}})
    card = await machine.run(execute("touch " + "x " * MAX_PREVIEW) + padded, policy=policy("yolo"))
    assert (card.notices, rejections(card)) == (["policy_too_long", "command_too_long"], 2)


async def test_nothing_in_a_request_shows_a_secret(machine):
    asked = await machine.begin(execute(f"deploy --token {SAMPLE_TOKEN}")).asked()
    assert asked.scope.label.startswith("deploy --token")
    assert SAMPLE_TOKEN not in asked.model_dump_json()


async def test_of_several_ways_to_allow_a_plan_the_one_that_goes_on_asking_is_taken(machine):
    kinds = {"restore_previous": "allow_once", "proceed_always": "allow_always", "proceed_once": "allow_once"}
    options = [{"optionId": name, "kind": kind} for name, kind in kinds.items()]
    card = await machine.allow(ask({"kind": "switch_mode"}, options=options))
    assert json.loads(card.reply)["optionId"] == "proceed_once"


async def test_an_agent_that_leaves_our_mode_is_moved_back_within_the_turn(machine):
    machine.configure(mode="ask")
    change = json.dumps({"sessionUpdate": "current_mode_update", "currentModeId": "auto"})
    assert (await machine.run(f"[[update {change}]] [[mode ask]]", stall_seconds=30)).outcome == "completed"
