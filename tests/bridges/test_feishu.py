"""Feishu and Lark through a real server."""

import math
from pathlib import Path

import httpx
import pytest

from gonggong.bridges.feishu.markup import measure
from tests.harness.feishu import ALL, GROUP_MESSAGES, File, Picture
from tests.harness.feishu.samples import png
from tests.harness.feishu_bridge import FeishuBridge
from tests.harness.waiting import eventually


@pytest.fixture(scope="module")
def bridge(server, platforms):
    bridge = FeishuBridge(server, platforms["feishu"])
    yield bridge
    bridge.unbind()
    assert not bridge.app.violations


@pytest.fixture(scope="module")
def owner(server):
    return server.person()


@pytest.fixture
def group(owner):
    return owner.create_group()


@pytest.fixture
def bot(owner, group):
    bot = owner.add_bot(group, "dev")
    yield bot
    owner.delete(f"/bots/{bot}")


@pytest.fixture
def team(bridge, owner, group):
    return bridge.linked_chat(owner, group)


@pytest.fixture
def ann(bridge, owner, team):
    return bridge.twin(owner)


def finished(message):
    return not message.streaming and not message.buttons


def on_the_web(user, group, text):
    return eventually(lambda: [each for each in user.all(f"/groups/{group}/messages") if text in each["text"]])[0]


def test_a_scan_on_lark_makes_a_lark_connection_beside_the_feishu_one(server, platforms, bridge, owner, group, team):
    route = f"/connections/{server.admin.post('/connections', platform='feishu')['id']}"
    scanner = platforms["lark"].person("Sample Scanner")
    app = scanner.scan(eventually(lambda: server.admin.get(route)["scan"])["url"], without=[GROUP_MESSAGES])

    connection = eventually(lambda: (found := server.admin.get(route))["state"] == "degraded" and found)
    assert (connection["platform"], connection["account"]) == ("lark", app.id)
    (problem,) = server.admin.post(f"{route}/check")["problems"]
    assert problem == connection["reason_text"]
    assert f"{platforms['lark'].url}/app/{app.id}/auth?q={GROUP_MESSAGES}" in problem

    chat = platforms["lark"].group(scanner, app)
    code = owner.post("/link-codes", group=group)["code"]
    chat.add(twin := platforms["lark"].person())
    chat.wait_for("Linked", after=twin.say(chat, app, f"/link {code}"))
    bridge.twin(owner).say(team, "said on Feishu")
    assert owner.username in chat.wait_for("said on Feishu").text

    app.reset_secret()
    app.drop_sockets()
    eventually(lambda: server.admin.get(route)["state"] == "expired")
    assert bridge.connection()["state"] == "online"
    for secret in (app.secret, bridge.app.secret, *app.tokens, *bridge.app.tokens, "ticket="):
        assert secret not in server.log.read_text() + str(server.admin.all("/connections"))
    server.admin.delete(route)


def test_a_mention_of_everyone_is_only_background(bridge, owner, group, bot, team, ann):
    ann.say(team, ALL, "周五团建")
    assert on_the_web(owner, group, "@all 周五团建")["runs"] == []

    ann.say(team, bridge.app, "[[prompt]]")
    assert team.wait_for("周五团建", where=finished).mentions == []
    assert len(owner.all(f"/groups/{group}/runs")) == 1


def test_rich_posts_threads_and_quotes_from_before_the_link(bridge, owner, group, bot):
    ann, app = bridge.twin(owner), bridge.app
    team = bridge.fake.group(ann, app)
    earlier = ann.send_file(team, "crash.log", b"sample trace")
    bridge.link(owner, team, group)

    ann.post(team, [app, "[[images]]", Picture(png())], files=[File("notes.txt", b"sample notes")], quote=earlier)
    team.wait_for("image/png", where=finished)
    landed = Path(owner.seat(group, bot)["workspace"]["path"], ".gonggong/attachments").glob("*/*")
    expected = {"crash.log": b"sample trace", "image.png": png(), "notes.txt": b"sample notes"}
    assert {file.name: file.read_bytes() for file in landed} == expected

    root = ann.send_sticker(team)
    ann.say(team, app, "[[big 9]]", thread=root)
    assert team.wait_for("x" * 9).thread is root
    assert on_the_web(owner, group, "[sticker]")["runs"] == []


def test_the_run_card_streams_and_ends_as_the_reply(bridge, owner, group, bot, team, ann, gate):
    tags = "<at id=all></at> ![x](img_1) <font color='red'>"
    ann.say(team, bridge.app, f"[[usage 50000]] [[write a.txt hi]] [[say One {tags}]] [[wait {gate}]] [[say , two]]")
    approval = team.wait_for("a.txt", button="Allow once")
    assert approval.mentions == [ann]
    owner.post(
        f"/approvals/{owner.approval(owner.all(f'/groups/{group}/runs')[0]['id'])['id']}/decision", decision="once"
    )
    bridge.fake.wait(lambda: not approval.buttons, about=approval)
    assert owner.username in approval.text

    card = team.wait_for(f"One {tags}", button="Append")
    assert (card.streaming, card.buttons) == (True, ["Stop", "Append"])
    gate.touch()
    assert team.wait_for(f"One {tags}, two", where=finished) is card
    assert "25%" in card.text
    assert "+1" in card.text
    assert not any(state.mentions or state.markup or state.images for state in card.states)


def test_an_expired_stream_is_left_alone_and_the_answer_still_shows(bridge, bot, team, ann, tmp_path):
    words = ["first", "second", "third"]
    ann.say(team, bridge.app, *(f"[[say {word}]] [[wait {tmp_path / word}]]" for word in words), "[[say last]]")
    card = team.wait_for("first", button="Stop")
    card.expire_stream()
    for word in words:
        assert team.wait_for(word, button="Stop") is card
        (tmp_path / word).touch()

    assert team.wait_for("last", where=finished) is card
    assert [call.code for call in bridge.app.refusals if call.chat is team] == [200850]


def test_a_reply_with_seven_tables_is_split_or_goes_as_text_and_then_as_a_file(bridge, bot, team, ann):
    tables = "".join(f"| table {number} |\n|---|\n| row {number} |\n\n" for number in range(7))

    def answer(script):
        asked = ann.say(team, bridge.app, f"[[say {script}]]")
        team.wait_for(after=asked, where=lambda each: finished(each) and ("row 6" in each.text or each.files))
        return team.log[team.log.index(asked) + 1 :]

    assert [each.states[-1].tables for each in answer(tables)] == [3, 3, 1]
    with bridge.app.reject_cards(times=math.inf):
        texts = [each.text for each in answer(tables) if each.type == "text"]
    assert [line for text in texts for line in text.splitlines() if "|" in line] == list(
        filter(None, tables.split("\n"))
    )

    with bridge.app.reject_cards(times=math.inf), pytest.MonkeyPatch.context() as patch:
        patch.setattr(bridge.app.limits, "text_bytes", 10)
        assert b"| row 6 |" in answer("| row 6 |")[-1].files[0].data


def test_a_long_code_block_is_split_in_the_platforms_unit(bridge, bot, team, ann):
    lines = [f'print("第 {number} 行 👨‍👩‍👧 <b>")' for number in range(40)] + ['汉😀"' * 1667, "# the end"]
    code = "\n".join(lines)
    assert len(code) < 7000 < 16_000 < measure(code)

    asked = ann.say(team, bridge.app, f"[[say ```python\n{code}\n```]]")
    team.wait_for("# the end", where=finished)

    parts = [each.text.split("```python\n")[1].split("\n```") for each in team.log[team.log.index(asked) + 1 :]]
    assert len(parts) > 1
    assert {len(part) for part in parts} == {2}
    assert "".join(part[0] for part in parts).replace("\n", "") == "".join(lines)
    assert not [call for call in bridge.app.refusals if call.chat is team]


def test_the_chat_is_told_when_its_filter_blocks_a_message(owner, group, team):
    team.screens_addresses = True
    message = owner.send(group, "write to sample@example.com")["id"]

    team.wait_for("content filter")
    (delivery,) = eventually(lambda: owner.all(f"/groups/{group}/deliveries", message=message, state="failed"))
    assert delivery["reason"] == "feishu_screened"
    assert not any(each.files for each in team.log)


def test_repeated_events_and_a_gap_make_one_run_each(own_server, platforms):
    owner, bridge = own_server.admin, FeishuBridge(own_server, platforms["lark"], "lark")
    group, app = owner.create_group(), bridge.app
    owner.add_bot(group, "dev")
    team, ann = bridge.linked_chat(owner, group), bridge.twin(owner)
    first = ann.say(team, app, "[[big 3]]")
    team.wait_for("xxx", where=finished)

    own_server.stop()
    missed = ann.say(team, app, "[[big 4]]")
    first.event.redeliver()
    own_server.start()
    first.event.redeliver(new_event_id=True).wait_acked(3)
    team.wait_for("xxxx", where=finished)
    missed.event.redeliver().wait_acked()

    with app.gap():
        ann.say(team, app, "[[big 5]]")
        bridge.reach("connecting")
    team.wait_for("xxxxx", where=finished)

    assert sorted(run["reply"] for run in owner.all(f"/groups/{group}/runs")) == ["xxx", "xxxx", "xxxxx"]
    assert len([each for each in team.sent_by(app) if "xxx" in each.text]) == 3
    assert "Traceback" not in own_server.log.read_text()


def test_webhook_mode(server, platforms, owner, group, bot):
    feishu = platforms["feishu"]
    app, ann = feishu.app(), feishu.person()
    app.limits.ack_seconds = 60
    fields = {"platform": "feishu", "app_id": app.id, "app_secret": app.secret, "mode": "webhook"}
    assert server.admin.refusal("POST", "/connections", **fields) == (400, "im_credentials_incomplete")
    keys = {"verification_token": app.verification_token, "encrypt_key": app.encrypt_key}
    route = f"/connections/{server.admin.post('/connections', **fields, **keys)['id']}"
    eventually(lambda: server.admin.get(route)["state"] == "online")
    assert app.use_webhook(url := f"{server.url}/api/v1{route}/webhook")

    team = feishu.group(ann, app)
    team.wait_for("Linked", after=ann.say(team, f"/link {owner.post('/link-codes', group=group)['code']}"))
    with app.missing_events():
        headers, body = ann.say(team, app, "never signed").event.webhook_request()
    assert (
        httpx.post(url, content=body, headers=headers | {"X-Lark-Signature": "0"}, trust_env=False).status_code == 401
    )

    ann.say(team, app, "[[run touch made]] [[big 6]]")
    ann.click(team.wait_for("touch made", button="Allow once"), "Allow once")
    team.wait_for("xxxxxx", where=finished)
    assert (len(owner.all(f"/groups/{group}/runs")), app.connections_made, app.violations) == (1, 0, [])
    server.admin.delete(route)
