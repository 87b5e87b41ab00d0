import pytest

from tests.harness.waiting import eventually


@pytest.mark.parametrize("command", ["@Claude Code /stop", "@Claude Code\u2005/cancel", "／STOP ＠claude code"])
def test_a_command_is_recognised_beside_a_two_word_name(room, owner, member, group, gate, command):
    owner.add_bot(group, "Claude Code")
    named, other = (room.busy(member, f"@{name} [[wait {gate}]]") for name in ("Claude Code", "dev"))
    assert room.runs(room.say(member, command)) == []
    assert room.finish(named)["state"] == "stopped"
    assert (owner.run(other)["state"], owner.run(other)["stopping"]) == ("running", False)


def test_new_starts_a_conversation_for_each_bot_named(room, owner, member, group, bot):
    owner.add_bot(group, "Claude Code")
    room.say(member, "@dev @Claude Code remember pineapple [[usage 300000 1000000]]")
    room.settled()
    assert "which bot" in room.told(member, "/reset")
    assert "nothing was changed" in room.told(member, "@dev /new login page please")
    assert room.answer(member, "@dev [[recall pineapple]]") == "recall=yes"

    room.say(member, "@dev @Claude Code /new")

    assert owner.seat(group, bot)["context"] is None
    assert room.answer(member, "@dev [[recall pineapple]]") == "recall=no"
    assert room.answer(member, "@dev [[recall recall]]") == "recall=yes"


def test_new_waits_its_turn_behind_earlier_requests(room, member, gate):
    room.busy(member, f"@dev pineapple [[wait {gate}]]")
    before = room.ask(member, "@dev [[recall pineapple]]")
    room.say(member, "/new")
    after = room.ask(member, "@dev [[recall pineapple]]")
    gate.touch()
    assert [room.finish(run)["reply"] for run in (before, after)] == ["recall=yes", "recall=no"]


def test_commands_that_change_a_bot_need_the_right_to_trigger_it(room, owner, member, group, bot):
    owner.patch(f"/bots/{bot}", trigger_scope="owner")
    for command in ("/new", "/queue collect"):
        assert "Only someone who may trigger" in room.told(member, command)
    assert room.finish(room.ask(member, "/compact"))["reason"] == "owner_only"
    assert member.refusal("PATCH", f"/groups/{group}/bots/{bot}", queue_mode="steer") == (403, "command_not_allowed")
    assert "followup mode" in room.told(member, "/queue status")
    owner.patch(f"/groups/{group}/bots/{bot}", queue_mode="collect")
    assert "collect mode" in room.told(member, "/queue")
    assert "Use /queue with" in room.told(owner, "/queue sideways")


def test_help_and_status_answer_without_a_run(room, member, gate):
    help_text = room.told(member, "/help")
    assert all(f"/{command['name']}" in help_text for command in member.get("/commands")["results"])
    assert room.told(member, "/status").startswith("dev is idle.")
    room.busy(member, f"@dev [[usage 300 1000]] [[wait {gate}]]")
    room.say(member, "@dev next")
    modes = "Queue mode: followup. Approvals: ask."
    expected = f"dev is working for {member.username}. Waiting: 1. {modes} Context used: 30%."
    eventually(lambda: room.told(member, "@dev /status") == expected)
    assert len(room.runs()) == 2


def test_an_agents_own_commands_pass_through_alone_and_a_path_is_text(room, server, owner, member, group):
    bot = owner.add_bot(group, "pilot", "steerable")
    room.answer(member, "@pilot hello")
    assert "review" in [command["name"] for command in owner.seat(group, bot)["commands"]]
    room.say(member, "some background")

    room.answer(member, "/review the sample branch @pilot")
    room.answer(member, "@pilot /compact")

    assert ["/review the sample branch"] in server.prompts()
    assert owner.seat(group, bot)["context"]["used"] == 40_000

    context, request = room.prompt(member, "@pilot /etc/hosts is wrong [[prompt]]")
    assert ("some background" in context, request) == (True, "/etc/hosts is wrong [[prompt]]")


def test_the_context_meter_follows_the_agents_own_window(room, owner, member, group, bot):
    assert owner.seat(group, bot)["context"] is None
    with owner.socket() as socket:
        for used in (300_000, 40_000):
            room.answer(member, f"@dev [[usage {used} 1000000]]")
            socket.until("seat.updated", context={"used": used, "size": 1_000_000})


def test_stop_with_a_misspelt_name_or_said_to_a_person_stops_nothing(room, owner, member, gate):
    run = room.busy(owner, f"@dev [[wait {gate}]]")
    assert "nothing was changed" in room.told(member, "/stop @deev")
    assert room.runs(room.say(member, f"@{owner.username} /stop")) == []
    assert (owner.run(run)["state"], owner.run(run)["stopping"]) == ("running", False)


def test_requests_are_not_collected_across_a_new_conversation(room, member, gate):
    assert "collect mode" in room.told(member, "/queue @dev collect")
    room.busy(member, f"@dev [[wait {gate}]]")
    for text in ("@dev pineapple", "/new", "@dev [[recall pineapple]]"):
        room.say(member, text)
    gate.touch()
    assert [run["reply"] for run in room.settled()[1:]] == ["ok", "recall=no"]


def test_an_only_bot_needs_no_naming_and_says_when_it_is_not_ready(room, owner, member, bot):
    room.answer(member, "@dev [[commands review]] [[say ready]]")
    assert room.answer(member, "/review") == "ran /review"
    owner.patch(f"/bots/{bot}", machine=None)
    assert "not ready" in room.told(member, "/status")
