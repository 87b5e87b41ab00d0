import json
import subprocess
import sys

import pytest

from tests.harness.server import Server
from tests.harness.waiting import eventually

SWEEPS_LATER = """
import sys, datetime, django
django.setup()
from django.utils import timezone
from gonggong.runs.retention import apply_retention
for _ in range(5):
    apply_retention(datetime.datetime.fromisoformat(sys.argv[1]) + datetime.timedelta(int(sys.argv[2])))
"""


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("retention")) as server:
        server.set_up()
        yield server


def sweep_later(server, run, days):
    """As the sweeps will, this many days after the run was requested."""
    subprocess.run(
        [sys.executable, "-c", SWEEPS_LATER, run["created_at"], str(days)], env=server.django_env, check=True
    )


@pytest.mark.parameter("message_days", "run_detail_days", "audit_days")
def test_retention_deletes_what_is_old_and_nothing_that_is_live(own_server, gate):
    admin, reader = own_server.admin, own_server.person()
    group = admin.create_group(reader)
    admin.add_bot(group, "dev")
    admin.add_bot(group, "qa")
    file = admin.upload(group, "ancient.txt", b"sample")["id"]
    old = admin.send(group, f"@{reader.username} ancient words", attachments=[file])
    script = "@dev [[run touch a; gonggong bot handoff qa hello]][[say ancient reply]]"
    run = admin.finish(admin.ask(group, script, quote=old["id"]), "once")
    handed = admin.finish(run["handoffs"][0]["run"])["id"]
    admin.finish(admin.post(f"/runs/{handed}/retry")["id"])
    live = admin.reach(admin.ask(group, f"@dev [[read a]][[wait {gate}]]"), "running")
    queued = admin.run(admin.ask(group, "@dev [[say in time]]"))
    young = admin.send(group, "young words", quote=old["id"])
    route, everything = f"/runs/{run['id']}", admin.all(f"/groups/{group}/messages")

    assert list(own_server.folder.rglob(f"{file}/original"))
    admin.patch("/parameters", run_detail_days=30, audit_days=31)
    assert len(admin.all(f"{route}/diff")) == 1
    sweep_later(own_server, queued, 30)
    assert admin.all(f"{route}/steps") == admin.all(f"{route}/diff") == []
    assert admin.run(run["id"]) == run | {"pruned": True}
    assert admin.all(f"/runs/{live['id']}/steps")
    assert admin.all(f"/groups/{group}/messages") == everything
    assert admin.all("/audit", group=group)
    assert len(admin.get("/search", q="ancient")["results"]) == 4

    usage = admin.http.get("/usage.csv").text
    assert "qa" in usage
    admin.patch("/parameters", message_days=31)
    sweep_later(own_server, queued, 31)
    kept = [young["id"], queued["card"], queued["trigger"], live["card"], live["trigger"]]
    left = admin.all(f"/groups/{group}/messages")
    assert [message["id"] for message in left] == kept
    assert left[0]["quote"] is None
    assert admin.refusal("GET", route)[0] == admin.refusal("GET", f"/attachments/{file}")[0] == 404
    assert not list(own_server.folder.rglob(f"{file}/original"))
    assert admin.http.get("/usage.csv").text == usage
    assert admin.get("/search", q="ancient")["results"] == []
    assert admin.get("/search", q="young")["results"]
    assert reader.get(f"/groups/{group}")["unread"] == len(kept)
    assert {entry["action"] for entry in admin.all("/audit")} == {"parameter_changed"}

    with reader.socket() as socket:
        socket.send(type="resume", after={group: 0})
        socket.until("message.created", id=young["id"])
        assert socket.seqs(group) == list(range(1, young["seq"] + 1))
        assert "ancient" not in json.dumps(socket.seen)
    gate.touch()
    assert admin.finish(queued["id"])["reply"] == "in time"


@pytest.mark.parameter("kept_events")
def test_a_client_behind_the_kept_events_is_told_to_load_afresh(own_server):
    def first_after(seq):
        with admin.socket() as socket:
            socket.send(type="resume", after={group: seq})
            return next(event for event in iter(socket.next, None) if event["group"] == group)["type"]

    admin = own_server.admin
    group = admin.create_group()
    head = [admin.send(group, f"sample {number}") for number in range(12)][-1]["seq"]
    assert first_after(head - 11) == "message.created"
    admin.patch("/parameters", kept_events=10)
    eventually(lambda: first_after(head - 11) == "reset")
    assert first_after(head - 10) == "message.created"
    assert len(admin.all(f"/groups/{group}/messages")) == 12
