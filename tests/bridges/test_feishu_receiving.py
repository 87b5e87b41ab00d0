"""The adapter's way in: scans, checks, the long connection, history and webhooks."""

import asyncio
import json
import logging
import math
import time

import pytest
from pydantic import ValidationError

from gonggong.bridges.contract.events import Opened, Person, Place
from gonggong.bridges.contract.failures import Failure, SignedOut, TryLater
from gonggong.bridges.feishu import Feishu as Adapter
from gonggong.bridges.feishu.frames import Frame
from gonggong.bridges.feishu.webhook import decrypt
from gonggong.system.wording import word
from tests.bridges.feishu_rig import Recorder, Rig, both_brands
from tests.harness.feishu import ALL, GROUP_MESSAGES, SCOPES, File, Picture, end_qr
from tests.harness.feishu.api import auth
from tests.harness.feishu.samples import png


@pytest.fixture(scope="module")
def brands():
    with both_brands() as fakes:
        yield fakes


@pytest.fixture
def rig(brands):
    with Rig(brands[0]) as rig:
        yield rig


def begin_scan(feishu, platform="feishu"):
    page = Recorder(feishu)
    scanning = feishu.start(Adapter.scan(platform, feishu.http, page))
    return scanning, feishu.wait(lambda: page.urls)[0]


@pytest.mark.parametrize(("begun", "brand"), [("feishu", 0), ("feishu", 1), ("lark", 1)])
def test_a_scan_makes_an_app_with_all_that_it_needs_on_the_scanners_brand(brands, begun, brand):
    scanning, url = begin_scan(brands[0], begun)
    ann = brands[brand].person()
    app = ann.scan(url)
    scanned = scanning.result(60)
    assert (scanned.platform, scanned.scanner) == (brands[brand].brand, ann.open_id(app))
    assert (scanned.credentials.app_id, scanned.credentials.app_secret) == (app.id, app.secret)
    assert app.scopes == SCOPES
    assert {"im.message.receive_v1", "im.message.recalled_v1", "card.action.trigger"} < app.subscriptions
    assert app.secret not in repr(scanned)


@pytest.mark.parametrize(
    ("error", "kind", "code"),
    [
        ("access_denied", SignedOut, "feishu_scan_declined"),
        ("expired_token", SignedOut, "feishu_scan_expired"),
        ("invalid_grant", Failure, "feishu_scan_failed"),
    ],
)
def test_a_scan_that_ends_says_why(brands, error, kind, code):
    scanning, url = begin_scan(brands[0])
    end_qr(url, error)
    failure = scanning.exception(60)
    assert (type(failure), failure.reason.code) == (kind, code)


def test_a_check_names_each_missing_scope_and_where_to_grant_it(rig):
    checkup = rig.run(rig.adapter.check())
    assert (checkup.problems, checkup.name) == ([], "Sample App")

    rig.app.scopes = set()
    problems = rig.run(rig.adapter.check()).problems
    assert {problem.params["scope"] for problem in problems} == SCOPES
    for problem in problems:
        for language in ("en", "zh"):
            link = f"{rig.feishu.url}/app/{rig.app.id}/auth?q={problem.params['scope']} "
            assert link in word(problem.code, problem.params, language)

    rig.app.scopes = {*SCOPES, "im:message"} - {"im:message:send_as_bot", "im:message:readonly", GROUP_MESSAGES}
    rig.listen()
    assert rig.host.reports[0].params["scope"] == GROUP_MESSAGES

    rig.app.bot_enabled = False
    assert rig.run(rig.adapter.check()).problems[0].code == "feishu_bot_disabled"
    rig.sign_in(app_secret="wrong")
    with pytest.raises(SignedOut):
        rig.run(rig.adapter.check())


def test_every_kind_of_message_comes_in(rig):
    ann, app, team, bob, other = rig.ann, rig.app, rig.team, rig.feishu.person("Bob"), rig.feishu.app("Other")
    app.limits.frame_bytes = 100  # splits characters too
    rig.listen()

    asked = ann.say(team, app, "请问", bob, "@_user_9")
    said = rig.heard(asked.event)
    assert (said.key, said.id, said.place, said.sender.id) == (asked.id, asked.id, rig.place, ann.open_id(app))
    assert (said.to_app, said.words) == (True, ["请问 ", Person(id=bob.open_id(app), name="Bob"), " @_user_9"])
    assert said.at == asked.created / 1000

    said = rig.heard(ann.say(team, ALL, "周五团建", other).event)
    assert (said.to_app, said.words[0], said.words[1].is_bot) == (False, "@all 周五团建 ", True)

    link, code = {"tag": "a", "text": "docs", "href": "https://example.com"}, {"tag": "code_block", "text": "x = 1\n"}
    paragraphs = [[app, "see ", link, Picture(png())], code | {"language": "PYTHON"}]
    said = rig.heard(ann.post(team, *paragraphs, title="Bug", files=[File("日志.txt", b"log")], locale="zh_cn").event)
    assert (said.to_app, said.words) == (True, ["Bug\nsee [docs](https://example.com)\n\n```python\nx = 1\n```"])
    assert [(each.name, rig.download(each)) for each in said.media] == [("image.png", png()), ("日志.txt", b"log")]

    for send, arguments, name in [
        (ann.send_image, [], "image.png"),
        (ann.send_audio, [], "audio.opus"),
        (ann.send_file, ["a.txt"], "a.txt"),
        (ann.send_video, ["a.mp4"], "a.mp4"),
    ]:
        [media] = rig.heard(send(team, *arguments, name.encode()).event).media
        assert (media.name, rig.download(media)) == (name, name.encode())
    app.expire_tokens()
    assert rig.download(media) == b"a.mp4"
    app.limits.download_bytes = 1
    with pytest.raises(Failure, match="feishu_file_too_large"):
        rig.download(media)

    assert rig.heard(ann.send_sticker(team).event).words == ["[sticker]"]
    assert rig.heard(ann.send(team, "vote", {"topic": "lunch"}).event).words == ["[vote]"]
    assert rig.heard(ann.say(rig.feishu.direct(ann, app), "hello").event).place.kind == "direct"

    app.scopes.add("im:message.group_msg.include_bot:read")
    team.add(other)
    assert rig.heard(team.append(other, "text", {"text": "beep"}).events[app]).sender.is_bot


def test_quotes_threads_recalls_reactions_and_names(rig):
    ann, app, team = rig.ann, rig.app, rig.team
    rig.listen()
    root = ann.say(team, "first")
    assert rig.heard(ann.say(team, "second", quote=root).event).quote == root.id
    aside = rig.heard(ann.say(team, "among ourselves", thread=root).event)
    assert (aside.thread, aside.quote) == (root.thread_id, "")
    assert rig.heard(ann.say(team, app, "go on", thread=root).event).quote == root.id

    reacted = [rig.heard(act(root, "THUMBSUP")) for act in (ann.react, ann.unreact)]
    assert [(each.id, each.emoji, each.on) for each in reacted] == [(root.id, "👍", True), (root.id, "👍", False)]
    assert rig.heard(ann.react(root, "CUCUMBER")) is reacted[-1]
    reaction = rig.run(rig.adapter.react(root.id, "✅"))
    assert (app, "DONE") in root.reactions
    assert rig.heard(app.events[-1]) is reacted[-1]
    rig.run(rig.adapter.unreact(root.id, reaction))
    assert root.reactions == [(ann, "CUCUMBER")]

    fetched = rig.run(rig.adapter.fetch(rig.place, root.id))
    assert (fetched.words, fetched.sender.name) == (["first"], "Ann")
    assert rig.run(rig.adapter.fetch(Place(id="oc_another", kind="group"), root.id)) is None
    recalled = rig.heard(ann.recall(root))
    assert (recalled.type, recalled.chat, recalled.id) == ("recalled", team.id, root.id)
    assert rig.run(rig.adapter.fetch(rig.place, root.id)) is None

    crowd = rig.feishu.group(*(rig.feishu.person() for _ in range(120)), ann, name="Everyone")
    opened = rig.heard(crowd.add(app))
    assert isinstance(opened, Opened)
    assert rig.run(rig.adapter.person_name(opened.place, ann.open_id(app))) == "Ann"
    assert rig.run(rig.adapter.chat_name(opened.place)) == "Everyone"
    assert not app.refusals


def test_an_event_is_acknowledged_only_once_it_is_stored(rig):
    attempts = []

    async def fail_once():
        attempts.append(rig.app.events[-1].acks)
        if len(attempts) == 1:
            raise RuntimeError("the disk is full")
        await asyncio.sleep(0.05)
        attempts.append(rig.app.events[-1].acks)

    rig.host.before_storing, rig.app.limits.retry_delays = fail_once, (0,)
    rig.listen()
    event = rig.ann.say(rig.team, "hello").event.wait_acked()
    assert (attempts, event.pushes, len(rig.host.events)) == ([0, 0, 0], 2, 1)
    rig.app.raise_event("im.message.receive_v1", {"message": "unreadable"}).wait_acked()
    assert rig.heard(rig.ann.say(rig.team, "still here").event).words == ["still here"]


def test_the_ping_is_the_vendors_byte_for_byte():
    assert Frame.ping(7).encode().hex() == "08001000180720002a0c0a0474797065120470696e67"


def test_a_dead_socket_ends_the_connection_and_no_secret_is_logged(rig, caplog):
    caplog.set_level(logging.DEBUG)
    rig.app.limits.ping_seconds = 1
    listening = rig.listen()
    rig.app.go_silent()
    failures = [listening.exception(60)]
    listening = rig.listen()
    rig.app.drop_sockets()
    failures.append(listening.exception(60))
    assert [type(each) for each in failures] == [TryLater, TryLater]
    assert [each.reason.code for each in failures] == ["feishu_silent", "feishu_unreachable"]
    for secret in (rig.app.secret, *rig.app.tokens, "ticket"):
        assert secret not in caplog.text + repr(failures)


@pytest.mark.parametrize(
    ("break_it", "kind", "code"),
    [
        (lambda app: app.fail("endpoint", 1000040343), TryLater, "feishu_busy"),
        (lambda app: app.fail("endpoint"), TryLater, "feishu_unreachable"),
        (lambda app: app.fail("endpoint", 1000040345), SignedOut, "feishu_bad_credentials"),
        (lambda app: app.fail("endpoint", 1000040344, status=200), Failure, "feishu_refused"),
        (lambda app: app.reset_secret(), SignedOut, "feishu_bad_credentials"),
        (lambda app: setattr(app, "handshake_status", 500), TryLater, "feishu_unreachable"),
        (lambda app: setattr(app, "handshake_status", 403), Failure, "feishu_socket_forbidden"),
        (lambda app: setattr(app.limits, "connections", 0), Failure, "feishu_too_many_connections"),
    ],
)
def test_a_refused_connection_is_retried_only_if_that_can_help(rig, break_it, kind, code):
    break_it(rig.app)
    failure = rig.feishu.start(rig.adapter.listen(rig.host)).exception(60)
    assert (type(failure), failure.reason.code, rig.host.reports) == (kind, code, [])


def test_a_socket_on_another_host_is_not_opened(rig, brands, monkeypatch):
    elsewhere, honest = brands[1].url.replace("http", "ws") + "/not-to-be-called", auth.success
    monkeypatch.setattr(auth, "success", lambda **data: honest(**data | {"URL": elsewhere}))
    assert rig.feishu.start(rig.adapter.listen(rig.host)).exception(60).reason.code == "im_foreign_host"
    assert not brands[1].errors


def test_a_gap_is_filled_from_history_even_if_the_first_try_is_cut_short(rig):
    ann, team, host = rig.ann, rig.team, rig.host
    old, regretted, _ = (ann.say(team, text) for text in ("old root", "regretted", "old"))
    for message in team.log:
        message.age(100)
    left = rig.feishu.group(ann)
    host.heard = dict.fromkeys([Place(id=left.id, kind="group"), rig.place], time.time() - 50)
    missed = [ann.say(team, rig.app, "in a thread", thread=old)]
    ann.recall(regretted)
    with rig.app.fail("history", times=math.inf) as fault:
        listening = rig.listen()
        fault.wait_hit()
        rig.app.drop_sockets()
        listening.exception(60)

    host.heard = dict.fromkeys(host.heard, time.time() + 1)
    rig.listen()
    rig.feishu.wait(lambda: host.memory["gaps"] == {})
    assert [(each.type, each.id) for each in host.events] == [("recalled", regretted.id), ("said", missed[0].id)]
    assert host.events[1].to_app

    with rig.app.gap():
        rig.listening.exception(60)
        missed = [ann.say(team, f"number {number}") for number in range(120)]
    host.heard, host.events = {rig.place: missed[0].created / 1000}, []
    rig.listen()
    assert [each.key for each in rig.feishu.wait(lambda: host.events)] == [each.id for each in missed]


@pytest.mark.parametrize("secrets", ["verification_token", "encrypt_key", "verification_token encrypt_key"])
def test_a_webhook_takes_only_what_the_platform_sent(rig, secrets):
    app = rig.app
    app.encrypt_key *= "encrypt_key" in secrets
    rig.sign_in(mode="webhook", **{name: getattr(app, name) for name in secrets.split()})
    listening = rig.listen()
    with app.missing_events():
        event = rig.ann.say(rig.team, app, "hello").event
    app.webhook = "set, so that events carry the token"

    def answer(headers, body, memory=rig.host.memory):
        headers = {name.lower(): value for name, value in headers.items()}
        return Adapter.read_webhook(rig.adapter.credentials, headers, body, memory)

    headers, body = event.webhook_request()
    [said] = answer(headers, body).events
    assert (said.to_app, said.words) == (True, ["hello"])
    assert answer(headers, body, {}).status == 503
    assert (app.connections_made, listening.done()) == (0, False)

    forged = [({}, each) for each in (b"", b"[]", b"\xff", b"[" * 100_000, b'{"encrypt":"AA=="}', b'{"header":1}')]
    forged.append(({}, b'{"type":"url_verification","challenge":"x","token":""}'))
    if app.encrypt_key:
        forged += [({}, body), (headers, body + b" "), (headers, json.dumps(event.payload).encode())]
    for name in secrets.split():
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(app, name, "错误")
            forged.append(event.webhook_request())
    assert {(answer(*each).status, len(answer(*each).events)) for each in forged} == {(401, 0)}


def test_webhooks_are_closed_unless_they_can_be_verified(rig):
    assert decrypt("gonggong-test", "AAECAwQFBgcICQoLDA0OD3vte1BcRjSwzCPfA1J/shA=") == b'{"a":1}'
    challenge = b'{"type":"url_verification","challenge":"x","token":""}'
    assert Adapter.read_webhook(rig.adapter.credentials, {}, challenge, {}).status == 404
    with pytest.raises(ValidationError, match="verification_token or encrypt_key") as refusal:
        rig.sign_in(mode="webhook")
    assert rig.app.secret not in str(refusal.value)
