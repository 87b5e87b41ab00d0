"""Runs that meet their provider's limit. `[[limit GATE]]` reports one until the gate exists."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.harness.waiting import eventually

HOUR = "Usage limit reached. Try again in 1 hour."


def pause(person, group, text, **extras):
    return person.reach(person.ask(group, text, **extras), "paused")


def hurry(server, run):
    server.end_pause(run["id"])


def resume(server, person, run, gate, decision=None):
    gate.touch()
    hurry(server, run)
    return person.finish(run["id"], decision)


def length(run):
    return (datetime.fromisoformat(run["resumes_at"]) - datetime.fromisoformat(run["paused_at"])).total_seconds()


def patches(person, run):
    return {file["path"]: file["patch"] for file in person.all(f"/runs/{run['id']}/diff")}


def test_a_pause_frees_the_bot_and_the_run_keeps_its_own_conversation_changes_and_usage(server, owner, group, gate):
    bot = owner.add_bot(group, "dev", max_runs=1, daily_runs=2)
    folder = Path(owner.seat(group, bot)["workspace"]["path"])
    (shared := folder / "shared.txt").write_text("".join(f"line {number}\n" for number in range(20)))
    (folder / "work.sh").write_text("[ -e first ] && echo > second; echo > first; sed -i 's/line 1$/mine/' shared.txt")
    script = f"plum [[tokens 100 10]] [[run sh work.sh]] [[say Half.]] [[limit {gate} {HOUR}]] [[recall plum]]"
    run = owner.ask(group, f"@dev {script}")
    owner.post(f"/approvals/{owner.approval(run)['id']}/decision", decision="once")
    run = owner.reach(run, "paused")
    assert (run["reason"], run["ended_at"], round(length(run), -2)) == ("agent_limited", None, 3600)
    assert patches(owner, run).keys() == {"first", "shared.txt"}
    append = {"text": "more", "client_id": "1", "append_to": run["id"]}
    assert owner.refusal("POST", f"/groups/{group}/messages", **append) == (409, "run_paused")

    owner.send(group, "/new")
    between = owner.finish(owner.ask(group, "@dev pear [[touch between]] [[recall plum]]"))
    assert (between["state"], between["reply"]) == ("completed", "recall=no")
    shared.write_text(shared.read_text().replace("line 18", "theirs"))

    done = resume(server, owner, run, gate, "once")
    assert (done["state"], done["reason"], done["reply"]) == ("completed", None, "Half.recall=yes")
    assert [step["kind"] for step in owner.all(f"/runs/{run['id']}/steps")] == ["execute", "text", "execute"]
    assert (done["approval_count"], done["command_count"], done["started_at"]) == (2, 2, run["started_at"])
    changed = patches(owner, done)
    assert (changed.keys(), done["diff"]["files"]) == ({"first", "second", "shared.txt"}, 3)
    assert ("+mine" in changed["shared.txt"], "theirs" in changed["shared.txt"]) == (True, False)
    assert done["usage"]["tokens"] == 110  # the agent's total for the conversation
    assert owner.finish(owner.ask(group, "@dev a third"))["reason"] == "over_daily_runs"

    owner.post(f"/runs/{run['id']}/undo")
    assert {path.name for path in folder.glob("[!.]*")} == {"between", "shared.txt", "work.sh"}
    assert ("mine" in shared.read_text(), "theirs" in shared.read_text()) == (False, True)
    owner.patch(f"/bots/{bot}", daily_runs=None)
    assert owner.finish(owner.ask(group, "@dev [[recall pear]]"))["reply"] == "recall=yes"


@pytest.mark.parameter("max_pauses", "limit_backoff_seconds")
def test_without_a_time_the_pauses_double_and_then_the_run_fails(server, owner, group, bot, gate, set_parameters):
    set_parameters(max_pauses=3, limit_backoff_seconds=1000)
    run, lengths = pause(owner, group, f"@dev [[limit {gate}]]"), []
    while run["state"] == "paused":
        lengths.append(round(length(run)))
        hurry(server, run)
        eventually(lambda: (now := owner.run(run["id"]))["paused_at"] != run["paused_at"] and now["reason"])  # noqa: B023
        run = owner.run(run["id"])
    assert (lengths, run["state"], run["reason"]) == ([1000, 2000, 3600], "failed", "limit_persists")

    distant = owner.finish(owner.ask(group, f"@dev [[limit {gate} Usage limit reached. It resets in 20 days.]]"))
    assert (distant["state"], distant["reason"]) == ("failed", "limit_too_long")


def test_a_pause_ends_early_with_a_stop_a_recall_or_another_workspace(server, owner, group, bot, gate):
    stopped = pause(owner, group, f"@dev [[touch kept]] [[limit {gate}]]")
    owner.send(group, "/status")
    assert "has paused a request" in owner.get(f"/groups/{group}/messages")["results"][0]["text"]
    owner.send(group, "/stop")
    stopped = owner.run(stopped["id"])
    assert (stopped["state"], stopped["reason"], stopped["resumes_at"]) == ("stopped", "stopped_by", None)
    assert patches(owner, stopped).keys() == {"kept"}

    recalled = pause(owner, group, f"@dev [[limit {gate}]]")
    owner.post(f"/messages/{recalled['trigger']}/recall")
    assert owner.reach(recalled["id"], "stopped")["reason"] == "trigger_recalled"

    moved = pause(owner, group, f"@dev [[limit {gate}]]")
    (elsewhere := gate.parent / "elsewhere").mkdir()
    owner.set_workspace(group, bot, kind="directory", path=str(elsewhere))
    assert resume(server, owner, moved, gate)["reason"] == "pause_overtaken"
    assert server.times_prompted(str(gate)) == 3


def test_tokens_after_a_pause_count_on_the_day_of_resuming(server, owner, group, gate):
    bot = owner.add_bot(group, "dev")
    run = pause(owner, group, f"@dev [[limit {gate}]] [[tokens 500 0]]")
    server.sql("UPDATE usage_usage SET started_at = %s WHERE run_id = %s", datetime.now(UTC) - timedelta(1), run["id"])
    owner.patch(f"/bots/{bot}", daily_tokens=400)
    assert resume(server, owner, run, gate)["state"] == "completed"
    assert owner.finish(owner.ask(group, "@dev more"))["reason"] == "over_daily_tokens"


def test_a_scheduled_run_resumes_its_own_conversation(server, owner, group, bot, gate):
    groups_own = owner.finish(owner.ask(group, "@dev [[settings]]"))["reply"]
    task = f"lychee [[limit {gate}]] [[recall lychee]] [[settings]]"
    schedule = owner.post(f"/groups/{group}/schedules", bot=bot, task=task, cron="0 9 1 7 *", time_zone="UTC")
    owner.post(f"/schedules/{schedule['id']}/run")
    run = owner.reach(owner.get(f"/schedules/{schedule['id']}")["last_run"], "paused")
    assert owner.refusal("POST", f"/schedules/{schedule['id']}/run") == (409, "schedule_busy")
    reply = resume(server, owner, run, gate)["reply"]
    assert (reply.startswith("recall=yes"), groups_own in reply) == (True, False)
    assert owner.finish(owner.ask(group, "@dev [[settings]]"))["reply"] == groups_own


def test_a_stand_in_takes_over_once_with_the_requests_files(server, owner, member, group, bot, gate):
    stranger = server.person().create_bot("other")
    for refused in (bot, stranger):
        assert owner.refusal("PATCH", f"/bots/{bot}", stand_in=refused) == (400, "no_such_stand_in")
    spare = owner.add_bot(group, "spare", stand_in=bot)
    owner.patch(f"/bots/{bot}", stand_in=spare)
    file = member.upload(group, "notes.txt", b"sample")["id"]

    first = member.finish(member.ask(group, f"@dev [[limit {gate}]] [[prompt]]", attachments=[file]))
    assert (first["state"], first["reason"]) == ("stopped", "stand_in_took_over")
    second = member.reach(first["handoffs"][0]["run"], "paused")  # it is limited too, and does not hand it back
    assert (second["bot"], second["requester"], second["hop"]) == (spare, member.id, 1)
    assert [notice["code"] for notice in second["notices"]] == ["stand_in_unavailable"]
    assert member.refusal("POST", f"/runs/{first['id']}/retry") == (409, "run_not_ended")
    *context, request = json.loads(resume(server, member, second, gate)["reply"])
    assert request == f"[[limit {gate}]] [[prompt]]"
    assert all(words in "".join(context) for words in ("standing in for dev", "notes.txt", "do not redo"))

    owner.patch(f"/bots/{spare}", trigger_scope="owner")
    assert pause(member, group, f"@dev [[limit {gate}-never]]")["handoffs"] == []


def test_a_pause_outlives_a_kill_and_resumes_once_at_its_time(own_server, gate):
    admin = own_server.admin
    admin.add_bot(group := admin.create_group(), "dev")
    run = pause(admin, group, f"@dev quince [[limit {gate} 429, retry in 4s]] [[recall quince]]")
    own_server.kill()
    assert own_server.times_prompted("quince") == 1
    gate.touch()
    own_server.start()

    done = admin.finish(run["id"])
    assert (done["state"], done["reply"], own_server.times_prompted("quince")) == ("completed", "recall=yes", 2)
    assert done["paused_seconds"] >= length(run) > 3
