"""What is sent arrives once and in order, or the page says why not."""

import math
from datetime import UTC, datetime, timedelta

from tests.harness.feishu import File
from tests.harness.feishu_bridge import FeishuBridge
from tests.harness.waiting import eventually


def delivery(reader, group, message, state):
    route = f"/groups/{group}/deliveries"
    return eventually(lambda: reader.all(route, message=message, state=state))[0]


def test_retries_keep_the_order_double_nothing_and_delay_no_other_chat(bridge, team, owner, group):
    other = bridge.linked_chat(owner, group, "Other chat")
    with bridge.app.fail("send", None, times=math.inf, chat=team):
        first, _, _ = (owner.send(group, f"note {number}")["id"] for number in range(3))
        other.wait_for("note 2")
        assert eventually(lambda: delivery(owner, group, first, "pending")["reason_text"])
        bridge.app.lose_answer("send")

    team.wait_for("note 2")
    assert [message.text[-6:] for message in team.messages if "note" in message.text] == ["note 0", "note 1", "note 2"]
    eventually(lambda: [each["state"] for each in owner.all(f"/groups/{group}/deliveries")] == ["sent"] * 6)


def test_a_failed_delivery_says_why_and_a_resend_does_not_rerun_the_agent(server, bridge, team, owner, member, group):
    team.muted = True
    words = f"[[big 9]] for {group}"
    card = owner.finish(owner.ask(group, f"@dev {words}"))["card"]
    failed = delivery(member, group, card, "failed")
    assert failed["reason_text"] != failed["reason"]
    assert server.admin.refusal("POST", f"/deliveries/{failed['id']}/resend") == (404, "not_found")
    eventually(lambda: bridge.connection()["waiting"] == 0)
    team.muted = False

    member.post(f"/deliveries/{failed['id']}/resend")

    team.wait_for("xxxxxxxxx")
    delivery(member, group, card, "sent")
    assert member.refusal("POST", f"/deliveries/{failed['id']}/resend") == (409, "im_nothing_to_resend")
    assert (server.times_prompted(words), bridge.connection()["failed"] > 0) == (1, True)


def test_what_waits_for_a_stopped_connection_is_marked_and_sent_unless_recalled_or_stale(
    server, bridge, team, owner, group
):
    server.admin.post(f"{bridge.route}/stop")
    eventually(lambda: not bridge.app.sockets)
    owner.post(f"/messages/{owner.send(group, 'sample secret')['id']}/recall")
    old, _ = (
        delivery(owner, group, owner.send(group, text)["id"], "pending") for text in ("stale", "while it was stopped")
    )
    long_ago = datetime.now(UTC) - timedelta(days=2)
    server.sql("UPDATE bridges_delivery SET created_at = %s WHERE id = %s", long_ago, old["id"])
    owner.send(group, "/status")
    assert "stopped. Waiting to be sent: " in owner.all(f"/groups/{group}/messages")[0]["text"]
    server.admin.post(f"{bridge.route}/start")
    team.wait_for("while it was stopped")
    assert not [message for message in team.log if "sample secret" in message.text or "stale" in message.text]

    (chat,) = server.admin.all(f"{bridge.route}/chats")
    test = server.admin.post(f"{bridge.route}/test", chat=chat["id"])
    team.wait_for("A test message")
    eventually(lambda: server.admin.get(f"/deliveries/{test['id']}")["state"] == "sent")


def test_an_approval_that_does_not_fit_is_not_offered_in_part(bridge, team, owner, group):
    ann = bridge.twin(owner)
    run = owner.ask(group, f"@dev [[write long.txt {'长' * 15_000}]]")
    card = team.wait_for("too long to show", button="Deny")
    assert ("长" in card.text, card.buttons) == (False, ["Deny"])
    team.wait_for("only on the gonggong page", after=ann.say(team, "1", quote=card))

    assert owner.finish(run, "once")["state"] == "completed"
    bridge.fake.wait(lambda: "allowed #1" in card.text)


def test_a_dangerous_operation_needs_its_phrase_on_the_card_too(bridge, team, owner, group):
    ann = bridge.twin(owner)
    run = owner.ask(group, "@dev [[run git reset --hard]]")
    card = team.wait_for("CONFIRM 1", button="Allow once")
    ann.submit(card, dict.fromkeys(card.fields, "yes"), "Allow once")
    team.wait_for("still waiting")
    ann.submit(card, dict.fromkeys(card.fields, "CONFIRM 1"), "Allow once")
    assert owner.finish(run)["state"] == "completed"


def test_a_failed_download_is_reported_and_the_text_goes_on(bridge, team, owner):
    with bridge.app.fail("download", None, times=math.inf):
        bridge.twin(owner).post(team, "@dev [[big 3]]", files=[File("日志.txt", b"sample")])
        team.wait_for("日志.txt could not be downloaded")
    team.wait_for("xxx")


def test_a_kill_between_receiving_and_answering_loses_and_doubles_nothing(own_server, platforms):
    owner, bridge = own_server.admin, FeishuBridge(own_server, platforms["feishu"])
    group = owner.create_group()
    owner.add_bot(group, "dev")
    team, ann = bridge.linked_chat(owner, group), bridge.twin(owner)

    with bridge.app.hang("download") as downloading, bridge.app.hang("send") as sending:
        owner.finish(owner.ask(group, "@dev [[big 4]] answered before"))
        asked = ann.post(team, "@dev [[say yy]] [[say yy]] stored before", files=[File("log.txt", b"sample")])
        asked.event.wait_acked()
        downloading.wait_hit()
        sending.wait_hit()
        own_server.kill()
    own_server.start()
    bridge.app.wait_online(connections_made=2)
    asked.event.redeliver()

    team.wait_for("yyyy")
    team.wait_for("is idle", after=ann.say(team, "/status"))
    shown = [message.text for message in team.sent_by(bridge.app)]
    assert [sum(words in text for text in shown) for words in ("answered before", "xxxx", "yyyy")] == [1, 1, 1]
    assert [own_server.times_prompted(words) for words in ("answered before", "stored before")] == [1, 1]
