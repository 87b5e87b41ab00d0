import shlex
import subprocess
from pathlib import Path

import pytest

from tests.harness.waiting import eventually


def handoff(name, task):

    return f"[[run gonggong bot handoff {name} {shlex.quote(task)}]]"


@pytest.fixture
def reviewer(owner, group):
    return owner.add_bot(group, "reviewer")


def test_a_bots_plain_mention_starts_nothing(room, member, reviewer):
    run = room.finish(room.ask(member, "@dev [[say Over to `@dev` and @revie]] [[say wer.]]"))
    assert len(room.settled()) == 1
    assert member.get(f"/messages/{run['card']}")["mentions"] == [reviewer]


def test_the_target_starts_once_the_run_completes_and_is_told_where_the_work_is(
    room, server, owner, member, group, bot, reviewer, gate
):
    folder = owner.seat(group, bot)["workspace"]["path"]
    for command in (["switch", "-qc", "fix-login"], ["commit", "-qm", "Sample", "--allow-empty"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=folder, text=True).strip()
    task = f"review {gate.parent.name}"
    first = room.ask(member, f"@dev {handoff('Reviewer', task)} [[wait {gate}]] [[say Fixed.]]")
    eventually(lambda: owner.run(first)["handoffs"])
    assert len(room.runs()) == 1
    gate.touch()

    sender, target = room.settled()

    assert [target[field] for field in ("bot", "hop", "requester", "handed_by")] == [reviewer, 1, member.id, "dev"]
    assert (target["chain"], target["parent"], sender["handoffs"][0]["run"]) == (first, first, target["id"])
    assert ("dev", f"@reviewer {task}") in [(line.author, line.text) for line in room.lines()]
    assert owner.all(f"/runs/{first}/approvals") == []
    (prompt,) = (blocks for blocks in server.prompts() if blocks[-1] == task)
    assert all(part in "\n".join(prompt) for part in (folder, "fix-login", commit, "Fixed."))


@pytest.mark.parametrize("ending", ["failed", "stopped"])
def test_a_run_that_does_not_complete_hands_off_nothing_and_says_so(room, owner, member, reviewer, gate, ending):
    run = room.ask(member, f"@dev {handoff('reviewer', 'review')} [[wait {gate}]] [[error sample]]")
    eventually(lambda: owner.run(run)["handoffs"])
    gate.touch() if ending == "failed" else room.stop(member, run)

    (only,) = room.settled()

    assert (only["state"], [notice["code"] for notice in only["notices"]]) == (ending, ["handoff_dropped"])


def test_the_tool_refuses_at_once_in_words(room, owner, member, reviewer):
    owner.patch(f"/bots/{reviewer}", trigger_scope="owner")
    for name, words in [
        ("dev", "itself"),
        ("nobody", "The bots are: dev, reviewer"),
        ("reviewer", "only by its owner"),
    ]:
        assert words in room.answer(member, f"@dev {handoff(name, 'review')}")
    assert {run["hop"] for run in room.settled()} == {0}
    assert "Recorded" in room.answer(owner, f"@dev {handoff('reviewer', 'review')}")


def test_an_admin_reaches_an_owner_only_bot_neither_directly_nor_through_a_bot(room, server, owner, group, reviewer):
    owner.post(f"/groups/{group}/members", user=server.admin.id)
    owner.patch(f"/groups/{group}/members/{server.admin.id}", is_admin=True)
    owner.patch(f"/bots/{reviewer}", trigger_scope="owner")
    assert room.finish(room.ask(server.admin, "@reviewer review"))["reason"] == "owner_only"
    # The bot that hands off has the same owner, so only the original requester can be the ground for refusing.
    assert "only by its owner" in room.answer(server.admin, f"@dev {handoff('reviewer', 'review')}")
    assert [run["started_at"] for run in room.settled() if run["bot"] == reviewer] == [None]


def relay(owner, group, targets):
    """Shell bots that answer the request `sh relay` by handing that same request to their targets."""
    for name, others in targets.items():
        bot = owner.add_bot(group, name, "shell")
        script = "".join(f"gonggong bot handoff {other} 'sh relay'\n" for other in others)
        Path(owner.seat(group, bot)["workspace"]["path"], "relay").write_text(script)


def allow_all(room, owner):
    def settled():
        runs = room.runs()
        for run in runs:
            if run["state"] == "waiting_approval":
                room.allow(owner, run["id"])
        return all(run["ended_at"] for run in runs) and runs == room.runs() and runs

    return eventually(settled, timeout=150)


def test_a_loop_is_capped_in_depth_and_says_so_once(room, owner, group):
    relay(owner, group, {"A": "B", "B": "C", "C": "A"})
    room.say(owner, "@A sh relay")
    runs = allow_all(room, owner)
    assert [run["hop"] for run in runs] == [0, 1, 2, 3]
    assert [notice["code"] for run in runs for notice in run["notices"]] == ["handoff_too_deep"]

    owner.patch(f"/groups/{group}", max_handoff_depth=1)
    room.say(owner, "@A sh relay")
    assert [run["hop"] for run in allow_all(room, owner)[4:]] == [0, 1]


def test_a_fan_out_is_capped_at_twelve_runs(room, owner, group):
    relay(owner, group, {"A": "BC", "B": "CA", "C": "AB"})
    room.say(owner, "@A sh relay")
    runs = allow_all(room, owner)
    assert (len(runs), len({run["chain"] for run in runs})) == (12, 1)
    assert [notice["code"] for run in runs for notice in run["notices"]].count("chain_too_long") == 1


def test_one_call_stops_a_whole_chain(room, owner, member, group):
    for name in "AB":
        owner.add_bot(group, name, "shell")
    first = room.ask(member, f"@dev {handoff('A', 'touch a')} {handoff('B', 'touch b')}")
    eventually(lambda: [run["state"] for run in room.runs()] == ["completed", *["waiting_approval"] * 2])

    member.post(f"/runs/{first}/stop-chain")

    assert [run["state"] for run in room.settled()] == ["completed", "stopped", "stopped"]
