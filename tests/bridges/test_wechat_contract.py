"""wechatbot-sdk against the fake WeChat: the one check on the fake that we did not write ourselves."""

import hashlib
import json
import time

import pytest

from tests.bridges.sdks import Sdk
from tests.harness.wechat import WeChat

CLOSED = {"error": -2, "stale": False}


@pytest.fixture(scope="module")
def ann():
    with WeChat() as wechat:
        wechat.limits.lift_rates()
        wechat.limits.oldest_client = (0, 3, 0)  # it reports its own version
        yield wechat.phone("Ann")


@pytest.fixture(scope="module")
def sdk(ann, tmp_path_factory):
    ann.bind()
    file = tmp_path_factory.mktemp("sdk") / "credentials.json"
    stored = {"token": ann.token, "baseUrl": ann.wechat.url, "accountId": ann.bot_id, "userId": ann.user_id}
    file.write_text(json.dumps(stored))
    with Sdk.running("wechat_sdk", ann.wechat.url, file) as sdk:
        sdk.run("listen")
        yield sdk
    assert not ann.violations


def test_receiving(sdk, ann):
    first = ann.say("你好 👋")
    ann.say("this one", quote=first, embed=True)
    ann.send_voice(b"sample speech", "run the tests")
    ann.send_file("日志.txt", b"sample log")
    ann.send_video(b"sample film", key="raw")
    ann.send_image(b"sample picture")

    text, quoting, voice, file, video, image = (sdk.run("receive") for _ in range(6))

    assert (text["id"], text["user"], text["text"]) == (str(first.id), ann.user_id, "你好 👋")
    assert text["at"] == pytest.approx(time.time(), abs=180)
    assert (quoting["quoted"], voice["text"]) == ("你好 👋", "run the tests")
    assert file["files"] == [["日志.txt", 10, hashlib.md5(b"sample log").hexdigest()]]
    assert file["keys"] == video["keys"] == [16]
    assert [each["type"] for each in (text, voice, file, video, image)] == ["text", "voice", "file", "video", "image"]
    ann.wait_read()
    assert not ann.refusals


def test_sending_within_the_count_the_window_and_the_rate(sdk, ann):
    def prompt():
        ann.say("go on")
        sdk.run("receive")

    prompt()
    sdk.run("type", ann.user_id)
    assert ann.typing
    assert [sdk.run("send", ann.user_id, f"第 {number} 条") for number in range(11)] == [None] * 10 + [CLOSED]
    assert [message.text for message in ann.received] == [f"第 {number} 条" for number in range(10)]

    prompt()
    assert sdk.run("send", ann.user_id, "x" * 4001) is None
    assert [len(message.text) for message in ann.received[10:]] == [4000, 1]
    ann.age(86400)
    assert sdk.run("send", ann.user_id, "too late") == CLOSED

    prompt()
    ann.limits.sends_per_second = 0
    assert sdk.run("send", ann.user_id, "too fast") == CLOSED
    assert [call.reason for call in ann.refusals] == [
        "too many sends for one message",
        "the window has closed",
        "too many sends within a second",
    ]
    ann.fail("send", -14)
    assert sdk.run("send", ann.user_id, "signed out") == {"error": -14, "stale": True}
