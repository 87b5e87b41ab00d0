"""Every route, and the socket, as those who do not belong."""

import json
import os
import secrets
import subprocess
import sys
from pathlib import Path

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.access.rules import OUTSIDERS, RULES, calls_of
from tests.harness.client import PASSWORD
from tests.harness.sample_team import PRIVATE, SampleTeam
from tests.harness.server import Server

NOT_IN_THE_GROUP = [who for who in OUTSIDERS if who != "another owner"]


@pytest.fixture(scope="module")
def server(tmp_path_factory, receiver, platforms_env):
    env = platforms_env | {"GONGGONG_WEBHOOK_TARGETS": receiver.url, "GONGGONG_METRICS_TOKEN": "sample"}
    with Server(tmp_path_factory.mktemp("access"), env=env) as server:
        server.set_up()
        yield server
        assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="module")
def people(server):
    return {who: server.person() for who in ("stranger", "removed member", "another owner")}


@pytest.fixture(scope="module")
def team(server, platforms, receiver, people):
    members = people["removed member"], people["another owner"]
    team = SampleTeam(server, server.person(), platforms["feishu"], receiver, *members)
    people["another owner"].add_bot(team.ids["group"], "rival")
    team.owner.delete(f"/groups/{team.ids['group']}/members/{people['removed member'].id}")
    return team


def machine_of(server, person):
    """The id and the token of a machine that has been bound, and never started."""
    code = person.post("/machine-codes")
    token = server.client(code["code"]).post("/machine/binding", name=f"{person.username}'s laptop")["token"]
    return person.get(f"/machine-codes/{code['id']}")["machine"]["id"], token


def guest_of(server, team):
    """A guest acts only in an IM chat. They cannot sign in, so all that they can show is their id."""
    _, code = team.bridge.pairing_code(team.bridge.fake.person("sample-guest"))
    server.admin.post(f"/pairings/{code}/approve")
    (guest,) = (user for user in server.admin.all("/users") if user["is_guest"])
    for route in ("/tokens", "/session"):
        assert server.client().refusal("POST", route, username=guest["username"], password=PASSWORD)[0] == 401
    return server.client(guest["id"])


@pytest.fixture(scope="module")
def callers(server, team, people):
    elsewhere = team.owner.post("/tokens", groups=[team.owner.create_group()])["token"]
    return people | {
        "nobody": server.client(),
        "guest": guest_of(server, team),
        "machine": server.client(machine_of(server, people["stranger"])[1]),
        "limited token": server.client(elsewhere),
    }


@pytest.fixture(scope="module")
def ids(server, team):
    machine, token = machine_of(server, team.owner)
    parcel = server.client(token).post("/machine/parcels", text=PRIVATE)["id"]
    code = team.owner.post("/machine-codes")["id"]
    made_up = {"emoji": "👍", "agent": "no-such-agent", "secret": "wrong"}
    team.owner.add_bot(team.ids["group"], "busy")
    run = team.owner.ask(team.ids["group"], f"@busy [[run touch {PRIVATE}]]")
    live = {"run": run, "approval": team.owner.approval(run)["id"]}
    return team.ids | made_up | live | {"machine": machine, "parcel": parcel, "code": code}


def body_for(call, ids):
    """A good one, so that no refusal is merely a 400."""
    name = {"name": "sample", "username": "sample-newcomer", "password": "another sample password"}
    text = {"text": "sample", "client_id": secrets.token_hex(4)}
    special = {
        "POST /setup": name | {"token": "wrong"},
        "POST /session": {"username": secrets.token_hex(4), "password": "wrong"},
        "POST /me/password": {"old_password": PASSWORD, "password": "x"},
        "POST /bots": {"name": secrets.token_hex(4), "agent": "mock"},
        "POST /connections": {"platform": "feishu"},
        "POST /groups/{group}/members": {"user": ids["user"]},
        "POST /direct-chats": {"bot": ids["bot"]},
        "POST /link-codes": {"group": ids["group"]},
        "POST /machine/runs/{run}/tools": {"type": "history"},
        "POST /a2a/{bot}": {
            **{"jsonrpc": "2.0", "id": 1, "method": "SendMessage"},
            "params": {"message": {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": "sample"}]}},
        },
        "PATCH /groups/{group}/members/{member}": {"is_admin": False},
        "PATCH /groups/{group}/bots/{bot}": {"approval_mode": "yolo"},
        "PATCH /me": {},
        "POST /tokens": {},
    }
    usual = name | text | {key: ids[key] for key in ("bot", "group", "target")}
    usual |= {"decision": "once", "answers": [["A"]], "kind": "text" if "control" in call else "empty", "seq": 1}
    usual |= {"id": "p1", "path": "/", "pin": "1234", "chat": "sample", "provider": "deepseek", "key": "sample"}
    return special.get(call, usual | {"task": "sample", "cron": "0 9 29 2 *", "url": "http://unlisted.invalid"})


def make(call, client, team, ids):
    method, path = call.split()
    webhook = (team.incoming if "incoming" in path else team.outgoing)["id"]
    if path.endswith(("/terminal", "/undo", "/retry")):
        ids = ids | {"run": team.ids["run"]}  # the one that has ended
    path = "/" if "^" in path else path.format(**ids, webhook=webhook)
    if method == "ANY":
        method = "POST" if path.endswith("/webhook") else "GET"
    url = client.url + path if path.startswith(("/a2a", "/healthz", "/metrics")) or path == "/" else path
    query = {"q": "sample", "token": "wrong", "name": "sample", "path": f"{PRIVATE}.txt" * path.endswith("file")}
    body = None if method == "GET" else body_for(call, ids)
    return client.http.request(method, url, params=query, json=body, headers={"A2A-Version": "1.0"})


def status_of(answer):
    """A bot's tools and JSON-RPC refuse inside a 200."""
    body = answer.json() if answer.status_code == 200 and answer.text.startswith("{") else {}
    return 403 if body.get("ok") is False or "error" in body else answer.status_code


def test_every_route_has_one_rule(tmp_path):
    env = os.environ | {"DJANGO_SETTINGS_MODULE": "gonggong.site.settings", "GONGGONG_DATA": str(tmp_path)}
    table = json.loads(subprocess.check_output([sys.executable, Path(__file__).with_name("url_table.py")], env=env))
    assert sorted(table) == sorted(call for rule in RULES.values() for call in calls_of(rule))


def test_what_the_others_are_refused_is_there_for_its_owner(server, team, ids):
    theirs = [rule for rule in RULES.values() if rule.refuses.get("stranger") == {404}]
    for call in (call for rule in theirs for call in calls_of(rule) if call.startswith("GET")):
        answer = make(call, server.admin if "/connections" in call else team.owner, team, ids)
        assert answer.status_code == 200, (call, answer.text)


@pytest.mark.parametrize("who", NOT_IN_THE_GROUP)
def test_the_socket_tells_an_outsider_nothing(who, server, callers, team):
    client, group = callers[who], team.ids["group"]
    if who in ("nobody", "guest", "machine"):
        with pytest.raises(InvalidStatus, match="403"):
            client.socket()
        return
    bearer = {"Authorization": f"Bearer {client.token}"}
    with connect(f"ws{server.url[4:]}/api/v1/machine/socket", additional_headers=bearer, proxy=None) as as_machine:
        assert json.loads(as_machine.recv(60))["type"] == "refused"

    with client.socket() as outsider, team.owner.socket() as insider:
        outsider.send(type="resume", after={group: 0})
        run = team.owner.ask(group, f"@dev [[run touch {PRIVATE}]] [[question Which? | A | B]] [[say {PRIVATE}]]")
        team.owner.post(f"/approvals/{team.owner.approval(run)['id']}/decision", decision="once")
        team.owner.post(f"/questions/{team.owner.question(run)['id']}/answer", answers=[["A"]])
        insider.until("run.updated", id=run, state="completed")
        team.owner.patch(f"/groups/{group}", name=f"{PRIVATE} {who}")
        team.owner.patch(f"/schedules/{team.ids['schedule']}", task=f"{PRIVATE} {who}")
        team.owner.patch(f"/links/{team.ids['link']}", default_bot=team.ids["bot"])
        team.owner.post(f"/groups/{group}/read", seq=insider.seqs(group)[-1])
        insider.until("group.read")
        outsider.send(type="nonsense")  # its answer comes after all that the hub had for this socket
        outsider.until("error")
    assert len({event["type"] for event in insider.seen if event["group"] == group}) >= 12
    assert not [word for word in (group, run, PRIVATE) if word in json.dumps(outsider.seen)]


@pytest.mark.parametrize("who", OUTSIDERS)
def test_no_route_lets_in_an_outsider(who, callers, team, ids):
    ruled = [(call, rule) for rule in RULES.values() for call in calls_of(rule)]
    if who == "another owner":  # a member: what members may do is not tried, since it would change the group
        ruled = [(call, rule) for call, rule in ruled if who in rule.refuses]
    wrong = []
    for call, rule in sorted(ruled, key=lambda pair: pair[0] == "DELETE /machine/binding"):
        answer = make(call, callers[who], team, ids)
        if status_of(answer) not in rule.refuses.get(who, range(500)):
            wrong.append(f"{call} gave {answer.status_code}: {answer.text[:100]}")
        elif who in NOT_IN_THE_GROUP and PRIVATE in answer.text:
            wrong.append(f"{call} told {answer.text[:300]}")
    assert not wrong, "\n".join(wrong)
    assert team.owner.run(ids["run"])["state"] == "waiting_approval"
