"""The vendor's SDK against the fake Feishu: the one check on the fake that we did not write ourselves."""

import json

import pytest

from tests.bridges.sdks import Sdk
from tests.harness.feishu import ALL, EVENT_TYPES, Feishu, Picture
from tests.harness.feishu.samples import FORM, STREAMING, button, card, png


class Lark(Sdk):
    def call(self, name, body=None, expect=0, **parameters):
        answer = self.run("call", name, parameters, body)
        assert answer["code"] == expect
        return answer.get("data")

    def send(self, chat, kind, content, **more):
        body = {"receive_id": chat.id, "msg_type": kind, "content": json.dumps(content)} | more
        return chat.feishu.messages[self.call("message.create", body, receive_id_type="chat_id")["message_id"]]


@pytest.fixture(scope="module")
def feishu():
    with Feishu() as feishu:
        feishu.limits.lift_rates()
        feishu.limits.ack_seconds = 30
        yield feishu


@pytest.fixture(scope="module")
def app(feishu):
    return feishu.app("Builder")


@pytest.fixture(scope="module")
def sdk(feishu, app):
    with Lark.running("feishu_sdk", feishu.url, app.id, app.secret) as sdk:
        yield sdk
    assert not app.violations


@pytest.fixture
def ann(feishu):
    return feishu.person("Ann")


@pytest.fixture
def team(feishu, app, ann):
    app.subscriptions.clear()
    return feishu.group(ann, app, name="Team")


def test_sending_replying_changing_and_reading_back(sdk, app, ann, team):
    asked = ann.say(team, app, "部署")
    text = {"text": f'<at user_id="{ann.open_id(app)}">Ann</at> 好的'}
    sent = sdk.send(team, "text", text, uuid="once")
    assert sdk.send(team, "text", text, uuid="once") is sent
    assert (sent.text, sent.mentions, len(app.calls_of("token"))) == ("@Ann 好的", [ann], 1)

    reply = {"msg_type": "interactive", "content": json.dumps(card("Working")), "reply_in_thread": True}
    answer = sdk.call("message.reply", reply, message_id=asked.id)
    assert (answer["root_id"], answer["parent_id"], answer["thread_id"]) == (asked.id, asked.id, asked.thread_id)
    sdk.call("message.patch", {"content": json.dumps(card("Done"))}, message_id=answer["message_id"])
    assert team.messages[-1].history == ["Working", "Done"]
    sdk.call("message.update", {"msg_type": "text", "content": '{"text": "edited"}'}, message_id=sent.id)
    assert sent.text == "edited"

    reaction = sdk.call("message_reaction.create", {"reaction_type": {"emoji_type": "OK"}}, message_id=asked.id)
    assert asked.reactions == [(app, "OK")]
    assert sdk.call("message_reaction.list", message_id=asked.id)["items"] == [reaction]
    sdk.call("message_reaction.delete", message_id=asked.id, reaction_id=reaction["reaction_id"])
    assert asked.reactions == []
    sdk.call("message.delete", message_id=sent.id)
    sdk.call("message.delete", expect=230026, message_id=asked.id)

    [fetched] = sdk.call("message.get", message_id=asked.id)["items"]
    assert json.loads(fetched["body"]["content"]) == {"text": "@_user_1 部署"}
    assert (fetched["sender"]["id"], fetched["mentions"][0]["id"]) == (ann.open_id(app), app.open_id(app))
    listing = {"container_id_type": "chat", "container_id": team.id, "page_size": 1}
    last = sdk.call("message.list", **listing, page_token=sdk.call("message.list", **listing)["page_token"])
    assert (last["items"][0]["message_id"], last["items"][0]["deleted"], last["has_more"]) == (sent.id, True, False)
    thread = sdk.call("message.list", container_id_type="thread", container_id=asked.thread_id)["items"]
    assert [each["message_id"] for each in thread] == [asked.id, answer["message_id"]]
    assert team.id in [each["chat_id"] for each in sdk.call("chat.list")["items"]]
    assert sdk.call("chat.get", chat_id=team.id)["name"] == "Team"
    [member] = sdk.call("chat_members.get", chat_id=team.id)["items"]
    assert (member["name"], member["member_id"]) == ("Ann", ann.open_id(app))


def test_uploading_and_downloading(sdk, ann, team):
    data = bytes(range(256))
    file = sdk.call("file.create", {"file_type": "stream", "file_name": "报告.bin", "file": data.hex()})
    image = sdk.call("image.create", {"image_type": "message", "image": png().hex()})
    assert [(each.name, each.data) for each in sdk.send(team, "file", file).files] == [("报告.bin", data)]
    assert sdk.send(team, "image", image).files[0].data == png()
    nodes = [[{"tag": "at", "user_id": "all"}], [{"tag": "md", "text": "**图**"}], [{"tag": "img"} | image]]
    post = sdk.send(team, "post", {"zh_cn": {"title": "标题", "content": nodes}})
    assert (post.text, post.mentions, post.files[0].data) == ("标题\n@all\n**图**", [ALL], png())

    for media in (ann.send_audio(team, data), ann.send_video(team, "demo.mp4", data)):
        resource = {"message_id": media.id, "file_key": media.content["file_key"], "type": "file"}
        assert sdk.call("message_resource.get", **resource)["hex"] == data.hex()
    given = ann.send_file(team, "日志 1.txt", data)
    resource = {"message_id": given.id, "file_key": given.content["file_key"], "type": "file"}
    assert sdk.call("message_resource.get", **resource) == {"name": "日志 1.txt", "hex": data.hex()}
    sdk.call("message_resource.get", expect=234003, **resource | file)


def test_streaming_a_card(sdk, team):
    made = sdk.call("card.create", {"type": "card_json", "data": json.dumps(STREAMING)})
    message = sdk.send(team, "interactive", {"type": "card", "data": made})

    def stream(text, sequence, expect=0):
        sdk.call("card_element.content", {"content": text, "sequence": sequence}, expect, **made, element_id="body")

    stream("你", 1)
    stream("stale", 1, expect=300317)
    message.expire_stream()
    stream("late", 2, expect=200850)
    stream("later", 3, expect=300309)
    sdk.call("card.settings", {"settings": '{"config": {"streaming_mode": true}}', "sequence": 4}, **made)
    stream("你好", 5)
    assert message.streaming
    sdk.call("card.update", {"card": {"type": "card_json", "data": json.dumps(card("Done"))}, "sequence": 6}, **made)
    assert (message.history, message.streaming, message.buttons) == (["…", "你", "你", "你好", "Done"], False, [])


def hears_events_and_answers_clicks(sdk, app, ann, team):
    approval, question = (sdk.send(team, "interactive", card(each)) for each in (button("Allow"), FORM))
    app.subscriptions |= EVENT_TYPES

    said = ann.say(team, app, ALL, "重新构建", quote=approval)
    heard = sdk.read()
    assert heard["sender"]["sender_id"] == {"open_id": ann.open_id(app), "union_id": ann.union_id}
    assert json.loads(heard["message"]["content"]) == {"text": "@_user_1 @_all 重新构建"}
    assert [each["id"]["open_id"] for each in heard["message"]["mentions"]] == [app.open_id(app)]
    assert (heard["message"]["parent_id"], heard["message"]["chat_type"]) == (approval.id, "group")
    said.event.wait_acked().redeliver().wait_acked(2)
    assert sdk.read() == heard

    post = ann.post(team, ["看", Picture(png())])
    assert json.loads(sdk.read()["message"]["content"]) == post.content
    ann.react(said, "OK")
    assert sdk.read()["reaction_type"] == {"emoji_type": "OK"}
    ann.recall(said)
    assert sdk.read()["message_id"] == said.id
    app.feishu.group(ann, name="Second").add(app).wait_acked()
    assert sdk.read()["name"] == "Second"

    assert (ann.click(approval, "Allow").toast, approval.text, approval.buttons) == ("已允许", "Decided", [])
    click = sdk.read()
    assert (click["action"]["value"], click["operator"]["open_id"]) == ({"chose": "Allow"}, ann.open_id(app))
    assert click["context"] == {"open_message_id": approval.id, "open_chat_id": team.id}
    ann.submit(question, {"note": "小心", "where": "Production"})
    assert sdk.read()["action"]["form_value"] == {"note": "小心", "where": "1"}


def test_the_long_connection_with_split_payloads(sdk, feishu, app, ann, team):
    app.limits.frame_bytes = 200
    sdk.run("connect")
    feishu.wait(lambda: app.pings)
    app.drop_sockets()
    app.wait_online(connections_made=2)
    hears_events_and_answers_clicks(sdk, app, ann, team)


def test_an_encrypted_webhook(sdk, app, ann, team):
    assert not app.use_webhook(sdk.run("serve_webhook", "another key", app.verification_token))
    assert app.use_webhook(sdk.run("serve_webhook", app.encrypt_key, app.verification_token))
    hears_events_and_answers_clicks(sdk, app, ann, team)
    app.webhook = None


def test_registering_by_qr_code_from_lark(sdk):
    with Feishu("lark") as lark:
        ann = lark.person("Ann")
        addons = {"scopes": {"tenant": ["im:resource"]}, "callbacks": {"items": ["card.action.trigger"]}}
        app = ann.scan(sdk.run("register", lark.url, addons)["url"])
        user = {"open_id": ann.open_id(app), "tenant_brand": "lark"}
        assert sdk.read() == {"client_id": app.id, "client_secret": app.secret, "user_info": user}
        assert (app.name, app.scopes, app.subscriptions) == ("Ann的助手", {"im:resource"}, {"card.action.trigger"})
