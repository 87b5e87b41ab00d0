"""A bound machine and its server each go away in turn, and no request or answer is lost or doubled."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.harness.laptop import Laptop
from tests.harness.waiting import eventually, is_alive


def alerts(person):
    return [entry["kind"] for entry in person.all("/inbox")]


def agent_pid(person, run):
    return int(eventually(lambda: person.run(run)["reply"].strip()).split()[0])


def test_requests_and_runs_outlive_the_server(own_server, tmp_path, gate):
    server, owner, member = own_server, own_server.admin, own_server.person()
    group = owner.create_group(member)
    with Laptop(tmp_path, owner) as laptop:
        bot = owner.add_bot(group, "dev", machine=laptop.id)
        assert laptop.stop() == 0
        assert not member.seat(group, bot)["online"]
        script = f"[[touch {tmp_path}/begun]][[wait {gate}]][[touch a.txt]][[read a.txt]][[slow 30 0.01]]"
        run = member.ask(group, f"@dev fix lint {script}[[touch {tmp_path}/done]]")
        assert member.run(run)["state"] == "waiting_machine"
        server.restart()
        assert member.run(run)["state"] == "waiting_machine"

        laptop.start()
        eventually((tmp_path / "begun").exists)
        server.kill()
        gate.touch()
        eventually((tmp_path / "done").exists)
        failed, status = laptop.cli("status")
        assert failed
        assert "Process: running" in status
        assert "Reports: 0" not in status
        server.start()

        ended = member.finish(run)
        assert (ended["state"], ended["reply"]) == ("completed", "".join(f"word{n} " for n in range(30)))
        assert [file["path"] for file in member.all(f"/runs/{run}/diff")] == ["a.txt"]
        assert [step["kind"] for step in member.all(f"/runs/{run}/steps")] == ["read"]
        assert laptop.times_prompted("fix lint") == 1
        assert "Traceback" not in server.log.read_text()


def test_a_cut_link_loses_no_result_and_repeats_no_order(server, owner, member, group, bot, laptop, gate, tmp_path):
    # The machine obeys, and the server hears neither that nor the result. Even a restart then repeats nothing.
    laptop.cable.lose = {"up"}
    run = member.ask(group, f"@dev unheard [[say the result]][[touch {tmp_path}/done]]")
    eventually((tmp_path / "done").exists)
    laptop.cable.cut()
    assert eventually(lambda: member.run(run)["unreachable_since"])
    ten_minutes_ago = datetime.now(UTC) - timedelta(minutes=10)
    server.sql("UPDATE runs_run SET unreachable_since = %s WHERE id = %s", ten_minutes_ago, run)
    member.send(group, "one more thing [[say appended]]", append_to=run)
    assert member.run(run)["state"] == "running"
    eventually(lambda: '"ended"' in str(laptop.unsent()))
    laptop.kill()
    laptop.cable.mend()
    laptop.start()
    ended = member.finish(run)
    assert (ended["state"], ended["reply"], ended["unreachable_since"]) == ("completed", "the result", None)
    assert laptop.times_prompted("unheard") == 1
    later = next(found for found in member.all(f"/groups/{group}/runs") if found["id"] != run)
    assert member.finish(later["id"])["reply"] == "appended"

    # The server stores the reports, and the machine never hears so. Nor does it hear the next order.
    run = member.ask(group, f"@dev [[say one ]][[wait {gate}]][[read a]][[say two]]")
    eventually(lambda: member.run(run)["reply"])
    laptop.cable.lose = {"down"}
    gate.touch()
    member.finish(run)
    unheard = member.ask(group, "@dev resent [[say three]]")
    member.reach(unheard, "running")
    assert laptop.unsent()
    laptop.cable.cut()
    laptop.cable.mend()
    assert member.finish(unheard)["reply"] == "three"
    assert member.run(run)["reply"] == "two"
    assert [step["kind"] for step in member.all(f"/runs/{run}/steps")] == ["text", "read"]
    assert laptop.times_prompted("resent") == 1
    eventually(lambda: not laptop.unsent())


def test_a_run_fails_when_its_machine_is_killed_or_stopped(owner, member, group, bot, laptop, gate):
    run = member.ask(group, f"@dev first [[pid]][[wait {gate}]]")
    agent, behind = agent_pid(member, run), member.ask(group, f"@dev second [[pid]][[wait {gate}]]")
    laptop.kill()
    member.reach(behind, "waiting_machine")
    laptop.start()
    ended = member.finish(run)
    assert (ended["state"], ended["reason"], ended["reply"].strip()) == ("failed", "machine_stopped", str(agent))
    assert not is_alive(agent)

    agent, last = agent_pid(member, behind), member.ask(group, "@dev third")
    assert laptop.stop() == 0
    assert member.run(behind)["reason"] == "machine_stopped", "it says so before it goes"
    assert member.run(last)["state"] == "waiting_machine"
    assert not is_alive(agent)
    assert [laptop.times_prompted(word) for word in ("first", "second", "third")] == [1, 1, 0]


@pytest.mark.parameter("offline_wait_seconds")
@pytest.mark.parameter("machine_lost_seconds")
def test_a_silent_machine_is_waited_for_only_so_long(server, owner, member, group, bot, laptop, gate, set_parameters):
    live = member.ask(group, f"@dev [[pid]][[wait {gate}]][[say late]]")
    agent_pid(member, live)
    laptop.cable.lose = {"up", "down"}  # as when a lid is closed: nothing says that it has gone

    def lease_has_lapsed():
        long_ago = datetime.now(UTC) - timedelta(minutes=1)
        server.sql("UPDATE bots_machine SET last_seen_at = %s WHERE id = %s", long_ago, laptop.id)
        return member.run(live)["unreachable_since"]

    eventually(lease_has_lapsed)
    laptop.cable.cut()
    waiting = member.ask(group, "@dev too late")
    set_parameters(offline_wait_seconds=1)
    assert member.reach(waiting, "voided")["reason"] == "machine_stayed_offline"
    assert alerts(member) == ["expired"]
    assert member.run(live)["state"] == "running"

    set_parameters(machine_lost_seconds=1, offline_wait_seconds=600)
    assert member.reach(live, "failed")["reason"] == "machine_lost"
    again = member.post(f"/runs/{waiting}/retry")["id"]
    laptop.cable.mend()
    assert member.finish(again)["state"] == "completed", "the lost run was stopped, since the gate is still shut"
    assert laptop.times_prompted("too late") == 1


def test_disabling_the_owner_or_revoking_cuts_it_off_and_keeps_the_work(
    server, owner, member, group, bot, laptop, gate
):
    def begin():
        run = member.ask(group, f"@dev [[touch work.txt]][[pid]][[wait {gate}]]")
        return run, agent_pid(member, run)

    run, _ = begin()
    server.admin.patch(f"/users/{owner.id}", is_active=False)
    assert member.finish(run)["reason"] == "owner_disabled"
    assert not member.seat(group, bot)["online"]
    eventually(lambda: "is disabled" in laptop.log.read_text())
    server.admin.patch(f"/users/{owner.id}", is_active=True)
    eventually(lambda: member.seat(group, bot)["online"])

    (run, agent), behind = begin(), member.ask(group, "@dev never")
    assert member.refusal("DELETE", f"/machines/{laptop.id}") == (404, "not_found")
    server.admin.delete(f"/machines/{laptop.id}")
    ended = [member.run(each) for each in (run, behind, member.ask(group, "@dev nor this"))]
    assert [each["state"] for each in ended] == ["failed", "voided", "refused"]
    assert {each["reason"] for each in ended} == {"machine_revoked"}
    assert laptop.process.wait(60) == 3
    assert "has been revoked" in laptop.log.read_text()
    assert not is_alive(agent)
    assert list(laptop.data.glob("workspaces/*/work.txt"))
    assert [machine["kind"] for machine in owner.all("/machines")] == ["hosted"]
    audited = [entry["action"] for entry in server.admin.all("/audit") if entry["action"].startswith("machine_")]
    assert audited[:2] == ["machine_revoked", "machine_bound"]
