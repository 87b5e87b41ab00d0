"""The manual's limits, at the edge and one past it. Those of a feature's own rules are tested with that feature."""

import io
import json
import secrets
import socket as sockets
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest
from PIL import Image
from websockets.exceptions import ConnectionClosed

from tests.harness.feishu import File
from tests.harness.feishu_bridge import FeishuBridge
from tests.harness.manual import DOCS

KIB, MIB = 2**10, 2**20


def stated(page, words):
    return words in " ".join((DOCS / f"{page}.md").read_text("utf-8").split())


def post(chat, route, content):
    return chat.owner.http.post(route, content=content, headers={"Content-Type": "application/json"})


def new_group(chat, name="Sample", **more):
    return post(chat, "/groups", json.dumps({"name": name, **more}))


def padded(chat, size):
    return post(chat, "/groups", '{"name": "Sample"}'.ljust(size))


def nested(chat, levels):
    return new_group(chat, more=json.loads("[" * (levels - 1) + "]" * (levels - 1)))


def named(chat, length):
    return new_group(chat, "名" * length)


def listed(chat, count):
    return new_group(chat, more=[0] * count)


def values(chat, count):
    return new_group(chat, **dict.fromkeys(map(str, range(count - 1))))


def message(chat, length):
    body = {"text": "长" * length, "client_id": secrets.token_hex(8)}
    return chat.owner.http.post(f"/groups/{chat.owner.create_group()}/messages", json=body)


def password(chat, length):
    return chat.server.admin.http.post("/users", json={"username": secrets.token_hex(8), "password": "p" * length})


def role(chat, length):
    return chat.owner.http.patch(f"/bots/{chat.bot}", json={"role": "长" * length})


def search(chat, length):
    return chat.owner.http.get("/search", params={"q": "长" * length})


def file_search(chat, length):
    return chat.owner.http.get(f"/groups/{chat.group}/bots/{chat.bot}/search", params={"q": "a" * length})


def webhook(chat, size):
    url = chat.owner.post(f"/groups/{chat.group}/incoming-webhooks", name="CI")["url"]
    return post(chat, chat.server.url + url, json.dumps({"text": "长" * 32_000}).ljust(size))


def task(chat, length):
    schedule = {"bot": chat.bot, "task": "长" * length, "at": f"{datetime.now(UTC).year + 2}-01-01T09:00"}
    return chat.owner.http.post(f"/groups/{chat.group}/schedules", json=schedule | {"time_zone": "UTC"})


def ahead(chat, days):
    at = datetime.now(UTC) + timedelta(days, hours=-1)
    return chat.owner.http.post("/schedule-firings", json={"at": f"{at:%Y-%m-%dT%H:%M}", "time_zone": "UTC"})


def usage(chat, days):
    since = date(2025, 1, 1)
    return chat.owner.http.get("/usage", params={"since": str(since), "until": str(since + timedelta(days - 1))})


REFUSALS = [
    ("parameters", "A JSON body | 1 MiB", padded, MIB, MIB + 1, "body_too_large"),
    ("parameters", "16 levels", nested, 16, 17, "json_too_deep"),
    ("parameters", "5,000 values in a list", listed, 5000, 5001, "json_too_many_values"),
    ("parameters", "A message | 32,000 characters", message, 32_000, 32_001, "message_too_long"),
    ("parameters", "25,000 in all", values, 25_000, 25_001, "json_too_many_values"),
    ("parameters", "A name | 64 characters", named, 64, 65, "invalid"),
    ("parameters", "A role prompt | 8,000 characters", role, 8000, 8001, "invalid"),
    ("parameters", "A search | 200 characters", search, 200, 201, "invalid"),
    ("server", "8 to 256 characters", password, 8, 7, "invalid"),
    ("server", "8 to 256 characters", password, 256, 257, "invalid"),
    ("projects", "2 to 200 characters", file_search, 200, 201, "invalid"),
    ("integrations", "a body 256 KiB", webhook, 256 * KIB, 256 * KIB + 1, "body_too_large"),
    ("schedules", "up to 4,000 characters", task, 4000, 4001, "schedule_task_length"),
    ("schedules", "up to ten years ahead", ahead, 3653, 3654, "schedule_time_far"),
    ("usage", "up to 366 days", usage, 366, 367, "invalid"),
]


@pytest.mark.parametrize(("page", "words", "call", "edge", "past", "code"), REFUSALS, ids=[row[1] for row in REFUSALS])
def test_the_edge_is_taken_and_one_past_it_is_refused(chat, capped, page, words, call, edge, past, code):
    assert stated(page, words)
    with capped():
        taken, refused = call(chat, edge), call(chat, past)
    assert taken.is_success, taken.text
    assert refused.json()["code"] == code != refused.json()["message"]


def test_a_body_full_of_bad_items_is_refused_without_a_complaint_for_each(chat, capped):
    with capped():
        refusal = chat.owner.refusal("PATCH", f"/bots/{chat.bot}", deny_rules=[{}] * 250_000)
    assert refusal == (400, "json_too_many_values")


@pytest.mark.parametrize(
    ("words", "kind", "mode", "edge", "past", "mebibytes"),
    [
        ("64 megapixels", "PNG", "1", (8000, 8000), (8001, 8000), 300),
        ("64 megapixels", "JPEG", "L", (8000, 8000), (8001, 8000), 300),
        ("24 for WebP", "WEBP", "RGB", (6000, 4000), (6001, 4000), 600),
        ("65,535 pixels a side", "PNG", "1", (65_535, 1), (65_536, 1), 100),
        ("65,535 pixels a side", "PNG", "1", (1, 65_535), (1, 65_536), 100),
    ],
)
def test_a_picture_past_the_edge_stays_a_file(chat, capped, words, kind, mode, edge, past, mebibytes):
    def upload(size):
        Image.new(mode, size).save(content := io.BytesIO(), kind, lossless=True, method=0)
        return chat.owner.upload(chat.group, "picture", content.getvalue())

    assert stated("directing-bots", words)
    with capped(mebibytes):
        picture, file = upload(edge), upload(past)
    assert (max(picture["width"], picture["height"]), file["image"]) == (1568, False)


def test_a_reply_and_an_output_are_whole_at_the_edge_and_say_when_they_are_cut(chat, capped):
    assert stated("parameters", "A reply; a step's output | 100,000 characters; 50,000")
    for more in (0, 1):
        with capped():
            run = chat.run(f"[[huge {50_000 + more}]] [[big {100_000 + more}]]")
        (step,) = chat.owner.all(f"/runs/{run['id']}/steps")
        for text, limit in ((run["reply"], 100_000), (step["output"], 50_000)):
            assert limit - 100 < len(text) <= limit
            assert ("omitted" in text) == bool(more)


def test_a_message_of_the_agents_that_is_too_long_to_read_leaves_a_notice(chat, capped):
    assert stated("parameters", "One ACP message from an agent | 64 MiB")
    with capped(250):
        run = chat.run(f"[[big {64 * MIB}]] [[say still here]]")
    assert (run["reply"], [notice["code"] for notice in run["notices"]]) == ("still here", ["report_dropped"])


def test_a_quote_and_the_background_are_cut_for_the_bot(chat):
    assert stated("directing-bots", "Its first 2,000 characters")
    assert stated("directing-bots", "each cut at 4,000 characters")
    chat.owner.send(chat.group, "甲" * 4001)
    assert chat.run("[[prompt]]")["reply"].count("甲") == 4000
    quote = chat.owner.send(chat.group, "乙" * 2001)["id"]
    chat.run("hello")  # so that it is no longer background
    assert chat.run("[[prompt]]", quote=quote)["reply"].count("乙") == 2000


def test_a_socket_frame_past_the_edge_ends_that_connection_alone(chat, capped):
    assert stated("api", "a frame of more than 1 MiB")
    with capped(), chat.owner.socket() as socket, chat.owner.socket() as other:
        socket.connection.send("{}".ljust(MIB))
        socket.until("error")
        with pytest.raises(ConnectionClosed):  # noqa: PT012 - either call may be the one to notice
            socket.connection.send("{}".ljust(MIB + 1))
            socket.until("error")
        other.until("message.created", id=chat.owner.send(chat.group, "still here")["id"])


def test_a_request_head_past_the_edge_is_not_served(chat, capped):
    def served(size):
        start = "GET /healthz HTTP/1.1\r\nHost: localhost\r\nX-Padding: "
        with sockets.create_connection(("127.0.0.1", chat.server.port), 60) as connection, suppress(ConnectionError):
            connection.sendall(f"{start.ljust(size - 4, 'x')}\r\n\r\n".encode())
            return connection.recv(12) == b"HTTP/1.1 200"
        return False

    assert stated("api", "come to more than 16 KiB")
    with capped():
        assert (served(16 * KIB), served(16 * KIB + 16)) == (True, False)  # line ends are not counted


def test_past_the_edge_of_new_files_a_run_goes_on_without_a_diff(chat, capped):
    def create(count):
        chat.owner.seat_bot(group := chat.owner.create_group(), chat.bot)
        return chat.owner.finish(chat.owner.ask(group, f"@dev [[run seq {count} | xargs touch]]"), "once")

    assert stated("changes", "not ignored | 20,000")
    with capped():
        edge, past = create(20_000), create(20_001)
    assert (edge["diff"]["files"], past["state"], past["diff"]["state"]) == (20_000, "completed", "failed")


def test_a_file_past_the_edge_is_listed_without_a_patch_and_can_be_undone(chat, capped):
    assert stated("changes", "32 MiB")
    folder = Path(chat.owner.seat(chat.group, chat.bot)["workspace"]["path"])
    with capped():
        run = chat.run(f"[[run yes {'a' * 999} | head -c {32 * MIB} | tee edge > past; echo >> past]]")["id"]
        patched = {file["path"]: bool(file["patch"]) for file in chat.owner.all(f"/runs/{run}/diff")}
        chat.owner.post(f"/runs/{run}/undo")
    assert patched == {"edge": True, "past": False}
    assert [(folder / name).exists() for name in patched] == [False, False]


def test_a_file_past_the_edge_of_an_im_message_is_named_in_the_group(server, platforms, owner, group, capped):
    assert stated("im", "up to 8 and 32 MiB a message")
    bridge = FeishuBridge(server, platforms["feishu"])
    team = bridge.linked_chat(owner, group)

    def share(*sizes):
        with owner.socket() as socket, capped():
            files = [File(f"{number}.bin", bytes(size)) for number, size in enumerate(sizes)]
            bridge.person(owner, team).post(team, "The logs", files=files)
            message = socket.until("message.created", kind="text")["data"]
        return len(message["files"]), message["text"]

    assert share(*[4 * MIB] * 8) == (8, "The logs")
    assert share(*[1] * 9) == (8, "The logs\n\nOnly the first 8 files of a message are taken.")
    left_out = "1.bin was left out: a file may have 20 MiB, and a message 32 MiB."
    assert share(20 * MIB, 12 * MIB + 1) == (1, f"The logs\n\n{left_out}")
    bridge.unbind()


def test_each_parameter_has_the_default_and_the_range_that_the_manual_gives(server, set_parameters):
    definitions = server.admin.get("/parameters/definitions")["results"]
    assert definitions
    for each in definitions:
        name, least, most = each["name"], each["minimum"], each["maximum"]
        assert stated("parameters", f"| `{name}` | {each['default']:,} | {least:,} to {most:,} |")
        assert set_parameters(**{name: most})[name] == most
        for past in (least - 1, most + 1):
            assert server.admin.refusal("PATCH", "/parameters", **{name: past})[0] == 400
