"""The answer always arrives, though WeChat takes only ten sends for each message, and for only so long."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from tests.harness.feishu.samples import png
from tests.harness.waiting import eventually
from tests.harness.wechat_bridge import WeChatBinding

LAST_WORD = "no more messages for now"


@pytest.fixture
def chat(platforms, owner, group, bot):
    """The owner's WeChat, linked to the group."""
    yield (binding := WeChatBinding(owner, platforms["wechat"], group))
    binding.unbind()


def close_window(chat, group):
    """The server finds out as it would: from a refusal."""
    chat.phone.age(86400)
    chat.user.send(group, "into a closed window")
    chat.wait_held(1)


def texts_after(phone, message):
    return [each.text for each in phone.messages[phone.messages.index(message) + 1 :] if each.from_bot]


def test_two_approvals_and_a_question_in_one_run_are_settled_by_plain_replies(chat, owner, group, bot):
    script = "[[run touch one]] [[run touch two]] [[question Colour? | red | blue]] [[run touch three]]"
    assert "Reply 1 to allow" in chat.told(script, "touch one").text
    chat.told("1", "touch two")
    assert "2. blue" in chat.told("１", "Colour?").text
    chat.told("2", "touch three")
    chat.told("/deny", "**dev**\n\ndenied")

    (run,) = owner.all(f"/groups/{group}/runs")
    assert sorted(each["state"] for each in owner.all(f"/runs/{run['id']}/approvals")) == [
        "allowed",
        "allowed",
        "denied",
    ]
    assert owner.all(f"/runs/{run['id']}/questions")[0]["answers"] == [["blue"]]
    assert not chat.phone.refusals


def test_a_hundred_steps_and_a_busy_room_leave_sends_for_the_approval_and_the_answer(chat, owner, member, group, gate):
    phone = chat.phone
    asked = phone.say("[[read README]] " * 100 + f"[[wait {gate}]] [[run touch made]] [[big 9]]")
    phone.wechat.wait(lambda: phone.typing)
    assert texts_after(phone, asked) == []
    for number in range(7):
        member.send(group, f"chatter {number}.")
        phone.wait_for(f"chatter {number}.")
    for number in range(7, 12):
        member.send(group, f"chatter {number}.")
    assert {each["reason"] for each in chat.wait_held(5)} == {"im_held_chatter"}
    assert "Send /status" in phone.received[-1].text
    member.send(group, "/status")
    assert "to keep sends for its answers and approvals: 5" in owner.all(f"/groups/{group}/messages")[0]["text"]
    gate.touch()
    phone.wait_for("touch made")
    (run,) = owner.all(f"/groups/{group}/runs")
    owner.finish(run["id"], "once")

    phone.wait_for("xxxxxxxxx")

    everything = "\n".join(texts_after(phone, asked))
    assert re.findall(r"chatter (\d+)\.", everything) == [str(number) for number in range(12)]
    assert (everything.count("xxxxxxxxx"), phone.refusals) == (1, [])


def test_other_peoples_answers_leave_the_last_sends_to_ones_own(chat, owner, member, group, gate):
    owner.add_bot(group, "qa")
    phone = chat.phone
    asked = phone.say(f"@dev [[wait {gate}]] [[big 9]]")
    phone.wechat.wait(lambda: phone.typing)
    chat.spend_down_to(3)
    member.finish(member.ask(group, "@qa [[say for]] [[say eign]]"))
    assert [each["reason"] for each in chat.wait_held(2)] == ["im_held_chatter", "im_held_for_own"]

    approval = owner.approval(member.ask(group, "@qa [[run touch made]]"))
    phone.wait_for(f"/approve {approval['number']}")  # it is the owner's to decide
    gate.touch()

    phone.wait_for("xxxxxxxxx")
    assert ("".join(texts_after(phone, asked)).count("foreign"), phone.refusals) == (1, [])


def test_after_the_window_has_closed_all_is_held_without_retries_and_goes_once_with_the_newest_token(
    chat, owner, member, group
):
    phone = chat.phone
    close_window(chat, group)
    for number in range(4):
        member.finish(member.ask(group, f"@dev [[say answer]] [[say  {number}.]]"))
    held = chat.wait_held(9)
    assert all("next message" in each["reason_text"] for each in held)
    owner.send(group, "/status")
    assert "as the platform limits replies: 9" in owner.all(f"/groups/{group}/messages")[0]["text"]
    assert [call.reason for call in phone.refusals] == ["the window has closed"]

    back = phone.say("/say I am back")

    eventually(lambda: {each["state"] for each in chat.deliveries()} == {"sent"})
    digest = texts_after(phone, back)[0]
    expected = [words for number in range(4) for words in (f"say  {number}.", f"answer {number}.")]
    assert re.findall(r"(?:say  |answer )\d\.", "".join(texts_after(phone, back))) == expected
    assert ("into a closed window" in digest, len(texts_after(phone, back)) <= 2) == (True, True)
    assert (phone.received[-1].context_token, len(phone.refusals)) == (back.context_token, 1)


def test_answers_are_not_buried_under_a_long_backlog_of_talk(chat, member, group):
    close_window(chat, group)
    for number in range(12):
        member.send(group, f"talk {number}. " + "长" * 1000)
    member.finish(member.ask(group, "@dev [[big 9]]"))
    chat.wait_held(15)

    answer = chat.told("/say back", "xxxxxxxxx")

    assert "talk" not in answer.text
    (file,) = chat.phone.wait_for(where=lambda message: message.files).files
    assert re.findall(r"talk (\d+)\.", file.data.decode()) == [str(number) for number in range(12)]


def test_the_last_send_says_how_to_get_the_rest_even_when_it_is_a_file(chat, owner, group, gate):
    phone = chat.phone
    asked = phone.say(f"[[wait {gate}]] [[big 9000]]")
    phone.wechat.wait(lambda: phone.typing)
    chat.spend_down_to(2)
    assert not any(LAST_WORD in text for text in texts_after(phone, asked))
    gate.touch()
    (file,) = phone.wait_for(where=lambda message: message.files).files

    assert file.data == b"x" * 9000
    assert all(words in phone.received[-2].text for words in ("in the file that follows", LAST_WORD))
    owner.finish(owner.ask(group, "@dev [[say late]] [[say comer]]"))
    chat.wait_held(2)
    chat.told("/status", "latecomer")
    assert "Held" not in phone.wait_for(f"WeChat · {owner.username}: online.").text
    assert not phone.refusals


def test_a_long_answer_is_split_with_its_fences_closed(chat, owner, group, bot):
    lines = [f"print({number})  # 第 {number} 行" for number in range(200)]
    code = "\n".join(lines)
    asked = chat.phone.say(f"[[say ```python\n{code}\n```]]")
    chat.phone.wait_for(lines[-1])
    parts = texts_after(chat.phone, asked)
    assert [part.count("```") for part in parts] == [2, 2]
    assert [line for part in parts for line in part.splitlines() if line.startswith("print")] == lines


def test_a_held_approval_shows_its_time_and_is_not_settled_by_the_message_that_releases_it(
    chat, server, owner, group, bot
):
    close_window(chat, group)
    run = owner.ask(group, "@dev [[run touch made]] [[question Which branch?]]")
    approval = owner.approval(run)
    chat.wait_held(3)
    soon = datetime.now(UTC) + timedelta(minutes=7)
    server.sql("UPDATE runs_approval SET expires_at = %s WHERE id = %s", soon, approval["id"])

    blind = chat.phone.say("1")

    assert re.search("[4-7] min left", chat.phone.wait_for("min left", after=blind).text)
    chat.phone.wait_for("had not reached you", after=blind)
    assert owner.approval(run)["id"] == approval["id"]

    chat.phone.age(86400)
    owner.post(f"/approvals/{approval['id']}/decision", decision="once")
    eventually(lambda: [each for each in chat.deliveries(state="held") if each["kind"] == "question"])
    chat.told("anything new?", "had not reached you")
    chat.phone.wait_for("Reply with a number or your own words")
    chat.phone.say("fix-login")
    assert "fix-login" in owner.finish(run)["reply"]


def test_a_held_approval_that_has_expired_says_so_and_one_that_was_decided_is_dropped(chat, server, owner, group):
    close_window(chat, group)
    run = owner.ask(group, "@dev [[run touch one]] [[run touch two]]")
    chat.wait_held(3)
    owner.post(f"/approvals/{(first := owner.approval(run))['id']}/decision", decision="once")
    second = eventually(lambda: (found := owner.approval(run))["id"] != first["id"] and found)
    eventually(lambda: [each["kind"] for each in chat.deliveries(state="skipped")].count("approval") == 1)
    server.sql("UPDATE runs_approval SET expires_at = %s WHERE id = %s", datetime.now(UTC), second["id"])
    owner.finish(run)

    assert "touch two" in chat.told("/say back", f"#{second['number']} expired").text

    assert not any("Reply 1" in message.text for message in chat.phone.received)


def test_a_reply_acts_only_on_a_request_that_the_chat_was_shown_and_that_still_waits(chat, owner, group, gate):
    phone = chat.phone
    chat.told(f"[[run touch one]] [[run touch two]] [[wait {gate}]]", "touch one")
    (run,) = (each["id"] for each in owner.all(f"/groups/{group}/runs"))
    with phone.hang("send") as stalled:
        owner.send(group, "this blocks the queue")
        stalled.wait_hit()
        owner.post(f"/approvals/{(first := owner.approval(run))['id']}/decision", decision="once")
        second = eventually(lambda: (found := owner.approval(run))["id"] != first["id"] and found)
        phone.say("1")
        eventually(lambda: "had not reached you" in owner.all(f"/groups/{group}/messages")[0]["text"])
    phone.wait_for("touch two")

    owner.post(f"/approvals/{second['id']}/decision", decision="once")

    chat.told("1", f"#{second['number']} is no longer waiting")
    assert len(owner.all(f"/groups/{group}/runs")) == 1


def test_a_run_still_reports_after_a_switch_of_groups_and_takes_replies_by_quote(chat, owner, group, gate):
    other = owner.create_group(name="Other")
    run = owner.ask(group, f"@dev [[wait {gate}]] [[run touch made]] [[big 9]]")
    chat.phone.wechat.wait(lambda: chat.phone.typing)
    chat.told("/use group other", "now the group Other")
    gate.touch()
    card = chat.phone.wait_for("From the group Sample group", where=lambda message: "Reply 1" in message.text)

    chat.told("1", "Quote it")
    answer = chat.told("1", "xxxxxxxxx", quote=card)

    assert ("From the group" in answer.text, owner.run(run)["state"]) == (True, "completed")
    assert "1" not in [message["text"] for message in owner.all(f"/groups/{other}/messages")]


def test_a_message_that_cannot_be_read_still_brings_its_token(chat, owner, group):
    close_window(chat, group)
    chat.phone.send(item_list="malformed")
    chat.phone.wait_for("into a closed window")


def test_a_long_answer_whose_file_is_refused_is_tried_after_two_more_messages_and_then_by_resend(chat, owner):
    refusal = chat.phone.fail("upload", status=403, times=3)
    for tries, text in enumerate(["[[big 9000]]", "/say again"], 1):
        chat.told(text, "is tried again")
        assert ([each["reason"] for each in chat.wait_held(1)], refusal.hits) == (["im_held_file"], tries)
    chat.told("/say once more", "could not be sent")
    (failed,) = eventually(lambda: chat.deliveries(state="failed"))
    owner.post(f"/deliveries/{failed['id']}/resend")
    assert chat.phone.wait_for(where=lambda message: message.files).files[0].data == b"x" * 9000
    assert sum("xxx" in message.text for message in chat.phone.received) == 1


def test_a_send_of_unknown_outcome_is_shown_as_that_and_repeated_only_on_request(chat, owner, group):
    phone = chat.phone
    phone.lose_answer()
    phone.say("[[big 9]]")
    (unknown,) = eventually(lambda: chat.deliveries(state="unknown"))
    assert "may or may not" in unknown["reason_text"]
    chat.told("/status", "Of unknown outcome: 1")
    assert sum("xxxxxxxxx" in message.text for message in phone.received) == 1

    owner.post(f"/deliveries/{unknown['id']}/resend")

    eventually(lambda: owner.get(f"/deliveries/{unknown['id']}")["state"] == "sent")
    assert sum("xxxxxxxxx" in message.text for message in phone.received) == 2
    assert len(owner.all(f"/groups/{group}/runs")) == 1


def test_an_upload_that_meets_a_closed_window_is_held_too(chat, owner, group):
    refusal = chat.phone.fail("upload_url", -2, times=100)
    owner.send(group, "a chart", attachments=[owner.upload(group, "chart.png", png())["id"]])
    chat.wait_held(1)
    assert refusal.hits == 1
    refusal.clear()
    chat.phone.say("/say go on")
    assert chat.phone.wait_for(where=lambda message: message.files).files[0].data == png()
