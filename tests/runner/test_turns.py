import asyncio
import json
import shutil
import sys

import pytest

from gonggong.protocol.calls import ListAgents
from gonggong.protocol.orders import Decide, StopRun
from gonggong.runner import conversation
from tests.runner.machine import Machine, is_running, until


async def test_the_inventory_comes_first_and_can_be_asked_for(machine):
    inventory = await machine.runner.answer(ListAgents())
    assert machine.reports[0] == inventory
    assert {"mock", "shell"} <= {agent.name for agent in inventory.agents}


async def test_the_prompt_is_the_context_and_then_the_request(machine):
    card = await machine.run("[[prompt]]", context=["role", "背景"], recap="unused")
    assert json.loads(card.reply)[1:] == ["role", "背景", "[[prompt]]"]
    assert (card.outcome, card.ending.branch) == ("completed", "main")


async def test_repeated_and_stray_orders_change_nothing(machine):
    card = machine.begin("hello")
    machine.runner.accept(card.order)
    await card.ended()
    for order in card.order, StopRun(run="r1"), StopRun(run="unknown"), Decide(run="r1", key="1", allow=True):
        machine.runner.accept(order)
    await machine.run("again", session=card.session)
    assert [prompt[-1] for prompt in machine.prompts(card)] == ["hello", "again"]


async def test_an_agent_stays_warm_then_stops_when_idle_and_resumes(machine):
    first = await machine.run("apple [[pid]]")
    second = await machine.run("[[pid]]", session=first.session, idle_seconds=0)
    assert second.reply == first.reply
    await until(lambda: not is_running(first.reply))
    third = await machine.run("[[recall apple]]", session=first.session)
    assert (third.reply, third.session, third.notices) == ("recall=yes", first.session, [])


async def test_a_turn_that_meets_the_idle_stop_still_runs(machine):
    session = (await machine.run("apple", idle_seconds=0)).session
    for _ in range(3):
        assert (await machine.run("[[recall apple]]", session=session, idle_seconds=0)).reply == "recall=yes"


async def test_no_session_means_a_new_conversation(machine):
    first = await machine.run("apple")
    second = await machine.run("[[recall apple]]")
    assert second.reply == "recall=no"
    assert second.session != first.session


async def test_a_changed_launch_restarts_the_agent(machine):
    first = await machine.run("[[pid]]")
    machine.configure(SAMPLE="new")
    second = await machine.run("[[env]]", session=first.session)
    assert json.loads(second.reply)["SAMPLE"] == "new"
    assert second.session == first.session
    assert not is_running(first.reply)


@pytest.mark.parametrize("quirks", ["replay", "load-only"])
async def test_history_replayed(machine, quirks):
    machine.configure(quirks)
    first = await machine.run("apple")
    await machine.restart()
    second = await machine.run("[[recall apple]]", session=first.session)
    assert [report.event.type for report in second.reports] == ["abilities", "text", "ended"]
    assert second.reply == "recall=yes"


@pytest.mark.parametrize("quirks", ["", "false-resume", "no-resume", "crash-on-resume"])
async def test_dead_session_id(machine, quirks):
    machine.configure(quirks)
    first = await machine.run("hello")
    await machine.restart()
    shutil.rmtree(machine.sessions)
    second = await machine.run("[[prompt]]", session=first.session, recap="history", context=["role"])
    recap, guidance, *rest = json.loads(second.reply)
    assert (recap, "gonggong bot" in guidance, rest) == ("history", True, ["role", "[[prompt]]"])
    assert (second.outcome, second.notices) == ("completed", ["conversation_restarted"])
    assert second.session != first.session
    third = await machine.run("[[recall history]]", session=second.session)
    assert (third.reply, third.notices) == ("recall=yes", [])


async def test_a_conversation_is_restarted_only_once(machine):
    machine.configure("false-resume")
    card = await machine.run("[[end refusal]]", session="gone")
    assert (card.outcome, card.notices) == ("agent_refused", ["conversation_restarted"])


@pytest.mark.parametrize("session", ["", "earlier"])
async def test_being_signed_out_is_not_a_lost_session(machine, session):
    machine.configure("signed-out")
    card = await machine.run("hello", session=session)
    assert (card.outcome, card.session, card.notices) == ("agent_auth", session, [])


@pytest.mark.parametrize("quirks", ["", "old-settings"])
async def test_mode_and_model_are_set_on_new_and_resumed_sessions(machine, quirks):
    machine.configure(quirks, mode="ask")
    first = await machine.run("[[settings]]", model="mock-large")
    assert json.loads(first.reply) == {"session": first.session, "mode": "ask", "model": "mock-large"}
    await machine.restart()
    same = {"model": "mock-large", "session": first.session}
    drift = '[[update {"sessionUpdate": "current_mode_update", "currentModeId": "auto"}]]'
    assert (await machine.run(f"[[settings]] {drift}", **same)).reply == first.reply
    assert (await machine.run("[[settings]]", **same)).reply == first.reply

    unknown = await machine.run("hello", model="mock-huge")
    assert unknown.outcome == "model_unknown"
    assert unknown.ending.reason.params["offered"] == "mock-small, mock-large"


async def test_nothing_runs_in_a_mode_that_would_not_ask(machine):
    machine.configure("stuck-mode", mode="ask")
    assert (await machine.run("[[touch made]]")).outcome == "mode_refused"
    assert not (machine.folder / "made").exists()


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("[[auth]]", "agent_auth"),
        ("[[error Internal error: 401 bad key]]", "agent_auth"),
        ("[[error overloaded]]", "agent_error"),
        ("[[end refusal]]", "agent_refused"),
        ("[[end max_tokens]]", "max_tokens"),
        ("[[end cancelled]]", "agent_cancelled"),
        ("[[end unheard_of]]", "agent_error"),
        ("[[crash 0]]", "agent_crashed"),
    ],
)
async def test_a_failure_keeps_the_words_so_far_and_the_conversation(machine, script, code):
    card = await machine.run(f"apple [[say so]] [[say  far]] {script}")
    assert (card.outcome, card.reply) == (code, "so far")
    assert (await machine.run("[[recall apple]]", session=card.session)).reply == "recall=yes"


async def test_a_crash_tells_its_exit_code_and_last_words_but_no_secret(machine):
    machine.configure(SAMPLE_API_KEY="sample-key-123")
    crash = (await machine.run("[[noise 2000000]] [[crash 7 rejected sample-key-123]]")).ending.reason
    assert crash.params["exit_code"] == "7"
    assert crash.params["detail"].endswith("rejected [secret]")
    assert len(crash.params["detail"]) <= 2000
    assert (await machine.run("[[error sample-key-123 is odd]]")).ending.reason.params["detail"] == "[secret] is odd"


async def test_an_agent_that_cannot_start_fails_the_run(machine, tmp_path):
    assert (await machine.run("hello", agent="unheard-of")).ending.state == "failed"
    machine.configure(command=[sys.executable, "-c", "raise SystemExit('bad flag')"])
    assert (await machine.run("hello")).ending.reason.params["detail"] == "bad flag"
    broken = tmp_path / "broken"
    broken.write_text("#!/no/such/interpreter\n")
    broken.chmod(0o755)
    machine.configure(command=[str(broken)])
    assert (await machine.run("hello")).outcome == "agent_not_started"


async def test_a_start_that_hangs_fails_the_run(machine, monkeypatch):
    monkeypatch.setattr(conversation, "START_SECONDS", 0.3)
    machine.configure("hang")
    assert (await machine.run("hello")).outcome == "agent_start_hung"


async def test_late_reply(machine):
    first = await machine.run("[[deaf]] [[wait go]] [[say late]]", stall_seconds=0.5)
    assert first.outcome == "stalled"
    second = machine.begin("[[think waiting]] [[wait go]] [[say second]]", session=first.session)
    await until(lambda: second.steps)
    (machine.folder / "go").touch()
    await second.ended()
    assert (first.reply, second.reply, second.outcome) == ("", "second", "completed")


async def test_an_open_command_has_its_own_stall_limit_and_a_person_has_none(machine):
    card = machine.begin("[[run touch asked; sleep 600]]", command_stall_seconds=0.5)
    await card.asked()
    await machine.run("[[sleep 0.7]]", seat="clock", workspace=machine.elsewhere())
    assert not card.events("ended")
    await card.decide(True)
    await card.ended()
    assert (card.outcome, card.ending.reason.params["seconds"]) == ("stalled", "0.5")


async def test_it_works_on_a_loop_outside_the_main_thread(home, tmp_path):
    async def serve():
        other = Machine(tmp_path / "other")
        await other.start()
        card = await other.run("[[say hi]] [[crash 3]]")
        await other.close()
        return card.reply, card.ending.reason.params["exit_code"]

    assert await asyncio.to_thread(asyncio.run, serve()) == ("hi", "3")
