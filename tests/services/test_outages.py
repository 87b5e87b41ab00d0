"""Whatever is killed, no request is lost and none runs twice."""

import httpx
import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed

from tests.harness.laptop import Laptop
from tests.harness.waiting import eventually, is_alive


def health(web):
    return httpx.get(f"{web.url}/healthz", trust_env=False, timeout=60).json()


def team(cluster):
    """A person, as a client of each web process, in a group with the bots a and b: one on each worker."""
    here, there = cluster.person()
    group = here.create_group()
    for name, worker in zip("ab", cluster.workers, strict=True):
        here.add_bot(group, name, machine=worker.machine)
    return here, there, group


def test_a_browser_on_one_web_process_sees_a_machine_on_the_other_even_as_that_is_killed(cluster, open_chat, tmp_path):
    here, there = cluster.person()
    group = here.create_group()
    with Laptop(tmp_path, there) as laptop:
        here.add_bot(group, "dev", machine=laptop.id)  # its calls cross to the process that holds the machine
        tab = open_chat(cluster.webs[0], here, group)
        tab.say(f"@dev across [[say Half]][[wait {tmp_path}/go]][[say  and whole]][[write notes.txt hi]][[say Done]]")
        expect(tab.cards.locator(".markdown")).to_have_text("Half")

        cluster.webs[1].kill()
        (tmp_path / "go").touch()
        eventually(lambda: "and whole" in str(laptop.unsent()))
        laptop.cable.target = here.url  # as a proxy would send it
        try:
            expect(tab.cards.locator(".markdown")).to_have_text("Half and whole")
        finally:
            cluster.webs[1].start()

        (run,) = there.all(f"/groups/{group}/runs")
        there.finish(run["id"], "once")  # now it is the decision that crosses
        expect(tab.cards).to_have_attribute("data-state", "completed")
        expect(tab.cards.locator(".markdown")).to_have_text("Done")
        assert laptop.times_prompted("across") == 1


def test_redis_is_killed_and_comes_back_empty(cluster, gate):
    here, there, group = team(cluster)
    _, disabled = cluster.person()
    live = here.ask(group, f"@a during the outage [[say half]][[wait {gate}]][[say  and whole]]")
    eventually(lambda: here.run(live)["reply"])

    with there.socket() as socket, disabled.socket() as doomed:
        cluster.redis.stop()
        assert health(cluster.webs[0])["code"] == "redis_unreachable"
        meanwhile = here.ask(group, "@b without Redis")
        gate.touch()
        assert there.finish(live)["reply"] == "half and whole"
        joined = here.create_group()
        cluster.admin.patch(f"/users/{disabled.id}", is_active=False)
        cluster.redis.start()

        assert socket.until("group.joined")["group"] == joined
        with pytest.raises(ConnectionClosed, match="4401"):
            doomed.until("never")
        assert here.finish(meanwhile, timeout=90)["state"] == "completed"
        after = here.ask(group, "@a after the outage")
        socket.until("run.text", run=after)
        socket.until("run.updated", id=after, state="completed")
    seqs = socket.seqs(group)
    assert seqs == list(range(socket.ready["data"]["heads"][group] + 1, seqs[-1] + 1))
    assert [cluster.times_prompted(w) for w in ("during the outage", "without Redis", "after the outage")] == [1, 1, 1]
    assert there.create_bot(machine=cluster.workers[1].machine)  # a call, which crosses Redis both ways
    assert health(cluster.webs[0])["status"] == "ok"


def test_the_worker_that_has_the_clock_is_killed(cluster, gate):
    here, there, group = team(cluster)

    def clock():
        return cluster.sql("SELECT epoch FROM system_lease WHERE name = 'clock'")[0][0]

    victim, survivor = cluster.workers
    survivor.stop()  # so that the clock is surely the victim's
    eventually(lambda: cluster.sql("SELECT 1 FROM system_lease WHERE name = 'clock' AND expires_at > now()"))
    survivor.start()
    epoch = clock()
    cut = here.ask(group, f"@a cut short [[pid]][[deaf]][[wait {gate}]]")
    agent = int(eventually(lambda: here.run(cut)["reply"]))
    queued = here.ask(group, "@a queued behind it")
    other_group = here.create_group()
    here.add_bot(other_group, "a", machine=victim.machine)

    victim.kill()

    unheard = there.ask(other_group, "@a sent to the dead")  # its lease has not ended, so it looks alive
    assert there.finish(there.ask(group, "@b on the survivor"))["state"] == "completed"
    assert len(there.all("/machines")) == 2
    eventually(lambda: clock() == epoch + 1)
    victim.start()
    assert not is_alive(agent)
    assert (here.run(cut)["state"], here.run(cut)["reason"]) == ("failed", "interrupted")
    assert [here.finish(run)["state"] for run in (queued, unheard)] == ["completed", "completed"]
    assert [cluster.times_prompted(words) for words in ("cut short", "queued behind", "to the dead")] == [1, 1, 1]
    assert len(there.all("/machines")) == 2


def test_postgres_restarts_under_a_run(cluster, gate, tmp_path):
    here, there, group = team(cluster)
    live = here.ask(group, f"@a outlives it [[say half]][[wait {gate}]][[say  and whole]][[touch {tmp_path}/said]]")
    eventually(lambda: here.run(live)["reply"])

    with there.socket() as socket:
        cluster.postgres.stop()
        assert health(cluster.webs[0])["code"] == "database_unreachable"
        refused = here.refusal("POST", f"/groups/{group}/messages", text="@b unheard", client_id="sample")
        assert refused == (503, "database_unreachable")
        gate.touch()
        eventually((tmp_path / "said").exists)
        cluster.postgres.start()

        assert all(client.get("/me") for client in [here, there] * 10)  # not one meets a dead connection
        assert socket.until("run.updated", id=live, state="completed")["data"]["reply"] == "half and whole"
    assert there.finish(there.ask(group, "@b after it"))["state"] == "completed"
    assert cluster.times_prompted("outlives it") == 1
