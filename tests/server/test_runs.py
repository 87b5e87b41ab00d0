import json

import pytest

from tests.harness.waiting import eventually, is_alive


def card(client, run):
    return next(message for message in client.all(f"/groups/{run['group']}/messages") if message["id"] == run["card"])


def place(client, run):
    found = client.run(run)
    return found["state"], found["position"], found["waiting_for"]


def test_a_card_shows_the_work_and_becomes_the_reply(owner, member, group, bot, gate):
    script = "[[think hmm]] [[plan +look | >fix]] [[say Looking.]] [[run echo sample | tee note]]"
    run = member.ask(group, f"@dev {script} [[say Half]] [[wait {gate}]] [[say  done.]] [[usage 300 1000]]")

    waiting = member.reach(run, "waiting_approval")
    assert waiting["step"]["kind"] == "execute"
    assert [entry["status"] for entry in waiting["plan"]] == ["completed", "in_progress"]
    owner.post(f"/approvals/{owner.approval(run)['id']}/decision", decision="once")
    eventually(lambda: member.run(run)["reply"] == "Half")
    assert member.get(f"/groups/{group}")["active_runs"] == [run]
    assert [found["id"] for found in member.all(f"/groups/{group}/runs", active="true")] == [run]
    gate.touch()

    ended = member.finish(run)
    assert (ended["state"], ended["reason"], ended["hop"], ended["requester"]) == ("completed", None, 0, member.id)
    assert card(member, ended)["text"] == ended["reply"] == "Half done."
    assert card(member, ended)["author"] == {"id": bot, "name": "dev", "kind": "bot"}
    assert member.get(f"/groups/{group}/messages")["cards"] == [ended]
    assert member.all(f"/groups/{group}/runs", active="true") == []
    steps = [(step["kind"], step["output"].strip()) for step in member.all(f"/runs/{run}/steps")]
    assert steps == [("thought", "hmm"), ("text", "Looking."), ("execute", "sample")]
    assert member.seat(group, bot)["context"] == {"used": 300, "size": 1000}


@pytest.mark.parameter("background_messages")
def test_the_request_is_the_last_block_after_role_and_background(owner, member, group, bot, set_parameters):
    set_parameters(background_messages=2)
    owner.patch(f"/bots/{bot}", role="You review {code}.")
    for text in ("too old", "the log says 500", "only on Mondays"):
        assert member.send(group, text)["runs"] == []

    *context, request = json.loads(member.finish(member.ask(group, "@dev  [[prompt]] ask @dev"))["reply"])

    assert request == "[[prompt]] ask @dev"
    context = "\n".join(context)
    assert all(part in context for part in (member.username, "You review {code}.", "log says 500", "on Mondays"))
    assert "too old" not in context
    assert "Mondays" not in member.finish(member.ask(group, "@dev [[prompt]]"))["reply"]


def test_bots_in_one_message_run_in_parallel(owner, group, gate):
    bots = [owner.add_bot(group, name) for name in ("前端", "后端")]
    runs = owner.send(group, f"@前端 @后端 [[say in ]] [[wait {gate}]] [[cwd]]")["runs"]

    eventually(lambda: all(owner.run(run)["reply"] for run in runs))
    gate.touch()

    ended = [owner.finish(run) for run in runs]
    assert [run["bot"] for run in ended] == bots
    assert ended[0]["reply"] != ended[1]["reply"]


@pytest.mark.parameter("queue_size")
def test_a_seat_takes_requests_in_turn_up_to_its_queue_size(owner, member, group, bot, gate, set_parameters):
    set_parameters(queue_size=2)
    first = owner.reach(owner.ask(group, f"@dev [[wait {gate}]]"), "running")["id"]
    second, third, fourth = (member.ask(group, "@dev hello") for _ in range(3))

    assert [place(owner, run) for run in (second, third)] == [("queued", 1, "seat"), ("queued", 2, "seat")]
    assert (owner.run(fourth)["state"], owner.run(fourth)["reason"]) == ("refused", "queue_full")
    gate.touch()

    ended = [owner.finish(run) for run in (first, second, third)]
    assert ended[0]["ended_at"] <= ended[1]["started_at"] <= ended[1]["ended_at"] <= ended[2]["started_at"]


def test_a_bot_runs_two_at_once_until_its_owner_allows_more(owner, gate):
    bot, groups = owner.create_bot(), [owner.create_group() for _ in range(4)]
    for group in groups:
        owner.seat_bot(group, bot)
    runs = [owner.ask(group, f"@dev [[wait {gate}]]") for group in groups]
    for run in runs[:2]:
        owner.reach(run, "running")
    assert [place(owner, run) for run in runs[2:]] == [("queued", 1, "bot")] * 2

    owner.patch(f"/bots/{bot}", max_runs=3)
    owner.reach(runs[2], "running")
    assert owner.run(runs[3])["state"] == "queued"
    gate.touch()
    assert {owner.finish(run)["state"] for run in runs} == {"completed"}


def test_any_member_stops_a_run_and_its_command_has_then_ended(owner, member, group, tmp_path):
    owner.add_bot(group, "sh", "shell")
    pid = tmp_path / "pid"
    run = owner.ask(group, f"@sh echo $$ > {pid}; exec sleep 600")
    owner.post(f"/approvals/{owner.approval(run)['id']}/decision", decision="once")
    command = int(eventually(lambda: pid.exists() and pid.read_text()))

    member.post(f"/runs/{run}/stop")

    assert member.username in member.reach(run, "stopped")["reason_text"]
    assert not is_alive(command)
    assert member.post(f"/runs/{run}/stop")["state"] == "stopped"


def test_stopping_withdraws_a_pending_request(owner, group, bot):
    run = owner.ask(group, "@dev [[run touch asked]]")
    approval = owner.approval(run)
    owner.post(f"/runs/{run}/stop")
    assert owner.refusal("POST", f"/approvals/{approval['id']}/decision", decision="once") == (409, "approval_settled")
    owner.reach(run, "stopped")
    assert owner.all(f"/runs/{run}/approvals")[0]["state"] == "withdrawn"


def test_the_stop_command_ends_an_agent_that_ignores_it_and_frees_the_queue(owner, member, group, bot, tmp_path):
    agent = int(owner.finish(owner.ask(group, "@dev [[pid]]"))["reply"])
    stuck = owner.ask(group, f"@dev [[deaf]] [[scribble {tmp_path / 'scribbles'}]]")
    behind = owner.ask(group, "@dev [[say next]]")
    eventually((tmp_path / "scribbles").exists)

    command = member.send(group, "/stop")

    assert (command["kind"], command["runs"]) == ("command", [])
    owner.reach(stuck, "stopped")
    assert not is_alive(agent)
    assert owner.finish(behind)["reply"] == "next"
    member.send(group, "@dev /stop")
    notice = member.all(f"/groups/{group}/messages")[0]
    assert (notice["kind"], "Nothing is running" in notice["text"]) == ("notice", True)


def test_the_requester_or_the_owner_retries_once(server, owner, member, group, bot, gate):
    bystander = server.person()
    owner.post(f"/groups/{group}/members", user=bystander.id)
    run = member.ask(group, f"@dev [[wait {gate}]] [[say second time]]")
    assert member.refusal("POST", f"/runs/{run}/retry") == (409, "run_not_ended")
    bystander.post(f"/runs/{run}/stop")
    member.reach(run, "stopped")
    assert bystander.refusal("POST", f"/runs/{run}/retry") == (403, "retry_not_allowed")
    gate.touch()

    again = member.post(f"/runs/{run}/retry")

    assert owner.post(f"/runs/{run}/retry")["id"] == again["id"] == member.run(run)["retried_as"]
    assert (again["requester"], member.finish(again["id"])["reply"]) == (member.id, "second time")


@pytest.mark.parametrize(
    ("agent", "script", "reason", "words"),
    [
        ("qwen", "hello", "agent_missing", "nstall"),
        ("mock", "[[auth]]", "agent_auth", "key"),
        ("mock", "[[say All done!]] [[crash 3 out of memory]]", "agent_crashed", "out of memory"),
        ("mock", "[[say All done!]] [[error quota used up]]", "agent_error", "quota used up"),
    ],
)
def test_a_fault_ends_as_failed_and_never_as_a_reply(owner, group, agent, script, reason, words):
    owner.add_bot(group, "dev", agent)
    run = owner.finish(owner.ask(group, f"@dev {script}"))
    assert (run["state"], run["reason"], card(owner, run)["text"]) == ("failed", reason, "")
    assert words in run["reason_text"]


@pytest.mark.parameter("stall_seconds", "command_stall_seconds")
def test_silence_ends_a_run_and_a_command_gets_longer(owner, group, bot, gate, set_parameters):
    owner.finish(owner.ask(group, "@dev warm up"))
    set_parameters(stall_seconds=1)
    assert owner.finish(owner.ask(group, "@dev [[run sleep 2]]"), "once")["state"] == "completed"
    assert owner.finish(owner.ask(group, f"@dev [[wait {gate}]]"))["reason"] == "stalled"
    set_parameters(stall_seconds=600, command_stall_seconds=1)
    assert owner.finish(owner.ask(group, "@dev [[run sleep 600]]"), "once")["reason"] == "stalled"


@pytest.mark.parameter("agent_idle_seconds")
def test_an_agent_stays_warm_then_stops_and_resumes(owner, group, bot, set_parameters):
    agent = owner.finish(owner.ask(group, "@dev remember pineapple [[pid]]"))["reply"]
    set_parameters(agent_idle_seconds=1)
    assert owner.finish(owner.ask(group, "@dev [[pid]]"))["reply"] == agent
    eventually(lambda: not is_alive(int(agent)))
    assert owner.finish(owner.ask(group, "@dev [[recall pineapple]]"))["reply"] == "recall=yes"


def test_a_lost_conversation_starts_afresh_with_recent_history_and_says_so(server, owner, group, bot):
    session = json.loads(owner.finish(owner.ask(group, "@dev remember pineapple [[settings]]"))["reply"])["session"]
    owner.finish(owner.ask(group, "@dev [[crash 1 gone]]"))
    (server.sessions / f"{session}.jsonl").unlink()

    run = owner.finish(owner.ask(group, "@dev [[prompt]]"))

    assert [notice["code"] for notice in run["notices"]] == ["conversation_restarted"]
    assert "remember pineapple" in json.loads(run["reply"])[0]
    assert owner.finish(owner.ask(group, "@dev hello"))["notices"] == []


def test_huge_output_is_clipped_and_reaches_a_socket(owner, group, bot):
    with owner.socket() as socket:
        run = owner.ask(group, "@dev [[huge 12000000]] [[big 3000000]]")
        reply = socket.until("run.updated", id=run, state="completed")["data"]["reply"]
    assert 50_000 < len(reply) <= 100_000
    assert len(owner.all(f"/runs/{run}/steps")[0]["output"]) <= 50_000
