"""The QQ adapter's way in, against the fake and with no server: set-up, the gateway, the webhook and events."""

import asyncio
import base64
import json

import pytest

from gonggong.bridges.contract.events import Media, Person
from gonggong.bridges.contract.failures import Failure, SignedOut, TryLater
from gonggong.bridges.contract.posts import Button, Post
from gonggong.bridges.qq import QQ, binding, gateway
from tests.bridges.qq_rig import Rig, running_qq
from tests.harness.qq import webhooks

qq = pytest.fixture(scope="module", name="qq")(running_qq)


@pytest.fixture
def rig(qq):
    with Rig(qq) as rig:
        yield rig


def test_set_up_by_qr_code(qq, rig, monkeypatch):
    monkeypatch.setattr(binding, "POLL_SECONDS", 0.01)

    def scanning():
        rig.host.urls.clear()
        return qq.start(QQ.scan("qq", qq.http, rig.host)), qq.wait(lambda: rig.host.urls)[0]

    scan, url = scanning()
    rig.bot.scan(url, direct := rig.bot.direct())
    assert (scan.result(60).credentials, scan.result().scanner) == (rig.adapter.credentials, direct.id)

    scan, url = scanning()
    qq.expire(url)
    assert (type(scan.exception(60)), scan.exception().reason.code) == (SignedOut, "qq_scan_expired")

    scan, url = scanning()
    qq.bind_tasks[url].key = bytes(32)
    rig.bot.scan(url, direct)
    assert scan.exception(60).reason.code == "qq_unreadable"


def test_a_token_is_kept_until_it_is_refused_or_nearly_over(rig):
    def check():
        return rig.run(rig.adapter.check()).invite_url, len(rig.bot.calls_of("token"))

    assert [check(), check()] == [(rig.bot.share_url, 1)] * 2
    rig.bot.expire_tokens()
    rig.bot.limits.token_seconds = 40
    assert check()[1] == 2
    assert check()[1] == 3
    assert len(rig.bot.refusals) == 1

    rig.sign_in(app_secret="another")
    with pytest.raises(SignedOut, match="qq_bad_credentials"):
        check()


@pytest.mark.parametrize(
    ("ending", "then", "wait"),
    [
        *((ending, "resume", 0) for ending in (None, 4009, 4004, {"op": 7}, {"op": 9, "d": True})),
        (4008, "resume", 60),
        *((ending, "identify", 0) for ending in (4006, 4007, 4900, 4913, {"op": 9, "d": False})),
    ],
)
def test_after_the_gateway_ends_a_connection(rig, ending, then, wait):
    rig.listen()
    rig.ann.say("before", at=True)
    if ending == 4004:
        rig.bot.expire_tokens()
    (rig.gateway.send if isinstance(ending, dict) else rig.gateway.close)(ending)

    failure = rig.listening.exception(60)
    rig.ann.say("meanwhile", at=True)
    rig.listen()
    rig.ann.say("after", at=True)

    expected = ["before", "meanwhile", "after"] if then == "resume" else ["before", "after"]
    assert [each.words[0] for each in rig.heard(len(expected))] == expected
    assert (type(failure), failure.wait, rig.gateway.greetings) == (TryLater, wait, ["identify", then])
    assert len(rig.bot.calls_of("gateway")) == 1


@pytest.mark.parametrize("code", [4001, 4002, 4010, 4011, 4012, 4013, 4014, 4914, 4915])
def test_close_codes_that_no_retry_would_help(rig, code):
    rig.listen()
    rig.gateway.close(code)
    assert (type(rig.listening.exception(60)), rig.listening.exception().reason.params) == (
        Failure,
        {"error": str(code)},
    )


def test_a_session_that_never_resumes_is_given_up(rig, monkeypatch):
    rig.listen()
    rig.gateway.drop()
    rig.listening.exception(60)
    rig.gateway.stall_resumes = True

    with monkeypatch.context() as patch:
        patch.setattr(gateway, "GREETING_SECONDS", 0.1)
        for _ in range(gateway.MAX_RESUMES):
            with pytest.raises(TryLater, match="qq_silent"):
                rig.run(rig.adapter.listen(rig.host))
    rig.listen()

    assert rig.gateway.greetings[-1] == "identify"


def test_an_event_that_was_not_stored_comes_again_and_delays_no_click(qq, rig):
    card = rig.send(Post(text="Go?", buttons=(Button("Yes", "decide:1:once"),)))
    rig.listen()
    rig.host.before_storing = asyncio.Event().wait

    rig.ann.say("first", at=True)
    assert rig.ann.click(card, "Yes").wait_answered().code == 0
    rig.gateway.send({"op": 1})
    qq.wait(lambda: rig.gateway.heartbeats[1:] == [1])

    rig.listening.cancel()
    rig.sign_in()
    rig.host.before_storing = lambda: asyncio.sleep(0)
    rig.listen()
    said, clicked = rig.heard(2)
    assert (said.words, clicked.action) == (["first"], "decide:1:once")
    assert (clicked.chat, clicked.sender.id) == (rig.team.id, rig.ann.id)


def test_malformed_events_cost_only_themselves(rig, caplog):
    rig.listen()
    for frame in ("{", "[]", '{"op": "x"}', '{"op": 99}', "[" * 100_000):
        rig.gateway.send(frame)
    for data in (None, [], {}, {"id": "x"}, {"id": "x", "attachments": "sample-private"}):
        for name in ("GROUP_MESSAGE_CREATE", "INTERACTION_CREATE", "FRIEND_ADD", "SOMETHING_NEW"):
            rig.bot.emit(name, data)

    rig.ann.say("half an emoji \ud83d", at=True, timestamp="soon", attachments=None)

    assert [(each.words, each.at) for each in rig.heard()] == [(["half an emoji ?"], 0)]
    assert "Skipped" in caplog.text
    assert "sample-private" not in caplog.text


def test_mentions_in_the_receive_all_mode(rig):
    rig.team.receive_all, bob = True, rig.team.person("Bob")
    rig.listen()

    rig.ann.say("lunch?")
    rig.ann.say(f"ask {bob.tag} first", at=True)
    rig.ann.say("<@all> 周五团建")
    rig.team.person("Another bot", is_bot=True).say("beep")

    chatter, request, everyone, other = rig.heard(4)
    assert [each.to_app for each in (chatter, request, everyone)] == [False, True, False]
    assert request.words == [" ask ", Person(id=bob.id, name="Bob"), " first"]
    assert (request.sender, other.sender.is_bot) == (Person(id=rig.ann.id, name="Ann"), True)


def test_quotes_faces_voice_and_forwarded_history(rig):
    rig.listen()
    team, face = rig.team, base64.b64encode(json.dumps({"text": "呲牙"}).encode()).decode()
    picture = team.attachment("截图.png", b"sample picture")
    picture["url"] = picture["url"].removeprefix("http:")
    unheard = rig.ann.say("2 tests failed", files=[picture])
    wave = team.attachment("", b"sample wave")["url"]
    voice = team.attachment("a.amr", b"sample silk", "voice", voice_wav_url=wave, asr_refer_text="run the tests")
    history = [
        {"author": {"username": "Bob"}, "content": f"@dev drop it URL:{wave}", "msg_elements": [{"content": "no"}]}
    ]

    rig.ann.say(f'fix this<faceType=1,faceId="13",ext="{face}">', at=True, quote=unheard)
    rig.ann.say(at=True, files=[voice])
    rig.ann.say(at=True, message_type=102, msg_elements=history)

    quoting, spoken, forwarded = rig.heard(3)
    assert (quoting.words, quoting.quote, quoting.media) == (["fix this[呲牙]"], unheard.index, [])
    assert (quoting.quoted.words, quoting.quoted.sender.name) == (["2 tests failed"], "Ann")
    assert rig.download(quoting.quoted.media[0]) == b"sample picture"
    assert (spoken.words, spoken.transcribed, spoken.media[0].name) == (["\nrun the tests"], True, "a.wav")
    assert rig.download(spoken.media[0]) == b"sample wave"
    assert forwarded.words == ["\nBob: @\u200bdev drop it URL:[file]", "\nno"]
    assert "sample-" not in quoting.model_dump_json()


def test_files_come_only_from_the_platform(qq, rig):
    def download(url):
        return rig.download(Media(name="x", handle={"url": url}))

    def moved(url):
        return rig.team.attachment("x", b"", moved_to=url)["url"]

    assert download(moved(rig.team.attachment("x", b"ours")["url"])) == b"ours"
    with type(qq)() as other:
        foreign = (stranger := other.bot()).group().attachment("x", b"theirs")["url"]
        for url in (foreign, moved(foreign)):
            with pytest.raises(Failure, match="im_foreign_host"):
                download(url)
    assert not stranger.calls


def test_the_webhook_signs_and_verifies(rig):
    def answer(frame, mode="webhook", secret=None, change=b"", **headers):
        signed, body = webhooks.request_for(rig.bot, frame, secret)
        rig.sign_in(app_secret="gonggong-test", mode=mode)
        given = {name.lower(): value for name, value in (signed | headers).items()}
        return QQ.read_webhook(rig.adapter.credentials, given, body + change, {})

    rig.bot.secret, event = "gonggong-test", rig.ann.say("hello", at=True).frame
    assert answer({"op": 13, "d": {"event_ts": "1700000000", "plain_token": "hello"}}).body["signature"] == (
        "4aa6dd55bafd6542a194c80320adb6f95ca58f93ae9232f95572c2c4391e93b0"
        "8b90d73cc2ab4212014ee346d040f014b44f02fbdc979368c812dc951314fd08"
    )
    assert (answer(event).body, answer(event).events[0].words) == ({"op": 12}, ["hello"])
    refused = [
        answer(event, secret="another"),
        answer(event, change=b" "),
        answer(event, change=b"{"),
        answer(event, **{"X-Signature-Ed25519": "none"}),
        answer(event, **{"X-Bot-Appid": "1"}),
        answer({"op": 13, "d": {"event_ts": "1700000000", "plain_token": json.dumps(event)}}),
        answer({"op": 13}),
    ]
    assert [(each.status, each.body, each.events) for each in refused] == [(401, {}, ())] * 7
    assert answer(event, mode="websocket").status == 404
