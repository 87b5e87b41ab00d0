"""A script reads how things stand, and sends to an IM chat."""

import json
import os
import subprocess

import pytest

from tests.harness.feishu.samples import png
from tests.harness.feishu_bridge import FeishuBridge
from tests.harness.manual import examples
from tests.harness.waiting import eventually
from tests.harness.wechat_bridge import WeChatBinding


@pytest.fixture(scope="module")
def bridge(server, platforms):
    yield (bridge := FeishuBridge(server, platforms["feishu"]))
    bridge.unbind()


@pytest.fixture
def team(bridge, owner, group):
    return bridge.linked_chat(owner, group)


@pytest.fixture
def target(owner, team):
    (target,) = owner.all("/control/targets")
    return target["id"]


def send(client, target, file=None, **fields):
    body = {"target": target, "wait": 60, **fields}
    return client.http.post(
        "/control/send", **{"data": body, "files": {"file": file}} if file else {"json": body}
    ).json()


def test_the_manuals_examples(server, bridge, owner, group, team, target, tmp_path):
    (tmp_path / "report.txt").write_text("all green")
    token = owner.post("/tokens", groups=[group])["token"]
    env = {"PATH": os.environ["PATH"], "GONGGONG_URL": server.url, "GONGGONG_TOKEN": token, "TARGET": target}
    commands = "".join(examples("mcp-and-a2a.md", "sh")).replace("\\\n", "").splitlines()
    status, targets, *sends = (
        json.loads(subprocess.check_output(command, shell=True, env=env, cwd=tmp_path)) for command in commands
    )

    assert [(each["id"], each["state"]) for each in status["connections"]] == [(bridge.id, "online")]
    assert [(each["id"], each["group"], each["platform"]) for each in targets["results"]] == [(target, group, "feishu")]
    assert [each["result"] for each in sends] == ["accepted", "accepted"]
    text, caption, file = team.messages[-3:]
    assert ("Build **412** is green" in text.text, owner.username in text.text) == (True, True)
    assert ("Last night's report" in caption.text, file.files[0].data) == (True, b"all green")
    assert not [message for message in owner.all(f"/groups/{group}/messages") if "412" in message["text"]]


def test_a_programs_message_is_marked_in_the_chat(server, owner, group, team):
    webhook = owner.post(f"/groups/{group}/incoming-webhooks", name="CI")["url"]
    server.client().post(f"{server.url}{webhook}", text="The build failed")
    server.client(owner.post("/tokens", groups=[group])["token"]).send(group, "The disk is full")
    owner.send(group, "My own words")
    assert "via a webhook" in team.wait_for("The build failed").text
    assert "via a limited token" in team.wait_for("The disk is full").text
    assert "via" not in team.wait_for("My own words").text


def test_a_repeat_is_sent_once_and_bad_sends_are_refused(owner, team, target):
    picture = ("shot.png", png())
    first = send(owner, target, picture, kind="image", client_id="once")
    assert (first["result"], team.messages[-1].type) == ("accepted", "image")
    assert (send(owner, target, picture, kind="file")["result"], team.messages[-1].type) == ("accepted", "file")
    shown = len(team.messages)

    assert send(owner, target, picture, kind="image", client_id="once") == first
    for code, fields in {
        "client_id_reused": {"text": "other words", "client_id": "once"},
        "message_empty": {"text": " "},
        "send_kind_mismatch": {"kind": "video", "text": "no file"},
        "send_no_image": {"kind": "image", "file": ("fake.png", b"words")},
        "send_file_size": {"file": ("empty.txt", b"")},
        "invalid": {"text": "a\0b", "file": picture},
    }.items():
        assert send(owner, target, **fields)["code"] == code
    assert len(team.messages) == shown


def test_failed_and_held_are_told_apart_from_accepted(server, bridge, owner, team, target):
    team.muted = True
    failed = send(owner, target, text="to a muted chat")
    assert (failed["result"], failed["reason_text"] != failed["reason"]) == ("failed", True)
    team.muted = False

    with bridge.app.hang("send", chat=team):
        slow = send(owner, target, text="slowly", wait=0)
        assert (slow["result"], slow["settled"]) == ("held", False)
    assert owner.get(f"/control/sends/{slow['id']}", wait=60)["result"] == "accepted"

    server.admin.post(f"{bridge.route}/stop")
    eventually(lambda: not bridge.app.sockets)
    assert send(owner, target, text="while it was stopped")["reason"] == "send_connection_down"
    server.admin.post(f"{bridge.route}/start")
    team.wait_for("while it was stopped")


def test_a_closed_window_holds_a_send_until_the_person_speaks(server, platforms, owner, member, group):
    chat = WeChatBinding(owner, platforms["wechat"], group)
    (target,) = owner.all("/control/targets")
    assert (member.all("/control/targets"), send(member, target["id"], text="hi")["code"]) == ([], "target_unknown")
    chat.phone.age(86400)

    held = [send(owner, target["id"], text=f"note {number}") for number in range(2)]
    assert [(each["result"], each["reason"], each["settled"]) for each in held] == [("held", "im_held", True)] * 2
    assert [each["held"] for each in owner.get("/control/status")["connections"]] == [2]
    metrics = server.admin.http.get("/control/metrics").text
    assert float(metrics.split('gonggong_im_waiting{state="held"} ')[1].split()[0]) >= 2
    assert member.refusal("GET", f"/control/sends/{held[0]['id']}") == (404, "not_found")

    chat.told("/status", "note 1")
    for each in held:
        assert owner.get(f"/control/sends/{each['id']}", wait=60)["result"] == "accepted"
    chat.unbind()


@pytest.mark.parameter("messages_per_minute")
def test_a_token_reaches_only_what_its_limits_allow(server, owner, group, target, set_parameters):
    def program(person, **limits):
        return server.client(person.post("/tokens", **limits)["token"])

    elsewhere = program(owner, groups=[owner.create_group()])
    assert (elsewhere.all("/control/targets"), elsewhere.get("/control/status")["connections"]) == ([], [])
    assert send(elsewhere, target, text="hi")["code"] == "target_unknown"
    assert send(program(owner, read_only=True), target, text="hi")["code"] == "token_read_only"
    assert server.client().refusal("GET", "/control/status") == (401, "not_signed_in")
    assert owner.refusal("GET", "/control/metrics") == (403, "admin_only")
    assert program(server.admin, groups=[group]).refusal("GET", "/control/metrics") == (403, "token_limited")

    set_parameters(messages_per_minute=1)
    assert [send(owner, target, text="hi").get("code") for _ in range(2)] == [None, "rate_limited"]
