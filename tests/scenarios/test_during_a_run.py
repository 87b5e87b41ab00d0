import json
from contextlib import suppress
from pathlib import Path

import pytest

from tests.scenarios.surfaces import Refused


def test_an_append_goes_on_in_the_same_run_with_changes_kept_and_requests_withdrawn(room, owner, member, group, bot):
    folder = Path(owner.seat(group, bot)["workspace"]["path"])
    run = room.ask(member, "@dev [[touch kept]] [[write never.txt x]]")
    member.approval(run)

    room.say(member, "/stop [[prompt]]", append_to=run, files={"more.txt": b"more"})

    ended = room.finish(run)
    *context, request = json.loads(ended["reply"])
    assert (ended["state"], request, "more.txt" in context[-1]) == ("completed", "/stop [[prompt]]", True)
    assert [found["id"] for found in room.settled()] == [run]
    assert [approval["state"] for approval in owner.all(f"/runs/{run}/approvals")] == ["withdrawn"]
    assert [(folder / name).exists() for name in ("kept", "never.txt")] == [True, False]


def test_only_the_requester_or_the_owner_appends_and_only_to_a_live_run(room, server, owner, member, group, gate):
    bystander = server.person()
    owner.post(f"/groups/{group}/members", user=bystander.id)
    run = room.busy(member, f"@dev [[wait {gate}]]")
    with pytest.raises(Refused, match="Only the requester or the bot's owner"):
        room.say(bystander, "me too", append_to=run)

    room.say(owner, "[[say from the owner]]", append_to=run)

    assert room.finish(run)["reply"] == "from the owner"
    with pytest.raises(Refused, match="has ended"):
        room.say(member, "too late", append_to=run)
    assert not {"me too", "too late"} & {line.text for line in room.lines()}


def test_an_append_that_races_the_end_is_acted_on_exactly_once(room, server, member, tmp_path):
    accepted = []
    for number in range(8):
        gate, words = tmp_path / f"gate{number}", f"{tmp_path.name} addition {number}."
        run = room.busy(member, f"@dev [[wait {gate}]] [[sleep {number * 0.02}]]")
        gate.touch()
        with suppress(Refused):
            room.say(member, words, append_to=run)
            accepted.append(words)
        room.settled()
    assert accepted
    assert [server.times_prompted(words) for words in accepted] == [1] * len(accepted)


def test_a_stalled_run_ends_and_its_unread_appends_are_queued_again(room, owner, member, gate, set_parameters):
    room.answer(member, "@dev warm up")
    set_parameters(stall_seconds=3)
    run = room.busy(member, f"@dev [[wait {gate}]]")
    appended = [room.say(person, f"[[wait {gate}]] [[say read]]", append_to=run) for person in (member, owner)]
    set_parameters(stall_seconds=600)

    assert room.finish(run)["reason"] == "stalled"
    gate.touch()

    again = [(found["trigger"], found["requester"], found["reply"]) for found in room.settled()[2:]]
    assert again == [(appended[0], member.id, "read"), (appended[1], owner.id, "read")]


def test_stopping_a_run_drops_its_unread_appends(room, member, gate):
    run = room.busy(member, f"@dev [[wait {gate}]]")
    room.say(member, f"[[wait {gate}]]", append_to=run)
    room.stop(member, run)
    assert [found["state"] for found in room.settled()] == ["stopped"]


def test_steer_guides_the_turn_for_those_who_may_append_and_others_queue(room, owner, member, group, gate):
    owner.add_bot(group, "pilot", "steerable")
    room.say(owner, "/queue steer @pilot")
    run = room.busy(owner, f"@pilot [[wait {gate}]]")

    steered = room.say(owner, "@pilot [[say Steered.]]")
    queued = room.ask(member, "@pilot [[say separately]]")
    gate.touch()

    assert "Steered." in room.finish(run)["reply"]
    assert room.finish(queued)["reply"] == "separately"
    assert room.runs(steered) == []


def test_without_steering_the_message_queues_and_can_be_appended_instead(room, owner, member, gate):
    room.say(owner, "/queue steer")
    run = room.busy(member, f"@dev [[wait {gate}]]")
    queued = room.ask(member, "@dev [[say appended]]")
    assert owner.run(queued)["state"] == "queued"
    assert owner.refusal("POST", f"/runs/{queued}/append") == (403, "append_not_allowed")

    member.post(f"/runs/{queued}/append")

    assert [(found["id"], found["reason"]) for found in room.settled()] == [(run, None), (queued, "appended")]
    assert owner.run(run)["reply"] == "appended"


def test_collect_merges_one_persons_requests_and_never_two_peoples(room, owner, member, gate):
    room.say(member, "/queue collect")
    room.busy(member, f"@dev [[wait {gate}]]")
    for person, text in [(member, "[[prompt]] one"), (owner, "[[prompt]] theirs"), (member, "two")]:
        room.say(person, f"@dev {text}")
    room.recall(member, room.say(member, "@dev taken back"))
    gate.touch()

    requests = [(run["requester"], json.loads(run["reply"])[-1]) for run in room.settled()[1:]]
    assert requests == [(member.id, "[[prompt]] one\n\ntwo"), (owner.id, "[[prompt]] theirs")]


def test_interrupt_stops_the_turn_and_goes_next_but_others_queue(room, owner, member, gate):
    room.say(owner, "/queue interrupt")
    first = room.busy(owner, f"@dev [[wait {gate}]]")
    others = room.ask(member, "@dev hello")
    assert (owner.run(first)["stopping"], owner.run(others)["state"]) == (False, "queued")

    newest = room.ask(owner, "@dev hello")

    assert [run["reason"] for run in room.settled()] == ["interrupted_by", None, None]
    assert owner.run(newest)["ended_at"] <= owner.run(others)["started_at"]


def test_a_queue_holds_32_and_then_refuses_visibly(room, member, gate):
    room.busy(member, f"@dev [[wait {gate}]]")
    for _ in range(33):
        room.say(member, "@dev hello")
    runs = room.runs()
    assert [run["position"] for run in runs[1:33]] == list(range(1, 33))
    assert (runs[33]["state"], runs[33]["reason"]) == ("refused", "queue_full")


def test_waiting_for_a_person_is_not_a_stall(room, owner, member, group, set_parameters):
    owner.add_bot(group, "silent")
    room.answer(member, "@dev warm up")
    set_parameters(stall_seconds=2, command_stall_seconds=2)
    asking = room.ask(member, "@dev [[run touch asked]]")
    member.approval(asking)
    assert room.finish(room.ask(member, "@silent [[sleep 600]]"))["reason"] == "stalled"
    room.allow(owner, asking)
    assert room.finish(asking)["state"] == "completed"


def test_a_recalled_append_that_was_never_read_is_not_queued_again(room, member, gate, set_parameters):
    room.answer(member, "@dev warm up")
    set_parameters(stall_seconds=5)
    run = room.busy(member, f"@dev [[wait {gate}]]")
    room.recall(member, room.say(member, f"[[wait {gate}]]", append_to=run))
    assert [found["reason"] for found in room.settled()] == [None, "stalled"]


def test_append_by_command_finds_the_run_that_is_meant(room, owner, member, group, gate):
    owner.add_bot(group, "qa")
    room.refused(lambda: room.say(member, "/append too early"), "No such run")
    first, second = (room.busy(member, f"@{name} [[wait {gate}]]") for name in ("dev", "qa"))
    room.refused(lambda: room.say(member, "/append to which?"), "Say which bot")
    room.refused(lambda: room.say(member, "/append @qa"), "Say what to add")

    room.say(member, "/append @qa [[prompt]] then tell @dev")
    assert json.loads(room.finish(second)["reply"])[-1] == "[[prompt]] then tell @dev"
    room.say(member, "/append [[say for the only one]] like @qa did")
    assert (room.finish(first)["reply"], len(room.runs())) == ("for the only one", 2)
