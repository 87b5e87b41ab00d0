"""Two web processes and two workers behave as one server does."""

import json
import secrets
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, pairwise

import httpx
import pytest
from websockets.exceptions import ConnectionClosed

from tests.harness.client import PASSWORD
from tests.harness.waiting import eventually
from tests.services.cluster import Worker


def at_once(*calls):
    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(lambda call: call(), calls))


def statuses(clients, requests):
    """Sends each (method, route, body) at once, through the clients in turn."""
    sends = zip(cycle(clients), requests, strict=False)
    answers = at_once(*(lambda c=c, r=r: c.http.request(r[0], r[1], json=r[2]) for c, r in sends))
    return Counter(answer.status_code for answer in answers)


def test_files_sessions_calls_and_live_text_cross_processes(cluster, gate):
    here, there = cluster.person()
    group = here.create_group()
    machines = {machine["name"]: machine for machine in there.all("/machines")}
    assert [machines[name]["online"] for name in ("worker-a", "worker-b")] == [True, True]
    for web in cluster.webs:
        assert httpx.get(f"{web.url}/healthz", trust_env=False).json() == {"status": "ok", "workers": 2}
    worker = cluster.workers[1]
    bot = here.add_bot(group, "dev", machine=worker.machine)
    route = f"/groups/{group}/bots/{bot}/workspace"
    shared = cluster.env["GONGGONG_SHARED"]
    assert there.refusal("PUT", route, kind="directory", path=shared) == (400, "directory_overlaps_data")
    file = here.upload(group, "notes.txt", b"sample notes")["id"]

    with there.socket() as socket:
        script = f"[[say half]][[wait {gate}]][[run cat .gonggong/attachments/*/notes.txt; env; pwd]]"
        run = here.ask(group, f"@dev {script}", attachments=[file])
        assert socket.until("run.text", run=run)["data"]["text"] == "half"
        gate.touch()
        reply = there.finish(run, "once")["reply"]
        assert "sample notes" in reply
        assert str(worker.data / "workspaces") in reply
        assert "GONGGONG_DATABASE_URL" not in reply
        assert "GONGGONG_REDIS_URL" not in reply

        cluster.admin.patch(f"/users/{here.id}", is_active=False)
        with pytest.raises(ConnectionClosed, match="4401"):
            socket.until("never")

    browser, other = (web.client() for web in cluster.webs)
    browser.post("/session", username="admin", password=PASSWORD)
    other.http.cookies = browser.http.cookies
    assert other.get("/me")["username"] == "admin"


def test_a_nul_from_an_agent_or_in_an_address_breaks_nothing(cluster):
    person, _ = cluster.person()
    group = person.create_group()
    person.add_bot(group, "dev")
    said = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "a\0b"}}
    plan = {"sessionUpdate": "plan", "entries": [{"content": "c\0d", "priority": "low", "status": "pending"}]}
    script = rf"[[update {json.dumps(plan)} ]][[run printf 'e\0f' | tee out]][[update {json.dumps(said)} ]]"

    run = person.finish(person.ask(group, f"@dev {script}"), "once")

    assert (run["state"], run["reply"].replace("\ufffd", "")) == ("completed", "ab")
    assert run["plan"][0]["text"][::2] == "cd"
    for route in ("/search?q=a%00", "/audit?actor=%00", f"/groups/{group}/runs?state=%00", "/setup?token=%00"):
        assert cluster.admin.http.get(route).status_code < 500, route
    long_name = {"username": "ﷺ" * 64, "password": "sample wrong password"}
    assert cluster.webs[0].client().refusal("POST", "/tokens", **long_name) == (401, "wrong_password")


def test_a_name_an_invitation_a_send_and_a_rate_hold_when_raced(cluster):
    clients = cluster.person()
    visitors = [web.client() for web in cluster.webs]
    code = cluster.admin.post("/invitations", max_uses=3)["code"]
    joins = [("POST", f"/join/{code}", {"username": name, "password": PASSWORD}) for name in ["Twin", "twin"] * 2]
    assert statuses(visitors, joins) == {201: 1, 409: 3}
    joins = [("POST", f"/join/{code}", {"username": f"guest{n}", "password": PASSWORD}) for n in range(4)]
    assert statuses([web.client() for web in cluster.webs], joins) == {201: 2, 404: 2}

    groups = [clients[0].create_group() for _ in range(12)]
    repeats = [("POST", f"/groups/{groups[0]}/messages", {"text": "once", "client_id": "same"})] * 8
    assert max(statuses(clients, repeats)) < 300
    assert [message["text"] for message in clients[1].all(f"/groups/{groups[0]}/messages")] == ["once"]

    cluster.admin.patch("/parameters", messages_per_minute=3)
    try:
        sends = [("POST", f"/groups/{group}/messages", {"text": "hi", "client_id": "new"}) for group in groups]
        assert statuses(clients, sends) == {201: 2, 429: 10}
    finally:
        cluster.admin.patch("/parameters", messages_per_minute=100_000)


def test_a_log_has_no_gap_and_asks_no_number_twice(cluster):
    here, there = cluster.person()
    group = here.create_group()
    for name, worker in zip("ab", cluster.workers, strict=True):
        here.add_bot(group, name, machine=worker.machine)
    with here.socket() as one, there.socket() as two:
        runs = here.send(group, "@a @b [[run touch x]]")["runs"]
        at_once(*(lambda c=client: [c.send(group, "sample") for _ in range(5)] for client in [here, there] * 3))
        approvals = [here.approval(run) for run in runs]
        assert sorted(approval["number"] for approval in approvals) == [1, 2]
        decisions = [("POST", f"/approvals/{approvals[0]['id']}/decision", {"decision": d}) for d in ("once", "deny")]
        assert statuses([here, there], decisions) == {200: 1, 409: 1}
        last = there.send(group, "last")
        for socket in (one, two):
            socket.until("message.created", id=last["id"])
            assert socket.seqs(group) == list(range(socket.ready["data"]["heads"][group] + 1, last["seq"] + 1))
    for run in runs:
        here.finish(run, "once")


@pytest.mark.parametrize("limit", ["max_runs", "directory"])
def test_runs_in_different_groups_take_turns(cluster, tmp_path, limit):
    clients = cluster.person()
    owner, groups = clients[0], [clients[0].create_group() for _ in range(4)]
    bots = [owner.create_bot(max_runs=1)] * 4 if limit == "max_runs" else [owner.create_bot() for _ in groups]
    for group, bot in zip(groups, bots, strict=True):
        owner.seat_bot(group, bot, {"kind": "directory", "path": str(tmp_path)} if limit == "directory" else None)
    word = secrets.token_hex(4)

    def rename_meanwhile():  # a transaction over all of the bot's groups
        return [clients[1].patch(f"/bots/{bots[0]}", role=f"Sample role {number}") for number in range(5)]

    asks = [lambda c=c, g=g: c.ask(g, f"@dev {word}") for c, g in zip(cycle(clients), groups * 2, strict=False)]
    *runs, _ = at_once(*asks, rename_meanwhile)

    ended = sorted((owner.finish(run) for run in runs), key=lambda run: run["started_at"])
    assert {run["state"] for run in ended} == {"completed"}
    assert all(earlier["ended_at"] <= later["started_at"] for earlier, later in pairwise(ended))
    assert cluster.times_prompted(word) == 8


def test_a_worker_with_another_folder_or_anothers_identity_is_refused(cluster, tmp_path):
    def refusal(**env):
        worker = Worker(tmp_path, env=cluster.env | env)
        ended = subprocess.run(worker.command, env=worker.env, capture_output=True, text=True, timeout=120)
        assert (ended.returncode, "Traceback" in ended.stderr) == (1, False), ended.stderr
        return ended.stderr

    assert f"knew it as {cluster.env['GONGGONG_SHARED']}" in refusal(GONGGONG_SHARED="")
    (tmp_path / "data/server/machine-id").write_text(cluster.workers[0].machine)
    assert "Another worker is running as this machine" in refusal()
    assert "GONGGONG_REDIS_URL is not set" in refusal(GONGGONG_REDIS_URL="")
    assert "GONGGONG_DATABASE_URL must be like" in refusal(GONGGONG_DATABASE_URL="mysql://sample/db")
    for name, service in [("DATABASE", "PostgreSQL"), ("REDIS", "Redis")]:
        wrong = cluster.env[f"GONGGONG_{name}_URL"].replace("sample-service", "mistyped")
        said = refusal(**{f"GONGGONG_{name}_URL": wrong})
        assert (f"Cannot use the {service}" in said, "mistyped" in said) == (True, False)


LEASES = """
import sys, django
django.setup()
from gonggong.system import db, leases
for line in sys.stdin:
    with db.writing(shared=True):
        print(eval("leases." + line), flush=True)
"""


def test_a_lease_has_one_holder_and_a_lapsed_one_is_fenced_out(cluster):
    env = cluster.webs[0].env | {"DJANGO_SETTINGS_MODULE": "gonggong.site.settings"}
    options = {"env": env, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}

    def call(process, words):
        print(words, file=process.stdin, flush=True)
        return process.stdout.readline().strip()

    command = [sys.executable, "-c", LEASES]
    with subprocess.Popen(command, **options) as one, subprocess.Popen(command, **options) as two:
        for name in range(20):
            taken = at_once(*(lambda p=process, n=name: call(p, f"take('{n}', 600)") for process in (one, two)))
            assert sorted(taken) == ["1", "None"]
        assert [call(one, "take('job', 600)") for _ in range(2)] == ["1", "1"]
        assert (call(one, "holds('job', 1)"), call(two, "holds('job', 1)")) == ("True", "False")
        cluster.sql("UPDATE system_lease SET expires_at = now() WHERE name = 'job'")
        assert eventually(lambda: call(two, "take('job', 600)") == "2")
        assert (call(one, "holds('job', 1)"), call(one, "take('job', 600)")) == ("False", "None")
        call(two, "release('job')")
        assert call(one, "take('job', 600)") == "3"


def test_two_workers_fire_each_schedule_once(cluster):
    person, _ = cluster.person()
    group = person.create_group()
    person.post(f"/groups/{group}/members", bot=(bot := person.create_bot()))
    for number in range(20):
        person.post(f"/groups/{group}/schedules", bot=bot, task=f"task {number}", cron="0 9 1 7 *")

    cluster.sql("UPDATE schedules_schedule SET due = now() WHERE group_id = %s", group)

    eventually(lambda: not cluster.sql("SELECT id FROM schedules_schedule WHERE due <= now()"))
    requests = cluster.sql("SELECT request FROM runs_run WHERE group_id = %s", group)
    assert sorted(requests) == sorted((f"task {number}",) for number in range(20))
