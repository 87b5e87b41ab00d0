"""QQ through a real server: set-up, reply windows, buttons, streams and files."""

import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.harness.qq_bridge import QQBridge
from tests.harness.waiting import eventually

MEBIBYTE = 1024 * 1024
NO_MARKDOWN, MUTED = 40034127, 40054002


@pytest.fixture
def bridge(server, platforms):
    yield (bridge := QQBridge(server, platforms["qq"]))
    bridge.unbind()
    assert not bridge.bot.violations
    assert not any(secret in server.log.read_text() for secret in (bridge.bot.secret, "QQBot ", "rkey", "auth_token"))


def runs(user, group, count=1):
    return eventually(lambda: len(found := user.all(f"/groups/{group}/runs")) >= count and found)


def deliveries(user, group, state):
    return user.all(f"/groups/{group}/deliveries", state=state)


def test_set_up_by_qr_code_and_by_secret(server, platforms):
    admin, app = server.admin, platforms["qq"].bot()
    route = f"/connections/{admin.post('/connections', platform='qq')['id']}"

    def reach(state):
        return eventually(lambda: (found := admin.get(route))["state"] == state and found)

    app.scan(reach("awaiting_scan")["scan"]["url"], direct := app.direct())

    assert reach("online")["settings"] == {"app_id": app.id, "mode": "websocket"}
    assert [(each["remote_id"], each["user"]) for each in admin.all(f"{route}/people")] == [(direct.id, admin.id)]
    checkup = admin.post(f"{route}/check")
    assert (checkup["ok"], checkup["name"], checkup["invite_qr"][:18]) == (True, app.name, "data:image/svg+xml")
    (team := app.group(proactive=False)).invite_bot()
    team.wait_for("/link CODE")

    admin.patch(route, app_secret="mistyped")
    assert reach("expired")["reason"] == "qq_bad_credentials"
    admin.patch(route, app_secret=app.secret)
    admin.patch(route, app_id=app.id, app_secret="")
    assert app.secret not in str(reach("online"))
    admin.delete(route)


@pytest.mark.parametrize("proactive", [True, False])
def test_an_answer_after_the_reply_window(bridge, owner, group, bot, gate, proactive):
    team = bridge.linked_chat(owner, group, proactive=proactive)
    ann = bridge.person(owner, team)
    asked = ann.say(f"[[wait {gate}]] [[big 5000]]", at=True)
    progress = team.wait_for("Working for", after=asked)
    assert "send me /status" in progress.text

    team.age(360)
    gate.touch()
    if not proactive:
        (held,) = eventually(lambda: deliveries(owner, group, "held"))
        assert (held["kind"], team.messages[-1]) == ("run", progress)
        fresh = ann.say("/status", at=True)
    team.wait_for("2/2")

    parts = [each for each in team.received if "xxx" in each.text]
    assert sum(len(line) for each in parts for line in each.text.split() if "xxx" in line) == 5000
    assert [each.passive for each in parts] == ([None, None] if proactive else [(fresh.id, 1), (fresh.id, 2)])
    tried = [call.body.get("msg_id") for call in bridge.bot.refusals]
    assert len(tried) == len(set(tried)), "a refused id was tried again"


def test_the_switch_for_proactive_messages(server, bridge, owner, group):
    team = bridge.linked_chat(owner, group)
    team.allow_proactive(False)
    eventually(lambda: bridge.connection()["received"] == 2)
    owner.send(group, "first")
    assert "Send /status to catch up" in team.wait_for("first").text

    (chat,) = server.admin.all(f"{bridge.route}/chats")
    server.sql("UPDATE bridges_replytoken SET expires_at = %s WHERE chat_id = %s", datetime.now(UTC), chat["id"])
    for text in ("second", "third"):
        owner.send(group, text)
    eventually(lambda: len(deliveries(owner, group, "held")) == 2)
    team.allow_proactive(True)

    assert team.wait_for("second") is team.wait_for("third")
    assert not bridge.bot.refusals


def test_a_dead_connection(server, bridge, owner, group):
    team, gateway = bridge.linked_chat(owner, group), bridge.bot.gateway
    bridge.bot.limits.heartbeat_seconds, gateway.deaf = 0.2, True
    gateway.drop()
    bridge.reach("connecting", "qq_silent")

    with bridge.bot.qq.changing():
        bridge.bot.limits.heartbeat_seconds, gateway.deaf = 45, False
        gateway.forget_sessions()
    bridge.bot.qq.wait(lambda: gateway.session)
    bridge.reach("online")

    assert (gateway.greetings[1], gateway.greetings[-1]) == ("resume", "identify")
    team.wait_for("Linked chats", after=bridge.person(owner, team).say("/status", at=True))
    gateway.close(4915)
    assert "banned" in bridge.reach("error")["reason_text"]


def test_buttons_by_webhook(server, platforms, owner, member, group, bot):
    bridge = QQBridge(server, platforms["qq"], mode="webhook")
    bridge.bot.use_webhook(f"{server.url}/api/v1{bridge.route}/webhook")
    team = bridge.linked_chat(owner, group, proactive=False)
    bridge.linked_chat(owner, None, "direct")
    ann, bob = bridge.person(owner, team), bridge.person(member, team)
    asked = bob.say("[[run touch made]] [[run git reset --hard]]", at=True)
    bridge.bot.redeliver(asked.frame)
    assert bridge.bot.post(asked.frame, secret="another")[0] == 401

    card = team.wait_for("touch made", button="Deny")
    assert (list(card.buttons), card.mentions) == (["Allow once", "This conv.", "Always", "Deny"], [ann])
    assert "Quote this and reply 1 to allow once or 2 to deny, or send /approve 1" in card.text
    bob.click(card, "Always").wait_answered()
    team.wait_for(f"Only {owner.username} can decide")
    ann.click(card, "This conv.").wait_answered()
    team.wait_for("for this conversation")

    danger = team.wait_for("/approve 2 CONFIRM 2")
    assert list(danger.buttons) == ["Deny"]
    ann.say("/approve 2 CONFIRM 2", at=True)
    (run,) = runs(owner, group)
    assert owner.finish(run["id"])["state"] == "completed"
    assert {each["decision"] for each in owner.all(f"/runs/{run['id']}/approvals")} == {"session", "once"}
    assert (bridge.bot.refusals, bridge.bot.gateway.greetings) == ([], [])
    bridge.unbind()


def test_receive_all_and_ids_that_only_a_code_links(bridge, owner, group, bot):
    team = bridge.linked_chat(owner, group, receive_all=True)
    ann, direct = bridge.person(owner, team), bridge.bot.direct()

    direct.wait_for("pairing code", after=direct.person().say("@dev hello"))
    team.person("Another bot", is_bot=True).say("@dev beep", at=True)
    ann.say("<@all> 周五团建")
    ann.say("@dev [[prompt]]")

    (run,) = runs(owner, group)
    reply = "".join(json.loads(owner.finish(run["id"])["reply"]))
    assert ("周五团建" in reply, "beep" in reply, "auth_token" in reply) == (
        True,
        False,
        False,
    )


def test_a_direct_chat_streams(bridge, owner, group, bot, gate):
    direct = bridge.linked_chat(owner, group, "direct", proactive=False)
    ann = bridge.person(owner, direct)
    asked = ann.say(f"[[say First,]] [[wait {gate}]] [[say second.]]")
    stream = direct.wait_for("First,", after=asked)
    assert stream.streaming

    gate.touch()
    direct.wait_for("second.", where=lambda message: message is stream and not message.streaming)
    assert direct.messages[-2:] == [asked, stream]

    gate.unlink()
    asked = ann.say(f"[[say Let me look.]] [[wait {gate}]] [[read README]] [[say Found it.]]", quote=stream)
    stream = direct.wait_for("Let me look.", after=asked)
    gate.touch()
    direct.wait_for("Found it.", after=stream)
    assert (stream.streaming, bridge.bot.refusals) == (False, [])
    assert owner.get(f"/messages/{runs(owner, group)[0]['trigger']}")["quote"] == runs(owner, group)[1]["card"]

    gate.unlink()
    stream = direct.wait_for("All said.", after=ann.say(f"[[say All said.]] [[wait {gate}]]"))
    bridge.bot.lose_answer("stream")
    gate.touch()
    eventually(lambda: deliveries(owner, group, "unknown"))
    assert (direct.messages[-1], stream.streaming) == (stream, False)


def test_what_qq_refuses_or_leaves_in_doubt(bridge, owner, group, bot):
    team, limits = bridge.linked_chat(owner, group), bridge.bot.limits
    ann = bridge.person(owner, team)

    bridge.bot.lose_answer()
    owner.send(group, "once only")
    eventually(lambda: deliveries(owner, group, "sent"))
    assert [call.code for call in bridge.bot.refusals] == [40054005]
    bridge.bot.lose_answer()
    owner.send(group, "proactive, so never repeated")
    eventually(lambda: deliveries(owner, group, "unknown"))
    assert [each.text.split("\n\n")[1] for each in team.received[1:]] == ["once only", "proactive, so never repeated"]

    limits.links = False
    owner.send(group, "see https://example.com/a")
    assert team.wait_for("see").text.endswith("see [🔗]")

    limits.keyboards = False
    card = team.wait_for("/approve 1", after=ann.say("[[run touch made]]", at=True))
    assert (card.markdown, card.buttons, "touch made" in card.text) == (False, {}, True)
    limits.markdown = False
    assert not team.wait_for("result", after=ann.say("1", at=True)).markdown


@pytest.mark.parametrize(
    ("first_try", "refusal", "state"),
    [("lose_answer", NO_MARKDOWN, "sent"), ("fail", NO_MARKDOWN, "sent"), ("lose_answer", MUTED, "unknown")],
)
def test_a_send_in_doubt_whose_retry_is_refused_shows_once(bridge, owner, group, first_try, refusal, state):
    team = bridge.linked_chat(owner, group)
    getattr(bridge.bot, first_try)("send")
    bridge.bot.fail("send", refusal)

    owner.send(group, "once only")

    (settled,) = eventually(lambda: deliveries(owner, group, ["sent", "unknown", "failed"]))
    assert (settled["state"], sum("once only" in each.text for each in team.received)) == (state, 1)


def test_talk_that_is_rate_limited_gives_way_to_an_answer(bridge, owner, group, bot, gate):
    team = bridge.linked_chat(owner, group)
    ann = bridge.person(owner, team)
    team.wait_for("Working for", after=ann.say(f"[[wait {gate}]] [[big 7]]", at=True))
    bridge.bot.limits.proactive_a_minute = 0
    for number in range(5):  # the replies that can be spared
        owner.send(group, f"talk {number}")
        team.wait_for(f"talk {number}")
    owner.send(group, "put off")
    bridge.bot.qq.wait(lambda: bridge.bot.refusals)

    gate.touch()

    answer = team.wait_for("x" * 7)
    ann.say("/status", at=True)
    assert team.wait_for("put off", after=answer).passive


def test_files_in_both_directions_and_past_the_limits(server, bridge, owner, group, bot):
    team = bridge.linked_chat(owner, group)
    ann, large = bridge.person(owner, team), bytes(range(256)) * 24_000

    message = owner.send(group, "figures", attachments=[owner.upload(group, "季度报告.bin", large)["id"]])
    (file,) = team.wait_for(where=lambda each: each.files).files
    assert (file.name, file.data == large, len(bridge.bot.calls_of("put_part"))) == ("季度报告.bin", True, 2)
    owner.post(f"/messages/{message['id']}/recall")
    bridge.bot.qq.wait(lambda: len(team.received) == 1)

    files = [team.attachment("huge.bin", bytes(20 * MEBIBYTE + 1), size=1)]
    files += [team.attachment(f"{number}.txt", b"sample") for number in range(8)]
    ann.say("[[prompt]]", at=True, files=files)

    team.wait_for("huge.bin was left out")
    team.wait_for("Only the first 8 files")
    assert "rkey" not in owner.finish(runs(owner, group)[0]["id"])["reply"]
    landed = Path(owner.seat(group, bot)["workspace"]["path"]).glob(".gonggong/attachments/*/*")
    assert sorted(each.name for each in landed) == [f"{number}.txt" for number in range(7)]


def test_a_restart_during_a_send_doubles_and_loses_nothing(own_server, platforms):
    admin, bridge = own_server.admin, QQBridge(own_server, platforms["qq"])
    team = bridge.linked_chat(admin, group := admin.create_group())

    with bridge.bot.hang("send", times=1) as fault:
        admin.send(group, "across a restart")
        fault.wait_hit()
        own_server.stop()
    team.wait_for("across a restart")
    asked = bridge.person(admin, team).say("/status", at=True)
    own_server.start()

    team.wait_for("Linked chats", after=asked)
    eventually(lambda: not deliveries(admin, group, ["pending", "unknown"]))
    assert sum("across a restart" in each.text for each in team.received) == 1
    assert [(call.code, call.body["msg_seq"]) for call in bridge.bot.refusals] == [(40054005, 2)]
    assert bridge.bot.gateway.greetings == ["identify", "resume"]
