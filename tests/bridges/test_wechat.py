"""WeChat through a real server: binding, taking part in a group, quotes, files and their limits."""

import json
import os
from pathlib import Path

import pytest

from tests.harness.feishu.samples import png
from tests.harness.waiting import eventually
from tests.harness.wechat_bridge import WeChatBinding

MIB = 1024 * 1024


@pytest.fixture
def wechat(platforms):
    return platforms["wechat"]


@pytest.fixture
def chat(wechat, member, group):
    """The member's WeChat, linked to the group."""
    yield (binding := WeChatBinding(member, wechat, group))
    binding.unbind()
    assert binding.phone.violations == []


def scan_of(user, route, *, wants_pin=False, other_than=None):
    def shown():
        scan = user.get(route)["scan"]
        return scan and scan["wants_pin"] == wants_pin and scan["url"] != other_than and scan

    return eventually(shown)


def run_of(binding, say):
    """The one run that it starts, once that has ended."""
    route = f"/groups/{binding.group}/runs"
    before = len(binding.user.all(route))
    say()
    (run,) = eventually(lambda: (runs := binding.user.all(route))[: len(runs) - before])
    return binding.user.finish(run["id"])


def landed(owner, group, bot):
    folder = Path(owner.seat(group, bot)["workspace"]["path"], ".gonggong/attachments")
    return sorted((file.name, file.read_bytes()) for file in folder.rglob("*") if file.is_file())


def test_a_member_binds_by_qr_and_pin_and_scans_again_when_the_token_goes_stale(wechat, server, owner, member, group):
    phone = wechat.phone()
    phone.limits.lift_rates()
    route = f"/connections/{member.post('/connections', platform='wechat')['id']}"
    wechat.expire(first := scan_of(member, route)["url"])
    phone.scan(scan_of(member, route, other_than=first)["url"], pin="2468", redirect=True)
    scan_of(member, route, wants_pin=True)
    member.post(f"{route}/pin", pin="1111")
    scan_of(member, route, wants_pin=True)
    assert member.get(route)["reason"] == "wechat_wrong_pin"
    member.post(f"{route}/pin", pin="2468")
    eventually(lambda: member.get(route)["state"] == "online")
    assert owner.refusal("GET", route)[0] == 404
    assert member.post(f"{route}/check")["ok"]
    phone.wait_for("Send /groups", after=phone.say("hello"))
    phone.wait_for("now the group", after=phone.say("/use group Sample group"))
    secrets = [phone.token, phone.context_token]
    assert phone.token not in json.dumps(member.get(route))

    phone.expire_token()
    eventually(lambda: member.get(route)["state"] == "expired")
    assert "Scan a new QR code" in member.get(route)["reason_text"]
    owner.send(group, "while it was stale")
    member.post(f"{route}/scan")
    phone.scan(scan_of(member, route)["url"])
    eventually(lambda: member.get(route)["state"] == "online" and member.get(route)["held"] == 1)

    phone.wait_for("while it was stale", after=phone.say("/say back again"))
    assert [call.code for call in phone.refusals if call.code != -14] == phone.violations == []
    assert not any(secret in server.log.read_text() for secret in secrets)
    member.delete(route)


def test_an_invitation_makes_a_guest_who_works_in_a_group_from_wechat_alone(wechat, server, owner, member, group, bot):
    assert member.refusal("POST", "/connections", platform="wechat", for_guest=True) == (403, "admin_only")
    admin, phone = server.admin, wechat.phone()
    phone.limits.lift_rates()
    route = f"/connections/{admin.post('/connections', platform='wechat', for_guest=True)['id']}"
    phone.scan(scan_of(admin, route)["url"])
    eventually(lambda: admin.get(route)["state"] == "online")
    (guest,) = (person["user"] for person in admin.all(f"{route}/people"))
    admin.post(f"{route}/scan")  # before they have said a word, which must not make them the admin
    phone.scan(scan_of(admin, route)["url"])
    phone.wechat.wait(lambda: len([token for token, whose in wechat.token_owners.items() if whose is phone]) == 2)
    phone.wait_for("no group yet", after=phone.say("hello"))

    owner.post(f"/groups/{group}/members", user=guest)
    phone.say("/use group 1")
    phone.wait_for("xxxx", after=phone.say("[[big 4]]"))

    assert guest != admin.id
    assert [run["requester"] for run in owner.all(f"/groups/{group}/runs")] == [guest]
    admin.delete(route)


def test_a_second_binding_of_one_account_is_refused_and_leaves_the_first_working(chat, member):
    route = f"/connections/{member.post('/connections', platform='wechat')['id']}"
    chat.phone.scan(scan_of(member, route)["url"])
    eventually(lambda: member.get(route)["reason"] == "im_account_bound")
    chat.told("/groups", "Sample group ✓")
    member.delete(route)


def test_one_chat_takes_part_in_its_persons_groups(chat, owner, member, group, bot):
    other = owner.create_group(member, name="第二组")
    for name in ("qa", "docs"):
        owner.add_bot(other, name)
    assert "dev" in chat.told("/bots").text
    chat.told("/help", "/use group NUMBER")
    chat.told("/say", "Write your words after it")
    chat.phone.send_image(png())
    chat.phone.say("/say just talking")
    owner.send(group, "from the web")
    assert chat.phone.wait_for("from the web").text == f"**{owner.username}**\n\nfrom the web"

    assert chat.told("/groups").text.endswith("1. Sample group ✓\n2. 第二组")
    chat.told("/use group 3", "does not name one of your groups")
    chat.told("/use group 第二组", "now the group 第二组")
    owner.send(group, "in the group that was left")
    chat.told("who takes this?", "@qa @docs")
    assert chat.told("＠docs\u2005[[big 3]]", "xxx").text.startswith("**docs**")

    assert all(f"{name} is idle" in chat.told("/status", "Linked chats").text for name in ("qa", "docs"))

    (said,) = (message for message in owner.all(f"/groups/{group}/messages") if message["text"] == "just talking")
    assert (said["author"]["name"], len(said["files"])) == (member.username, 1)
    assert owner.all(f"/groups/{group}/runs") == []
    assert not any(words in message.text for message in chat.phone.received for words in ("was left", "just talking"))


def test_every_form_of_quote_reaches_the_bot_that_was_quoted(chat, owner, group, bot):
    qa, phone = owner.add_bot(group, "qa"), chat.phone
    answer = chat.told("@qa [[say the first test passes; the last test fails]]", "fails")
    phone.limits.tells_ids = False
    nameless = chat.told("@qa [[say nobody knows my id]]", "nobody knows")

    for how, in_context, in_request in (
        ({"quote": answer}, "the first test", ""),
        ({"quote": answer, "embed": True}, "the first test", ""),
        ({"quote": answer, "embed": "bare"}, "the first test", ""),
        ({"quote": answer, "part": "the last test", "relative": True}, "the first test", "> the last test"),
        ({"quote": nameless, "embed": True}, "nobody knows", ""),
    ):
        run = run_of(chat, lambda how=how: phone.say("[[prompt]]", **how))
        *context, request = json.loads(run["reply"])
        assert (run["bot"], in_context in context[-1], request.removeprefix("[[prompt]]").strip()) == (
            qa,
            True,
            in_request,
        )


def test_a_burst_of_photos_and_a_question_make_one_run(chat, owner, group, bot):
    def burst():
        for width, key in ((5, "field"), (6, "raw"), (7, None)):
            chat.phone.send_image(png(width), key=key)
            chat.phone.wait_read()
        chat.phone.say("哪张有报错？[[images]]")

    run = run_of(chat, burst)

    assert len(json.loads(run["reply"])) == 3
    assert sorted(data for _, data in landed(owner, group, bot)) == sorted(png(width) for width in (5, 6, 7))
    assert owner.get(f"/messages/{run['trigger']}")["text"].startswith("哪张有报错？")
    assert len(owner.all(f"/groups/{group}/runs")) == 1


def test_voice_video_and_files_go_both_ways_and_their_keys_go_nowhere(chat, server, owner, group, bot):
    phone, sent = chat.phone, []

    def send():
        sent.extend([phone.send_video(b"sample film"), phone.send_file("../日志 v2.txt", b"sample log", url=True)])
        sent.append(phone.send_voice(b"sample speech", "看看这些 [[prompt]]"))

    prompt = run_of(chat, send)["reply"]

    assert "Transcribed from speech, unverified" in json.loads(prompt)[-1]
    expected = [("video.mp4", b"sample film"), ("voice.silk", b"sample speech"), ("日志 v2.txt", b"sample log")]
    assert landed(owner, group, bot) == expected
    items = [value for message in sent for value in message.wire["item_list"][0].values() if isinstance(value, dict)]
    keys = [value for item in items for value in item["media"].values() if isinstance(value, str)]
    assert [key for key in keys if key in prompt + server.log.read_text()] == []

    files = {"chart.png": png(), "demo.mp4": b"another film", "报告.pdf": os.urandom(70_000)}
    owner.send(group, "three files", attachments=[owner.upload(group, *file)["id"] for file in files.items()])
    shown = phone.wechat.wait(lambda: len(found := [f for each in phone.received for f in each.files]) == 3 and found)
    assert {file.kind: file.data for file in shown} == dict(
        zip(["image", "video", "file"], files.values(), strict=True)
    )


def test_past_a_limit_the_sender_is_told_and_the_text_still_counts(chat, owner, group, bot):
    phone = chat.phone
    undeclared = phone.image_item(bytes(20 * MIB + 1))
    large = [phone.file_item(f"{name}.bin", bytes(size)) for name, size in (("a", 20 * MIB), ("b", 12 * MIB + 1))]
    small = [phone.file_item(f"{number}.txt", b"sample") for number in range(5)]
    items = [phone.text_item("[[big 3]]"), undeclared, *large, phone.file_item("c.bin", b"x", key="wrong"), *small]
    phone.push({"item_list": "malformed"})

    assert run_of(chat, lambda: phone.send(*items))["reply"] == "xxx"

    for words in ("first 8 files", "image.jpg was left out", "b.bin was left out", "c.bin could not be", "xxx"):
        phone.wait_for(words)
    assert [name for name, _ in landed(owner, group, bot)] == ["0.txt", "1.txt", "2.txt", "3.txt", "a.bin"]
    assert len(phone.calls_of("download")) == 7  # not the ninth, nor the one that said it was too large


def test_a_file_that_says_it_is_too_large_does_not_wait_for_words(chat, owner, group, bot):
    item = chat.phone.file_item("huge.bin", b"sample")
    item["file_item"]["len"] = str(20 * MIB + 1)
    chat.phone.send(item)

    run = run_of(chat, lambda: chat.phone.say("[[prompt]]"))

    chat.phone.wait_for("huge.bin was left out")
    assert "huge.bin was left out" in json.loads(run["reply"])[-2]
    assert not chat.phone.calls_of("download")


def test_a_stalled_binding_delays_no_other(chat, wechat, owner, group, bot):
    other = WeChatBinding(owner, wechat, group)
    with chat.phone.hang("send") as stalled:
        owner.send(group, "for both")
        stalled.wait_hit()
        other.told("[[big 3]]", "xxx")
    chat.phone.wait_for("xxx")
    assert sum("for both" in message.text for message in chat.phone.received) == 1
    other.unbind()


@pytest.mark.parametrize("field", ["bot_token", "bot_id", "user_id"])
def test_credentials_that_cannot_work_are_refused_by_name(wechat, member, field):
    body = {"platform": "wechat", **wechat.phone().bind(), field: "两个 词"}
    response = member.http.post("/connections", json=body)
    assert (response.status_code, field in response.json()["message"]) == (400, True)
