"""qqbot-agent-sdk against the fake QQ: the one check on the fake that we did not write ourselves."""

import pytest

from tests.bridges.sdks import Sdk
from tests.harness.qq import QQ


@pytest.fixture(scope="module")
def bot():
    with QQ() as qq:
        qq.limits.click_seconds, qq.limits.heartbeat_seconds = 60, 0.2
        yield qq.bot()


@pytest.fixture(scope="module")
def sdk(bot):
    with Sdk.running("qq_sdk", bot.qq.url, bot.id, bot.secret) as sdk:
        sdk.run("listen")
        bot.gateway.wait_ready()
        yield sdk
    assert not bot.violations


def test_receiving_and_resuming(sdk, bot):
    team, direct = bot.group(), bot.direct()
    ann = team.person("Ann")
    first = ann.say("你好 👋", at=True, files=[team.attachment("日志.txt", b"sample log")])
    mention = sdk.run("receive")
    bot.gateway.close(4009)
    ann.say("this one", at=True, quote=first)
    direct.person().say("in private")

    quoting, private = sdk.run("receive"), sdk.run("receive")

    assert (mention["chat_id"], mention["user_id"], mention["message_id"]) == (team.id, ann.id, first.id)
    assert (mention["content"], quoting["content"]) == ("你好 👋", "this one")
    assert [(file["filename"], file["size"]) for file in mention["attachments"]] == [("日志.txt", 10)]
    assert [(each["msg_idx"], each["content"]) for each in quoting["msg_elements"]] == [(first.index, "你好 👋")]
    assert (private["chat_scope"], private["chat_id"], private["content"]) == ("c2c", direct.id, "in private")
    assert bot.gateway.greetings == ["identify", "resume"]
    bot.qq.wait(lambda: 5 in bot.gateway.heartbeats)


@pytest.mark.parametrize(
    ("kind", "scope", "replies", "window"), [("group", "group", 5, 300), ("direct", "c2c", 4, 3600)]
)
def test_sending_within_the_count_the_window_and_the_switch(sdk, bot, kind, scope, replies, window):
    chat = getattr(bot, kind)(proactive=False)
    first, second = (chat.person().say("go on", at=True) for _ in range(2))
    assert [sdk.run("receive")["message_id"] for _ in range(2)] == [first.id, second.id]

    def send(*how):
        return sdk.run("send", scope, chat.id, "**done**", *how)

    sent = [send(first.id, number)["ext_info"]["ref_idx"] for number in range(1, replies + 1)]

    assert [(each.index, each.text) for each in chat.received] == [(index, "**done**") for index in sent]
    assert [send(first.id, 1), send(first.id, 9)] == ["msg_seq repeats", "too many replies"]
    chat.age(window)
    assert [send(second.id), send()] == ["the window has closed", "proactive messages are off"]
    chat.proactive, bot.limits.proactive_a_minute = True, 1
    assert [send()["id"], send()] == [chat.received[-1].id, "too many to this chat in a minute"]


def test_buttons_and_an_upload_in_parts(sdk, bot, tmp_path):
    bot.limits.lift_rates()
    bot.limits.block_bytes, bot.limits.first_part = 1000, 1
    team = bot.group()
    ann = team.person("Ann")
    (file := tmp_path / "report.bin").write_bytes(bytes(range(256)) * 10)

    assert sdk.run("ask", team.id, "make deploy")
    click = ann.click(card := team.wait_for("make deploy"), next(iter(card.buttons)))
    assert (sdk.run("receive"), click.code) == ([team.id, ann.id, "approve:sample:allow-once"], 0)

    sdk.run("send_file", team.id, str(file))
    assert [(each.name, each.data) for each in team.received[-1].files] == [("report.bin", file.read_bytes())]
    assert len(bot.calls_of("put_part")) == 3
