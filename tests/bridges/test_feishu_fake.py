"""The fake Feishu refuses what the platform refuses, and its faults do what they say."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.harness.feishu import ALL, GROUP_MESSAGES, Feishu
from tests.harness.feishu.frames import Frame
from tests.harness.feishu.samples import FORM, STREAMING, button, card, png

TABLE = "| a |\n|---|\n| 1 |\n\n"


class Scene:
    """An app in a group with Ann, and the plainest client for it."""

    def __init__(self, feishu, http, **options):
        self.feishu, self.http, self.app, self.ann = feishu, http, feishu.app(**options), feishu.person("Ann")
        self.team = feishu.group(self.ann, self.app)
        self.token = self.new_token()

    def new_token(self):
        credentials = {"app_id": self.app.id, "app_secret": self.app.secret}
        answer = self.http.post("/open-apis/auth/v3/tenant_access_token/internal", json=credentials)
        return answer.json()["tenant_access_token"]

    def call(self, method, path, **options):
        return self.http.request(
            method, f"/open-apis/{path}", headers={"Authorization": f"Bearer {self.token}"}, **options
        )

    def send(self, content, kind=None, chat=None, **more):
        kind, content = ("text", {"text": content}) if isinstance(content, str) else (kind or "interactive", content)
        body = {"receive_id": (chat or self.team).id, "msg_type": kind, "content": json.dumps(content)} | more
        return self.call("POST", "im/v1/messages?receive_id_type=chat_id", json=body)

    def endpoint(self):
        return self.http.post("/callback/ws/endpoint", json={"AppID": self.app.id, "AppSecret": self.app.secret})

    def connect(self):
        return connect(self.endpoint().json()["data"]["URL"], proxy=None)


def code(response):
    return response.json()["code"]


def acknowledge(socket, status=200):
    frame = Frame.decode(socket.recv())
    event, frame.payload = json.loads(frame.payload), json.dumps({"code": status}).encode()
    frame.headers["biz_rt"] = "1"
    socket.send(frame.encode())
    return event["header"]["event_id"]


@pytest.fixture(scope="module")
def new_scene():
    with Feishu() as feishu, httpx.Client(base_url=feishu.url, trust_env=False, timeout=60) as http:
        feishu.limits.lift_rates()
        yield lambda **options: Scene(feishu, http, **options)


@pytest.fixture
def scene(new_scene):
    return new_scene()


@pytest.mark.parametrize(
    ("content", "refusal", "reason"),
    [
        ("x" * 160_000, 230025, "length"),
        (card("字" * 11_000), 230025, "length"),
        (card(TABLE * 6), 230099, "11310"),
        (card(*[{"tag": "hr"}] * 201), 230099, "300305"),
        (card({"tag": "note", "elements": []}), 230099, "200861"),
        (card(button("Go", colour="red")), 230099, "unknown property"),
        (card(button("Go", element_id="x" * 21)), 230099, "element_id"),
        (card(FORM | {"elements": FORM["elements"][:2]}), 230099, "submit button"),
        (card("![chart](https://example.com/a.png)"), 230099, "image keys"),
        (card("<at id=ou_nobody></at>"), 230099, "invalid user"),
        (card() | {"header": "title"}, 230099, "parse card"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_bad_content_is_refused(scene, content, refusal, reason):
    answer = scene.send(content)
    assert (answer.status_code, code(answer), scene.team.messages) == (400, refusal, [])
    assert reason in scene.app.refusals[0].reason


def test_a_card_shows_which_markup_came_alive(scene):
    inert = f"&#60;at id=all&#62; `<at id=all></at>`\n```\n<font>&lt;\n{TABLE}```\n"
    scene.send(card(TABLE * 5 + inert + f"<at id={scene.ann.open_id(scene.app)}></at> <font color='red'>hi</font>"))
    message = scene.team.wait_for(f"<at id=all> `<at id=all></at>`\n```\n<font>&lt;\n{TABLE}```\n@Ann hi")
    assert (message.mentions, message.markup) == ([scene.ann], ["font"])


def test_tokens_ids_and_scopes_belong_to_one_app(scene, new_scene):
    other = new_scene(without=["im:message:send_as_bot"])
    assert "[im:message:send_as_bot" in other.send("hi").json()["msg"]
    assert code(scene.send("hi", chat=other.team)) == 230002
    assert code(scene.send(f'<at user_id="{scene.ann.open_id(other.app)}"></at>')) == 99992361
    assert scene.new_token() == scene.token
    scene.app.age_tokens(100 * 60)
    assert (scene.new_token() != scene.token, code(scene.send("hi"))) == (True, 0)
    scene.app.expire_tokens()
    assert code(scene.send("hi")) == 99991663


def test_unaddressed_messages_need_their_scope(new_scene):
    scene = new_scene(without=[GROUP_MESSAGES])
    ann, team, app, reader = scene.ann, scene.team, scene.app, scene.feishu.app()
    team.add(reader)
    assert list(ann.say(team, "lunch?").events) == [reader]
    assert list(ann.say(team, app, "go").events) == list(ann.say(team, ALL, "news").events) == [app, reader]
    assert code(scene.call("GET", f"im/v1/messages?container_id_type=chat&container_id={team.id}")) == 230027


def test_what_can_no_longer_be_changed_or_reached(scene):
    app, team = scene.app, scene.team
    scene.send("text"), scene.send(card("card"))
    text, shown = (f"im/v1/messages/{message.id}" for message in team.messages)
    words = {"msg_type": "text", "content": '{"text": "again"}'}
    assert [code(scene.call("PUT", text, json=words)) for _ in range(21)] == [0] * 20 + [230072]
    assert code(scene.call("PATCH", shown, json={"content": json.dumps(card("new") | {"config": {}})})) == 230001
    team.messages[1].age(15 * 86400)
    assert code(scene.call("PATCH", shown, json={"content": json.dumps(card("new"))})) == 230031
    assert code(scene.call("DELETE", shown)) == 230009
    scene.ann.recall(team.messages[0])
    assert code(scene.call("POST", f"{text}/reply", json=words)) == 230011
    assert code(scene.send("hi", uuid="u" * 51)) == 99992402
    team.screens_addresses = True
    assert code(scene.send("write to ann@example.com")) == 230028
    scene.ann.available = False
    assert code(scene.send("hi", chat=scene.feishu.direct(scene.ann, app))) == 230013


def test_what_an_app_learns_of_itself_and_others(new_scene):
    scene = new_scene(scopes=["im:chat.members:read", "contact:contact.base:readonly"])
    app, open_id = scene.app, scene.app.open_id(scene.app)
    assert scene.call("GET", "bot/v3/info").json()["bot"]["open_id"] == open_id
    assert {
        each["scope_name"] for each in scene.call("GET", "application/v6/scopes").json()["data"]["scopes"]
    } == app.scopes
    bots = scene.call("GET", f"im/v1/chats/{scene.team.id}/members/bots").json()["data"]["items"]
    assert bots == [{"bot_id": open_id, "bot_name": app.name}]
    ann = f"contact/v3/users/{scene.ann.open_id(app)}"
    assert "name" not in scene.call("GET", ann).json()["data"]["user"]
    app.scopes.add("contact:user.base:readonly")
    assert scene.call("GET", ann).json()["data"]["user"]["name"] == "Ann"


def test_rates(scene):
    scene.app.limits.chat_per_second = 0
    assert code(scene.send("hi")) == 230020
    scene.app.limits.app_per_minute = 2
    answers = [scene.call("GET", "bot/v3/info") for _ in range(3)]
    assert [(each.status_code, code(each)) for each in answers] == [(200, 0), (200, 0), (429, 99991400)]
    assert 0 < int(answers[2].headers["x-ogw-ratelimit-reset"]) <= 60


def test_uploads_and_card_entities(scene, new_scene):
    def upload(data):
        return scene.call("POST", "im/v1/images", data={"image_type": "message"}, files={"image": ("a.png", data)})

    assert [code(upload(each)) for each in (b"", b"text", png(12_001), bytes(11 << 20))] == [
        234010,
        234011,
        234039,
        234006,
    ]
    assert code(scene.send({"file_key": upload(png()).json()["data"]["image_key"]}, "file")) == 230055

    made = scene.call("POST", "cardkit/v1/cards", json={"type": "card_json", "data": json.dumps(STREAMING)}).json()[
        "data"
    ]
    assert [code(scene.send({"type": "card", "data": made})) for _ in range(2)] == [0, 230099]

    def stream(sender, text, sequence, **more):
        path = f"cardkit/v1/cards/{made['card_id']}/elements/body/content"
        return code(sender.call("PUT", path, json={"content": text, "sequence": sequence} | more))

    assert [stream(scene, "a", sequence, uuid="same") for sequence in (1, 2)] == [0, 200770]
    assert [stream(new_scene(), "b", 3), stream(scene, "", 3), stream(scene, "b" * 31_000, 3)] == [
        300311,
        99992402,
        200860,
    ]
    assert scene.team.messages[0].history == ["…", "a"]


def test_faults_in_calls(scene):
    app, team, elsewhere = scene.app, scene.team, scene.feishu.group(scene.app)
    app.lose_answer()
    with pytest.raises(httpx.TransportError):
        scene.send("once", uuid="u")
    assert scene.send("once", uuid="u").json()["data"]["message_id"] == team.messages[0].id

    app.reject_cards()
    assert [code(scene.send(each)) for each in ("text", card("refused"), card("card"))] == [0, 230099, 0]
    app.fail("send")
    assert scene.send("failed").status_code == 502
    with ThreadPoolExecutor() as pool, app.hang("send", chat=team) as fault:
        assert code(scene.send("not held up", chat=elsewhere)) == 0
        pool.submit(scene.send, "held")
        fault.wait_hit()
        scene.send("overtakes")
    assert [message.text for message in team.messages] == ["once", "text", "card", "overtakes", "held"]
    assert not app.refusals


def test_an_event_is_pushed_until_it_is_acknowledged_but_one_in_a_gap_is_lost(scene):
    app, ann, team = scene.app, scene.ann, scene.team
    app.limits.retry_delays, app.limits.ack_seconds = (0, 0, 0), 30
    with scene.connect() as socket:
        app.wait_online()
        event = ann.say(team, "first").event
        assert acknowledge(socket, 500) == event.id
        socket.recv()
        with app.gap():
            missed = ann.say(team, "missed").event
            assert code(scene.endpoint()) == 1
    with scene.connect() as socket:
        assert acknowledge(socket) == event.id
        assert (event.wait_acked().pushes, missed.pushes) == (3, 0)
        app.go_silent()
        app.limits.ack_seconds = 0.01
        unheard = ann.say(team, "unheard").event
        scene.feishu.wait(lambda: unheard.pushes == 4)
        with pytest.raises(TimeoutError):
            socket.recv(timeout=0)


def test_the_socket_is_strict(scene):
    assert Frame.decode(bytes.fromhex("08001000180720002a0c0a0474797065120470696e67")) == Frame(
        0, 0, 7, 0, {"type": "ping"}
    )
    scene.app.limits.connections = 1
    url = scene.endpoint().json()["data"]["URL"]
    with connect(url, proxy=None) as socket:
        ping = Frame(0, 0, int(parse_qs(urlsplit(url).query)["service_id"][0]), 0, {"type": "ping"}).encode()
        socket.send(ping)
        assert json.loads(Frame.decode(socket.recv()).payload)["PingInterval"] == 120
        with pytest.raises(InvalidStatus) as refused, scene.connect():
            pass
        assert refused.value.response.headers["handshake-autherrcode"] == "1000040350"
        socket.send(ping.removeprefix(b"\x08\x00"))
        with pytest.raises(ConnectionClosed):
            socket.recv()
    assert "required" in scene.app.violations[0]
