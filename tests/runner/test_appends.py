import json

import pytest

from gonggong.protocol.orders import Append
from gonggong.runner import conversation
from tests.runner.machine import is_running, pid_in, until

WORKING = "[[think working]] [[wait never]]"
LONG_COMMAND = "[[run echo $$ > pid; exec sleep 600]]"


async def working(machine, script=WORKING, **fields):
    card = machine.begin(script, **fields)
    await until(lambda: card.steps or card.reply)
    return card


async def test_an_append_interrupts_and_the_same_agent_goes_on_in_a_new_part(machine):
    card = await working(machine, "[[touch kept]] [[pid]] [[wait never]]")
    pid = card.reply
    card.append("a", "[[pid]] [[say  again]]", context=["quoted"])
    await card.ended()
    assert (card.outcome, card.reply, card.settled) == ("completed", f"{pid} again", [("a", True)])
    assert [(step.kind, step.output) for step in card.steps] == [("text", pid)]
    assert card.events("text")[-1].part == 1
    assert machine.prompts(card)[1][1:] == ["quoted", "[[pid]] [[say  again]]"]
    assert (machine.folder / "kept").exists()


async def test_a_pending_request_is_withdrawn_and_a_late_allow_does_nothing(machine):
    card = machine.begin("[[write a.txt hello]]")
    first = await card.asked()
    card.append("a", "[[write b.txt hello]]")
    second = await card.asked(2)
    await card.decide(True, 1)
    await card.decide(True, 2)
    await card.ended()
    assert [event.key for event in card.events("permission_withdrawn")] == [first.key] != [second.key]
    assert [step.status for step in card.steps] == ["failed", "completed"]
    assert [path.name for path in machine.folder.glob("*.txt")] == ["b.txt"]


@pytest.mark.parametrize(
    ("quirks", "script"), [("", LONG_COMMAND), ("leave-commands", LONG_COMMAND), ("", f"[[deaf]] {LONG_COMMAND}")]
)
async def test_a_running_command_is_ended_and_the_conversation_kept(machine, monkeypatch, quirks, script):
    monkeypatch.setattr(conversation, "INTERRUPT_SECONDS", 1)
    machine.configure(quirks)
    card = machine.begin(f"apple {script}")
    await card.decide(True)
    pid = await pid_in(machine.folder / "pid")
    card.append("a", "[[recall apple]] [[wait go]]")
    await until(lambda: card.settled)
    assert not is_running(pid)
    (machine.folder / "go").touch()
    await card.ended()
    assert (card.outcome, card.reply, card.notices) == ("completed", "recall=yes", [])
    assert [step.status for step in card.steps] == ["failed"]


async def test_an_agent_that_must_restart_and_cannot_resume_is_told_everything_again(machine):
    machine.configure("leave-commands,no-resume")
    card = machine.begin(LONG_COMMAND, context=["role"])
    await card.decide(True)
    await pid_in(machine.folder / "pid")
    card.append("a", "more")
    await card.ended()
    (prompt,) = machine.prompts(card)
    assert [block for block in prompt if len(block) < 50] == ["role", LONG_COMMAND, "more"]
    assert (card.outcome, card.notices, card.settled) == ("completed", ["conversation_restarted"], [("a", True)])


@pytest.mark.parametrize("starting", [True, False])
async def test_several_appends_all_arrive_in_order_and_once(machine, starting):
    card = machine.begin(WORKING) if starting else await working(machine)
    for key in "aabca":
        card.append(key, f"[[say {key}]]")
    await card.ended()
    card.append("late", "hello")
    machine.runner.accept(Append(run="unknown", key="a", request="hello"))
    heard = [block for prompt in machine.prompts(card) for block in prompt if block.startswith("[[")]
    assert heard == [WORKING, "[[say a]]", "[[say b]]", "[[say c]]"]
    assert (card.reply, card.settled) == ("c", [("a", True), ("b", True), ("c", True)])


async def test_words_that_got_no_response_are_said_again_with_the_next(machine):
    card = await working(machine)
    card.append("a", "[[touch given]] [[wait never]]")
    await until((machine.folder / "given").exists)
    assert card.settled == []
    card.append("b", "[[prompt]]")
    await card.ended()
    assert [block for block in json.loads(card.reply) if "[[" in block] == [
        "[[touch given]] [[wait never]]",
        "[[prompt]]",
    ]
    assert card.settled == [("a", True), ("b", True)]


async def test_a_silent_but_normal_end_takes_the_append(machine):
    card = await working(machine)
    card.append("a", "[[end end_turn]]")
    assert (await card.ended()).settled == [("a", True)]


@pytest.mark.parametrize(
    ("script", "outcome"), [("[[crash 1]]", "agent_crashed"), ("[[usage 5]] [[wait no]]", "stalled")]
)
async def test_an_append_that_was_never_answered_is_not_reported(machine, script, outcome):
    card = await working(machine, stall_seconds=2)
    card.append("a", script)
    await card.ended()
    assert (card.outcome, card.settled) == (outcome, [])


@pytest.mark.parametrize("steer", [False, True])
async def test_an_append_that_races_the_end_is_taken_if_and_only_if_it_was_heard(machine, steer):
    machine.configure("steering")
    session = (await machine.run("hello")).session
    for attempt in range(30):
        card = await working(machine, f"[[think working]] [[sleep {attempt / 3000}]]", session=session)
        card.append("a", f"race {attempt}", steer=steer)
        await card.ended()
        heard = sum(prompt[-1] == f"race {attempt}" for prompt in machine.prompts(card))
        assert (card.outcome, heard) == ("completed", card.settled.count(("a", True)))


async def test_a_stop_outranks_an_append(machine):
    card = await working(machine)
    card.append("a", "[[touch made]]")
    await card.stop()
    assert (card.outcome, card.settled, (machine.folder / "made").exists()) == ("stopped", [], False)


async def test_an_append_is_never_a_command(machine):
    machine.configure("commands")
    card = await working(machine)
    card.append("a", "/review [[say plain words]]")
    assert (await card.ended()).reply == "plain words"


async def test_steering_lets_the_step_finish(machine):
    machine.configure("steering")
    card = machine.begin("[[write a.txt hello]] [[say done]]")
    await card.asked()
    card.append("a", "[[say steered and ]]", steer=True)
    await machine.run("hello", seat="clock", workspace=machine.elsewhere())
    await card.decide(True)
    await card.ended()
    assert (card.outcome, card.reply, card.settled) == ("completed", "steered and done", [("a", True)])
    assert (card.steps[0].status, card.events("permission_withdrawn")) == ("completed", [])


async def test_a_steer_that_comes_while_the_agent_starts_joins_the_first_prompt(machine):
    machine.configure("steering")
    card = machine.begin("[[steered]] [[say  two]]")
    card.append("a", "[[say one]]", steer=True)
    await card.ended()
    assert (card.reply, card.settled) == ("one two", [("a", True)])


@pytest.mark.parametrize("quirks", ["", "steering-too-late"])
async def test_an_agent_that_cannot_be_steered_says_so_at_once(machine, quirks):
    machine.configure(quirks)
    card = await working(machine)
    card.append("a", "hello", steer=True)
    assert await until(lambda: card.settled) == [("a", False)]
    assert (len(machine.prompts(card)), card.events("ended")) == (1, [])


async def test_stuck_run(machine):
    machine.configure("steering")
    card = await working(machine, stall_seconds=1.5)
    card.append("a", "one", steer=True)
    card.append("b", "two", steer=True)
    await card.ended()
    assert (card.outcome, card.settled) == ("stalled", [])


async def test_an_interruption_does_not_lose_a_steer_that_was_still_unread(machine):
    machine.configure("steering")
    card = await working(machine, "[[slow 60000 0.01]]")
    card.append("a", "steered words", steer=True)
    await until(lambda: card.settled)
    card.append("b", "[[prompt]]")
    await card.ended()
    assert "steered words" in json.loads(card.reply)
    assert card.settled == [("a", True), ("b", True)]
