"""An agent starts while its request is being written."""

import psutil
import pytest

from tests.harness.waiting import eventually


def early(person, group, bot):
    return person.post(f"/groups/{group}/bots/{bot}/early-start")["asked"]


def agents(person, group, bot):
    folder = person.seat(group, bot)["workspace"]["path"]
    found = [each for each in psutil.process_iter(["cwd", "cmdline"]) if each.info["cwd"] == folder]
    return [each.pid for each in found if "mock_agent" in "".join(each.info["cmdline"] or [])]


def started(person, group, bot):
    assert early(person, group, bot)
    (pid,) = eventually(lambda: agents(person, group, bot))
    return pid


def stop_agent_after(person, group, bot, script, set_parameters):
    set_parameters(agent_idle_seconds=1)
    person.finish(person.ask(group, f"@dev {script}"))
    eventually(lambda: not agents(person, group, bot))
    set_parameters(agent_idle_seconds=600)


def test_the_run_gets_that_agent_and_its_conversation(owner, member, group, bot, set_parameters):
    pid = started(member, group, bot)
    assert early(member, group, bot)
    assert member.finish(member.ask(group, "@dev medlar [[pid]]"))["reply"] == str(pid)
    stop_agent_after(member, group, bot, "again", set_parameters)

    pid = started(member, group, bot)
    assert member.finish(member.ask(group, "@dev [[pid]] [[recall medlar]]"))["reply"] == f"{pid}recall=yes"


def test_a_change_of_mind_while_writing_is_followed(owner, group, bot, set_parameters):
    stop_agent_after(owner, group, bot, "loquat", set_parameters)
    started(owner, group, bot)
    owner.send(group, "/new")
    assert owner.finish(owner.ask(group, "@dev [[recall loquat]]"))["reply"] == "recall=no"
    assert len(agents(owner, group, bot)) == 1


@pytest.mark.parametrize("quirks", ["no-resume", "false-resume"])
def test_a_lost_conversation_still_restarts_with_its_recap(server, owner, group, set_parameters, quirks):
    server.add_mock_agent(f"early-{quirks}", quirks)
    bot = owner.add_bot(group, "dev", f"early-{quirks}")
    stop_agent_after(owner, group, bot, f"persimmon-{quirks}", set_parameters)
    for file in server.sessions.glob("*.jsonl"):
        if f"persimmon-{quirks}" in file.read_text():
            file.unlink()
    assert early(owner, group, bot)
    run = owner.finish(owner.ask(group, "@dev [[prompt]]"))
    assert [notice["code"] for notice in run["notices"]] == ["conversation_restarted"]
    assert "persimmon" in run["reply"]


def test_it_is_for_those_who_may_trigger_and_ends_unused(server, owner, member, group, bot, set_parameters):
    owner.patch(f"/bots/{bot}", trigger_scope="owner")
    assert not early(member, group, bot)
    set_parameters(agent_idle_seconds=2)
    before = len(server.prompts())
    started(owner, group, bot)
    eventually(lambda: not agents(owner, group, bot))
    assert (owner.all(f"/groups/{group}/runs"), len(server.prompts())) == ([], before)


def test_four_wait_at_most_and_one_that_hangs_holds_up_no_stop(own_server):
    admin = own_server.admin
    own_server.add_mock_agent("hanging", "hang")
    group = admin.create_group()
    bots = [admin.add_bot(group, f"dev{number}", "hanging") for number in range(5)]
    admin.add_bot(group, "last")
    pids = [started(admin, group, bot) for bot in bots[:4]]
    assert early(admin, group, bots[4])
    admin.finish(admin.ask(group, "@last hello"))  # its order follows that one
    assert agents(admin, group, bots[4]) == []

    run = admin.ask(group, "@dev0 hello")
    admin.reach(run, "running")
    admin.post(f"/runs/{run}/stop")
    admin.reach(run, "stopped")
    assert own_server.stop() == 0
    assert not list(filter(psutil.pid_exists, pids))
