from pathlib import Path

import pytest

from tests.harness.waiting import eventually


@pytest.fixture
def folder(owner, group, bot):
    return Path(owner.seat(group, bot)["workspace"]["path"])


def state(room, approval):
    return next(a["state"] for a in room.owner.all(f"/runs/{approval['run']}/approvals") if a["id"] == approval["id"])


def test_someone_who_is_no_approver_is_refused_visibly_and_the_request_waits(room, owner, member, folder):
    run = room.ask(member, "@dev [[run touch made]]")
    approval, card = owner.approval(run), owner.run(run)["card"]

    room.refused(lambda: room.allow(member, run), f"Only {owner.username} can decide")
    assert f"Only {owner.username} can decide" in room.told(member, "1", quote=card)
    assert f"Only {owner.username} can decide" in room.told(member, "/approve")
    assert (state(room, approval), (folder / "made").exists()) == ("pending", False)

    room.allow(owner, run)
    assert (room.finish(run)["state"], (folder / "made").exists()) == ("completed", True)


def test_a_decision_settles_only_the_request_that_it_names_and_only_once(room, owner, group):
    owner.add_bot(group, "qa")
    push, test = room.ask(owner, "@dev [[run git push]]"), room.ask(owner, "@qa [[run pytest]] [[run touch next]]")
    a, b = owner.approval(push), owner.approval(test)

    which = room.told(owner, "/approve")
    assert f"#{a['number']} git push" in which
    assert f"#{b['number']} pytest" in which
    assert "allowed" in room.told(owner, f"/approve {b['number']}")
    following = eventually(lambda: (found := owner.approval(test))["id"] != b["id"] and found)
    assert "no longer waiting" in room.told(owner, f"/approve {b['number']}")
    assert [state(room, each) for each in (a, b, following)] == ["pending", "allowed", "pending"]

    assert "denied" in room.told(owner, f"/deny {a['number']}")
    assert "denied" in room.told(owner, "/deny")
    assert [room.finish(run)["reply"] for run in (push, test)] == ["denied", "denied"]


def test_in_a_group_a_digit_decides_only_as_a_whole_message_to_the_bot(room, owner, folder):
    run = room.ask(owner, "@dev [[run touch one]] [[run touch two]]")
    first = owner.approval(run)
    room.say(owner, "1")
    room.say(owner, "I would /approve that")
    assert "Nothing was decided" in room.told(owner, "/approve it later")
    assert state(room, first) == "pending"

    assert "allowed" in room.told(owner, "@dev １")
    eventually(lambda: owner.approval(run)["id"] != first["id"])
    assert "denied" in room.told(owner, "2", quote=owner.run(run)["card"])

    room.finish(run)
    assert [(folder / name).exists() for name in ("one", "two")] == [True, False]
    assert len(room.runs()) == 1


def test_a_dangerous_operation_takes_its_phrase_and_leaves_no_grant(room, owner, bot):
    owner.patch(f"/bots/{bot}", approval_mode="yolo")
    run = room.ask(owner, "@dev [[run git reset --hard]]")
    approval = owner.approval(run)
    number = approval["number"]
    assert (approval["dangerous"], approval["phrase"], approval["scope"]) == (True, f"CONFIRM {number}", None)

    for text in ("@dev 1", f"/approve {number}", f"/approve {number} CONFIRM {number + 1}"):
        assert f"CONFIRM {number}" in room.told(owner, text)
    assert state(room, approval) == "pending"
    assert "this once" in room.told(owner, f"/approve {number} always CONFIRM {number}")

    assert room.finish(run)["state"] == "completed"
    assert owner.all(f"/bots/{bot}/grants") == []


def test_only_the_owner_changes_the_mode(room, owner, member, group, bot):
    assert "Only its owner" in room.told(member, "/yolo on")
    assert "ask mode" in room.told(member, "/yolo status")
    assert "Use /mode" in room.told(owner, "/mode bold")
    assert "auto mode" in room.told(owner, "/mode auto")
    assert room.answer(owner, "@dev [[write note.txt sample]] [[say written]]") == "written"
    assert "ask mode" in room.told(owner, "/yolo off")
    assert owner.seat(group, bot)["approval_mode"] == "ask"
