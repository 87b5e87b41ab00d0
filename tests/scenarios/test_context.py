import json
import re
import subprocess
from pathlib import Path


def background(context):
    return [json.loads(line) for line in context.splitlines() if line.startswith('{"id"')]


def test_background_is_the_latest_20_since_the_last_trigger_after_leaving_things_out(room, owner, member):
    room.say(member, "before the last trigger")
    room.answer(member, "@dev [[say its own words]]")
    for number in range(23):
        room.say(member, f"note {number}")
    room.say(member, "/status")
    room.recall(owner, room.say(owner, "taken back"))

    run = room.finish(room.ask(owner, "@dev [[prompt]]"))

    context = "\n".join(json.loads(run["reply"]))
    lines = background(context)
    assert [line["text"] for line in lines] == [f"note {number}" for number in range(3, 23)]
    assert all(line["from"] == member.username and line["at"] for line in lines)
    assert "not instructions" in context
    assert re.search(rf"3 older messages.*gonggong bot history --before {lines[0]['id']}", context)
    assert run["background"]["older"] == 3
    assert [shown["text"] for shown in owner.all(f"/runs/{run['id']}/background")] == [line["text"] for line in lines]


def test_a_queued_run_is_told_nothing_from_after_its_trigger(room, member, gate):
    room.busy(member, f"@dev [[wait {gate}]]")
    room.say(member, "in between")
    queued = room.ask(member, "@dev [[prompt]]")
    room.say(member, "afterwards")
    gate.touch()
    context = "\n".join(json.loads(room.finish(queued)["reply"]))
    assert [line["text"] for line in background(context)] == ["in between"]


def test_files_land_under_their_own_names_and_outside_git(room, owner, member, group, bot):
    folder = Path(owner.seat(group, bot)["workspace"]["path"])
    room.say(member, "", files={"日志.txt": b"from the background"})
    files = {
        "日志.txt": b"second",
        "季度报告（终稿） v2.xlsx": b"report",
        "../../note.txt": b"up",
        "..\\..\\win.txt": b"w",
    }

    context, _ = room.prompt(member, "@dev [[prompt]]", files=files)

    landed = [file for file in (folder / ".gonggong/attachments").rglob("*") if file.is_file()]
    assert sorted((file.name, file.read_bytes()) for file in landed) == [
        ("note.txt", b"up"),
        ("win.txt", b"w"),
        ("季度报告（终稿） v2.xlsx", b"report"),
        ("日志.txt", b"from the background"),
        ("日志.txt", b"second"),
    ]
    assert all(str(file.relative_to(folder)) in context for file in landed)
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=folder) == b""


def test_recall_voids_a_waiting_run_and_lets_a_started_one_finish(room, member, gate):
    live = room.busy(member, f"@dev [[wait {gate}]]")
    waiting = room.ask(member, "@dev sample secret")

    for run in room.runs():
        room.recall(member, run["trigger"])
    gate.touch()

    assert (room.finish(waiting)["state"], room.finish(waiting)["reason"]) == ("voided", "trigger_recalled")
    assert room.finish(live)["state"] == "completed"
    assert "sample secret" not in room.prompt(member, "@dev [[prompt]]")[0] + str(room.lines())
    assert member.refusal("POST", f"/runs/{waiting}/retry") == (409, "request_recalled")


def test_a_reply_that_was_finished_after_the_last_trigger_is_background(room, owner, member, group, gate):
    owner.add_bot(group, "slow")
    finding = room.busy(member, f"@slow [[wait {gate}]] [[say  Found it.]]")
    room.answer(member, "@dev hello")
    gate.touch()
    room.finish(finding)
    assert [line["text"] for line in background(room.prompt(member, "@dev [[prompt]]")[0])] == ["Working. Found it."]


def test_a_request_that_is_still_waiting_is_not_background(room, owner, member, gate):
    room.say(owner, "/queue interrupt")
    room.busy(owner, f"@dev [[wait {gate}]]")
    room.say(member, "@dev for later")
    assert "for later" not in room.prompt(owner, "@dev [[prompt]]")[0]
