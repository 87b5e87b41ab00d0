"""Webhooks in both directions, and the manual's examples of them."""

import json
import os
import subprocess
from datetime import UTC, datetime

import pytest
from standardwebhooks import WebhookVerificationError

from tests.harness.manual import examples
from tests.harness.server import Server
from tests.harness.waiting import eventually


@pytest.fixture(scope="module")
def server(tmp_path_factory, receiver):
    with Server(tmp_path_factory.mktemp("webhooks"), env={"GONGGONG_WEBHOOK_TARGETS": receiver.url}) as server:
        server.set_up()
        yield server
        assert "Traceback" not in server.log.read_text()


def incoming(person, group):
    webhook = person.post(f"/groups/{group}/incoming-webhooks", name="CI")
    return webhook["id"], webhook["url"].removeprefix("/api/v1")


def outgoing(person, group, url, **more):
    return person.post(f"/groups/{group}/outgoing-webhooks", name="CI", url=url, **more)["id"]


def last_callback(person, webhook, **wanted):
    def found():
        callbacks = person.all(f"/outgoing-webhooks/{webhook}/callbacks")
        return callbacks and wanted.items() <= callbacks[0].items() and callbacks[0]

    return eventually(found)


def test_the_manuals_examples(server, receiver, owner, member, group, bot):
    env = {"PATH": os.environ["PATH"], "SERVER": server.url, "TOKEN": member.token, "GROUP": group}
    env |= {"WEBHOOK": f"{server.url}/api/v1{incoming(member, group)[1]}", "RECEIVER": f"{receiver.url}/manual/204"}
    make_token, wake_bot, add_outgoing = examples("integrations.md", "sh")
    example = {}
    exec(*examples("integrations.md", "python"), example)

    def shell(script):
        return json.loads(subprocess.check_output(script, shell=True, env=env))

    reader, secret = server.client(shell(make_token)["token"]), shell(add_outgoing)["secret"]
    posted = shell(wake_bot)
    body, headers = receiver.call("manual", 1)
    assert example["reply_of"](secret, body, headers) == "ok"
    with pytest.raises(WebhookVerificationError):
        example["reply_of"](secret, body.replace(b'"ok"', b'"no"'), headers)

    assert shell(wake_bot) == posted
    (run,) = reader.all(f"/groups/{group}/runs")
    assert (run["id"], run["requester"], run["door"]) == (*posted["runs"], member.id, "webhook")
    assert [notice["code"] for notice in run["notices"]] == ["asks_for_door_webhook"]
    assert reader.get(f"/messages/{posted['message']}")["origin"] == "webhook"


def test_an_incoming_one_has_its_creators_rights_for_as_long_as_they_do(server, owner, member, group):
    owner.post(f"/groups/{group}/members", bot=owner.create_bot("dev", trigger_scope="owner"))
    job, (webhook, route), (owners, owners_route) = server.client(), incoming(member, group), incoming(owner, group)
    assert owner.run(*job.post(route, text="@dev hello")["runs"])["state"] == "refused"
    assert member.get(f"/groups/{group}")["unread"] == 2, "its creator has not seen it"
    assert route.split("/")[-1] not in json.dumps(member.all(f"/groups/{group}/incoming-webhooks"))

    assert member.refusal("DELETE", f"/incoming-webhooks/{owners}") == (403, "webhook_not_yours")
    assert server.admin.refusal("DELETE", f"/incoming-webhooks/{owners}") == (404, "not_found")
    owner.delete(f"/incoming-webhooks/{owners}")
    server.admin.patch(f"/users/{member.id}", is_active=False)
    for closed in (route, owners_route):
        assert job.refusal("POST", closed, text="hello") == (404, "not_found")
    assert [(one["id"], one["working"]) for one in owner.all(f"/groups/{group}/incoming-webhooks")] == [
        (webhook, False)
    ]


def test_keys_and_limits(server, owner, group, set_parameters):
    job, (route, other, *_) = server.client(), [incoming(owner, group)[1] for _ in range(10)]
    assert owner.refusal("POST", f"/groups/{group}/incoming-webhooks", name="CI") == (409, "too_many_webhooks")
    assert job.refusal("POST", route, text="x" * 32_001) == (400, "message_too_long")
    assert job.refusal("POST", route, text="x", log="x" * 300_000) == (413, "body_too_large")

    set_parameters(messages_per_minute=2)
    first = job.post(route, text="Failed at 09:00", key="build-1")
    assert job.post(other, text="Failed at 09:00", key="build-1") != first
    assert job.post(route, text="Failed at 09:01", key="build-1") == first
    assert job.refusal("POST", route, text="Failed", key="build-2") == (429, "rate_limited")
    assert owner.send(group, "I can still write")["origin"] == ""


def test_only_the_operators_addresses_are_taken(receiver, owner, group):
    host = receiver.url.removeprefix("http://")
    for url in (f"https://{host}/a/200", f"http://name@{host}/a/200", f"{host}/a/200", "http://[", "file:///"):
        refusal = owner.refusal("POST", f"/groups/{group}/outgoing-webhooks", name="CI", url=url)
        assert refusal == (403, "webhook_target_refused"), url


def test_a_pause_and_a_stand_in_are_told_as_the_manual_says(receiver, owner, group, gate):
    owner.add_bot(group, "dev", stand_in=owner.add_bot(group, "spare"))
    outgoing(owner, group, f"{receiver.url}/limit/200", states=["stopped", "paused"])
    run = owner.ask(group, f"@dev [[limit {gate} Usage limit. Try again in 1 hour.]]")
    first, second = (json.loads(receiver.call("limit", number)[0]) for number in (1, 2))
    assert (first["type"], first["data"]["reason"]) == ("run.stopped", "stand_in_took_over")
    assert (second["type"], second["data"]["chain"], bool(second["data"]["resumes_at"])) == ("run.paused", run, True)
    assert [each["run"] for each in first["data"]["handoffs"]] == [second["data"]["id"]]


def test_each_change_of_state_is_sent_once_and_a_failure_is_retried_across_a_crash(
    server, receiver, owner, member, group, bot
):
    states = outgoing(owner, group, f"{receiver.url}/states/200", states=["running", "waiting_approval", "stopped"])
    flaky, moving = (
        outgoing(owner, group, f"{receiver.url}/flaky/503"),
        outgoing(owner, group, f"{receiver.url}/go/307"),
    )
    leavers = outgoing(member, group, f"{receiver.url}/leaver/500")
    run = owner.ask(group, "@dev [[run touch made]] [[sleep 60]]")
    owner.post(f"/approvals/{owner.approval(run)['id']}/decision", decision="once")
    owner.post(f"/runs/{run}/stop")
    last_callback(owner, states, event="run.stopped", state="delivered")
    told = [json.loads(body)["type"] for body, _ in receiver.calls["states"]]
    assert told == ["run.running", "run.waiting_approval", "run.running", "run.stopped"]

    for webhook in (flaky, moving, leavers):
        last_callback(owner, webhook, state="pending", reason="webhook_answered")
    member.delete(f"/groups/{group}/members/{member.id}")
    server.kill()
    receiver.statuses["flaky"] = 200
    server.sql("UPDATE doors_callback SET due = %s WHERE due IS NOT NULL", datetime.now(UTC))
    server.sql("UPDATE doors_callback SET attempts = 7 WHERE webhook_id = %s", moving)
    server.start()

    delivered = last_callback(owner, flaky, state="delivered", reason=None)
    assert [headers["webhook-id"] for _, headers in receiver.calls["flaky"]] == [delivered["id"]] * delivered[
        "attempts"
    ]
    assert delivered["attempts"] > 1
    assert last_callback(owner, moving, state="failed")["reason_text"] == "The receiver answered 307."
    assert last_callback(owner, leavers, state="failed")["reason"] == "webhook_creator_left"
    assert (receiver.calls["moved"], len(receiver.calls["states"])) == ([], 4)
