"""One conversation, the same on every surface. A surface sits out a scenario only for an ability that it lacks."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.harness.waiting import eventually
from tests.scenarios.surfaces import SURFACES

everywhere = pytest.mark.parametrize("surface", SURFACES)


def wherever(ability):
    return pytest.mark.parametrize("surface", [name for name, kind in SURFACES.items() if hasattr(kind, ability)])


@everywhere
def test_trigger_and_refusal(room, owner, member, bot):
    assert room.answer(member, "交给@dev处理 [[big 5]]") == "xxxxx"
    room.sees("xxxxx")

    owner.patch(f"/bots/{bot}", trigger_scope="owner")
    refused = room.finish(room.ask(member, "@dev again"))
    assert (refused["state"], refused["reason"]) == ("refused", "owner_only")
    room.sees(refused["reason_text"])


@everywhere
def test_background_and_attachment(room, owner, member, group, bot):
    owner.send(group, "said on the web")
    room.sees("said on the web")

    context, request = room.prompt(member, "@dev [[prompt]]", files={"季度报告 v2.txt": b"sample figures"})

    (landed,) = Path(owner.seat(group, bot)["workspace"]["path"]).rglob("季度报告 v2.txt")
    assert (landed.read_bytes(), request) == (b"sample figures", "[[prompt]]")
    assert "said on the web" in context
    assert landed.name in context


@everywhere
def test_quote(room, owner, member, group):
    owner.add_bot(group, "qa")
    card = room.finish(room.ask(member, "@qa [[big 7]]"))["card"]

    run = room.finish(room.ask(member, "[[prompt]]", quote=card))

    assert owner.get(f"/messages/{run['card']}")["author"]["name"] == "qa"
    assert "xxxxxxx" in json.loads(run["reply"])[-2]


@everywhere
def test_append_and_stop(room, owner, member, gate):
    run = room.busy(member, f"@dev [[wait {gate}]]")
    room.append(member, run, "[[big 6]]")
    assert room.finish(run)["reply"] == "xxxxxx"
    room.sees("xxxxxx")

    run = room.busy(member, f"@dev [[wait {gate}]]")
    room.stop(owner, run)
    assert room.finish(run)["state"] == "stopped"
    room.sees(f"Stopped by {owner.username}")
    assert len(room.runs()) == 2


@everywhere
def test_handoff(room, owner, member, group):
    reviewer = owner.add_bot(group, "reviewer")
    room.answer(member, r'@dev [[mcp handoff {"bot": "reviewer", "task": "check \u005b\u005bbig 8\u005d\u005d"}]]')

    target = room.settled()[1]

    assert (target["bot"], target["hop"], target["requester"]) == (reviewer, 1, member.id)
    room.sees("@reviewer check")
    room.sees("xxxxxxxx")


@everywhere
def test_approval_and_question(room, owner, member, group, bot):
    made = Path(owner.seat(group, bot)["workspace"]["path"], "made")
    run = room.ask(member, "@dev [[run touch made]] [[question Which colour? | red | blue]]")
    approval = owner.approval(run)

    room.refused(lambda: room.allow(member, run), f"Only {owner.username} can decide")
    assert (owner.approval(run), made.exists()) == (approval, False)
    room.allow(owner, run)
    owner.question(run)
    room.choose(member, run, "blue")

    assert ("blue" in room.finish(run)["reply"], made.exists()) == (True, True)


@wherever("recall")
def test_recall(room, owner, member, group, gate):
    room.busy(member, f"@dev [[wait {gate}]]")
    waiting = room.ask(member, "@dev taken back here")
    from_the_web = owner.send(group, "taken back there")["id"]
    room.sees("taken back there")

    room.recall(member, owner.run(waiting)["trigger"])
    owner.post(f"/messages/{from_the_web}/recall")

    assert room.finish(waiting)["reason"] == "trigger_recalled"
    room.sees("taken back", times=0)
    eventually(lambda: "taken back" not in str(owner.all(f"/groups/{group}/messages")))


@everywhere
def test_schedule(room, owner, member, group):
    room.say(member, f"/schedule add 0 9 1 7 * Asia/Shanghai [[big 7]] for @{owner.username}")
    room.sees("New schedule #1")
    room.say(member, "/schedule run 1")
    room.sees("x" * 7)


@pytest.mark.parametrize("surface", ["feishu", "wechat", "qq"])  # one for each way of showing progress
def test_a_pause_is_shown_and_the_answer_follows(room, server, owner, member, bot, gate):
    owner.patch(f"/bots/{bot}", time_zone="Asia/Tokyo")
    limit = "You've hit your limit · resets " + (until := datetime.now(UTC) + timedelta(hours=2)).strftime(
        "%H:%M (UTC)"
    )
    run = room.ask(member, f"@dev [[say Half done.]] [[limit {gate} {limit}]] [[big 7]]")
    room.sees(f"Paused until {until + timedelta(hours=9):%H:%M} (Asia/Tokyo)")

    gate.touch()
    server.end_pause(run)
    room.sees("xxxxxxx")


@everywhere
def test_projects_and_conversations(room, surface, server, owner, group, bot, tmp_path):
    (folder := tmp_path / "shop").mkdir()
    (folder / "notes.txt").write_text("the launch is in May")
    owner.post(f"/groups/{group}/bots/{bot}/projects", path=str(folder))
    server.begin_in_terminal(folder, "an idea at home")
    private = room.surface.privately(owner)

    for command, found in (
        ("/projects", "p2 shop"),
        ("/search all launch", "in May"),
        ("/sessions search idea", "at home"),
    ):
        room.say(owner, command)
        eventually(lambda: any(found in text for text in private()))  # noqa: B023
    if surface not in ("web", "wechat"):
        room.sees(f"for {owner.username} alone", times=3)
        assert not any(found in text for text in room.shown() for found in ("shop", "in May", "at home"))

    room.say(owner, "/attach session idea")
    room.sees("attached the conversation")
    assert owner.seat(group, bot)["workspace"]["path"] == str(folder)
    room.say(owner, "/use project default")
    room.sees("moved dev")
