"""What a limited token reaches, and what holds for a run that it begins."""

import json
import re

import pytest

TOUCH = "@dev [[run touch made]] [[say done]]"
OPEN = {
    *["GET /me", "GET /groups", "GET /search", "GET /groups/x", "GET /messages/x", "GET /runs/x"],
    *[f"GET /groups/x/{part}" for part in ("members", "bots", "messages", "runs")],
    *[f"GET /runs/x/{part}" for part in ("steps", "diff", "approvals", "questions")],
    *[f"GET /attachments/x{part}" for part in ("", "/preview", "/thumbnail")],
    *["POST /groups/x/messages", "POST /groups/x/attachments", "POST /runs/x/stop"],
    *[f"GET /control/{part}" for part in ("status", "metrics", "targets", "sends/x")],
    *["POST /control/send", "POST /control/ask"],
}


@pytest.fixture
def program(server, owner, group):
    return server.client(owner.post("/tokens", groups=[group])["token"])


def test_even_an_admins_limited_token_is_refused_all_but_a_few_calls(server):
    reader = server.client(server.admin.post("/tokens", read_only=True)["token"])
    codes = {}
    for route, operations in reader.get("/schema")["paths"].items():
        route = re.sub(r"{\w+}", "x", route.removeprefix("/api/v1"))
        for method, operation in operations.items():
            if {"token": []} in operation.get("security", []) and (method, route) != ("post", "/session"):
                response = reader.http.request(method, route, json={})
                codes[f"{method.upper()} {route}"] = response.is_error and response.json()["code"]
    assert {call for call, code in codes.items() if code != "token_limited"} == OPEN
    assert {codes[call] for call in OPEN if call.startswith("POST")} == {"token_read_only"}
    assert "POST /tokens" in codes


def test_other_groups_do_not_exist_for_it(owner, group, program):
    other = owner.create_group()
    hidden, shown = owner.send(other, "a sample word"), owner.send(group, "a sample word")
    file = owner.upload(other, "notes.txt", b"sample")

    assert [chat["id"] for chat in program.all("/groups")] == [group]
    assert [hit["id"] for hit in program.all("/search", q="sample")] == [shown["id"]]
    for route in (
        f"/groups/{other}",
        f"/groups/{other}/runs",
        f"/messages/{hidden['id']}",
        f"/attachments/{file['id']}",
    ):
        assert program.refusal("GET", route) == (404, "not_found")
    assert program.refusal("POST", f"/groups/{other}/messages", text="hi", client_id="1") == (404, "not_found")


def test_its_socket_carries_only_its_groups(owner, member, group, program):
    other = owner.create_group(member)
    with program.socket() as socket:
        assert list(socket.ready["data"]["heads"]) == [group]
        socket.send(type="resume", after={other: 0})
        member.send(other, f"@{owner.username} look")
        owner.send(owner.create_group(), "in a new group")
        owner.send(group, "the last")
        socket.until("message.created", text="the last")
    assert {event["group"] for event in socket.seen if event["type"] not in ("ready", "ping")} == {group}


def test_its_words_settle_and_steer_nothing(owner, group, bot, program):
    owner.patch(f"/groups/{group}/bots/{bot}", queue_mode="interrupt")
    run = owner.ask(group, TOUCH)
    owner.approval(run)
    for text in ("/approve", "/yolo on", "/stop", "/mode yolo", "/use project default", "/schedule list"):
        assert program.send(group, text)["kind"] == "text"
    queued = program.ask(group, "1", quote=owner.run(run)["card"])
    refused = (403, "door_cannot_direct")
    assert program.refusal("POST", f"/groups/{group}/messages", text="x", client_id="1", append_to=run) == refused
    assert program.refusal("POST", f"/runs/{run}/stop") == refused
    assert owner.refusal("POST", f"/runs/{queued}/append") == (409, "nothing_to_append")

    assert program.post(f"/runs/{queued}/stop")["state"] == "stopped"
    assert (owner.run(run)["state"], owner.seat(group, bot)["approval_mode"]) == ("waiting_approval", "ask")
    owner.finish(run, "deny")


def test_its_runs_ask_until_the_owner_allows_that_source(owner, group, bot, program):
    owner.finish(owner.ask(group, TOUCH), "always")
    owner.patch(f"/bots/{bot}", approval_mode="yolo", trusted_doors=["webhook"])
    run = program.ask(group, TOUCH)
    assert owner.approval(run)["scope"] is None
    ended = owner.finish(run, "deny")
    assert (ended["door"], ended["reply"], ended["notices"][0]["code"]) == ("token", "denied", "asks_for_door_token")
    again = owner.finish(owner.post(f"/runs/{run}/retry")["id"], "deny")
    assert again["reply"] == "denied"

    owner.patch(f"/bots/{bot}", trusted_doors=["token"])
    assert owner.finish(program.ask(group, TOUCH), "deny")["reply"] == "done"
    schedule = '@dev [[mcp schedule {"action": "add", "cron": "0 9 * * *", "task": "x"}]]'
    assert "only list schedules" in owner.finish(program.ask(group, schedule), "once")["reply"]

    owner.add_bot(group, "qa", approval_mode="yolo")
    task = r"\u005b\u005brun touch made\u005d\u005d"  # a directive for qa, which dev must not obey
    handing = owner.finish(program.ask(group, f'@dev [[mcp handoff {{"bot": "qa", "task": "{task}"}}]]'))
    assert owner.finish(handing["handoffs"][0]["run"], "deny")["reply"] == "denied"


def test_the_agent_is_told_which_words_a_program_sent(owner, group, bot, program):
    program.send(group, "the build is red")
    told = "".join(json.loads(owner.finish(program.ask(group, "@dev [[prompt]]"))["reply"]))
    assert f'"from": "{owner.username}", "via": "token"' in told
    assert "A program sent this request" in told
    assert "A program sent" not in owner.finish(owner.ask(group, "@dev [[prompt]]"))["reply"]
