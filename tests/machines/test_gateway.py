"""What crosses between a server and a bound machine, and what the server will not take from one."""

import json
from contextlib import contextmanager
from urllib.parse import quote

import pytest
from websockets.sync.client import connect

from gonggong.protocol import VERSION, link
from gonggong.protocol.base import MAX_REPLY
from tests.harness.waiting import eventually

SAME = "created_at, run_id, number, kind, status, title, command, paths, output, changes"
COPY_STEP = f"""WITH RECURSIVE copies (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < %s)
INSERT INTO runs_step (id, key, {SAME})
SELECT substr(id, 1, 18) || n, 'copy' || n, {SAME} FROM runs_step, copies WHERE run_id = %s"""


@contextmanager
def dialled(server, token, **hello):
    """A machine's side of the socket, played by the test."""
    url, headers = f"ws{server.url.removeprefix('http')}/api/v1/machine/socket", {"Authorization": f"Bearer {token}"}
    with connect(url, additional_headers=headers, proxy=None) as socket:
        said = link.Hello(protocol=VERSION, version="0", system="Sample", restarted=False, working=[], taken=[])
        socket.send(json.dumps(said.model_dump() | hello))
        yield socket


def heard(socket, kind):
    while (frame := json.loads(socket.recv(60)))["type"] != kind:
        assert frame["type"] != "refused", frame
    return frame


def report(socket, run, events):
    """Returns once the server says that they are stored."""
    reports = [json.dumps({"type": "run", "run": run, "number": n, "event": event}) for n, event in events.items()]
    socket.send(link.Reports(reports=reports, through=max(events)).model_dump_json())
    assert heard(socket, "stored")["through"] == max(events)


def text(words, offset=0):
    return {"type": "text", "part": 0, "offset": offset, "text": words}


@pytest.fixture
def strangers_token(server, member):
    server.sql("DELETE FROM bots_wrongcode")
    return server.client(member.post("/machine-codes")["code"]).post("/machine/binding", name="other")["token"]


def test_files_tools_and_what_is_too_long_for_the_socket(owner, group, bot, laptop, set_parameters):
    attached = owner.upload(group, "说明 1.bin", content := bytes(range(256)) * 8192)
    send = "gonggong bot send back --no-mention --file .gonggong/attachments/*/*"
    owner.finish(owner.ask(group, f"@dev [[run {send}]]", attachments=[attached["id"]]), "once")
    (back,) = next(said for said in owner.all(f"/groups/{group}/messages") if said["text"] == "back")["attachments"]
    download = owner.http.get(f"/attachments/{back}")
    assert download.content == content
    assert download.headers["Content-Disposition"].endswith(quote("说明 1.bin"))
    set_parameters(max_attachment_mb=1)
    assert "1 MB" in owner.finish(owner.ask(group, f"@dev [[run {send}]]"), "once")["reply"]

    write = "for n in 1 2 3 4 5 6 7 8; do yes 很长很长很长很长很长 | head -7000 > $n.txt; done"
    owner.finish(owner.ask(group, f"@dev [[run {write}]]"), "once")
    answer = owner.http.get(f"/groups/{group}/bots/{bot}/changes")
    assert (answer.status_code, len(answer.content) > 2**20) == (200, True)

    set_parameters(background_messages=200)
    for number in range(50):
        owner.send(group, f"第{number}条" + "长" * 3900)
    assert owner.finish(owner.ask(group, "@dev a long order"))["state"] == "completed"
    assert max(len("".join(blocks).encode()) for blocks in laptop.prompts()) > link.MAX_FRAME


def test_projects_and_conversations_are_found_on_the_machine(owner, group, bot, laptop):
    (folder := laptop.home / "shop").mkdir()
    (folder / "notes.txt").write_text("the launch is in May")
    seat, session = f"/groups/{group}/bots/{bot}", laptop.begin_in_terminal(folder, "an idea at home")
    assert owner.refusal("POST", f"{seat}/projects", path=str(laptop.home)) == (400, "directory_too_wide")
    owner.post(f"{seat}/projects", path=str(folder))
    assert [hit["text"] for hit in owner.all(f"{seat}/search", q="launch")] == ["the launch is in May"]

    owner.send(group, "/attach session idea")
    eventually(lambda: owner.seat(group, bot)["workspace"]["path"] == str(folder))
    run = owner.finish(owner.ask(group, "@dev [[recall idea]]"))
    assert run["reply"] == "recall=yes"
    assert owner.get(f"/runs/{run['id']}/terminal")["command"] == f"cd {folder} && mock --resume {session}"


def test_a_token_reaches_only_its_own_runs_and_its_reports_have_limits(
    server, owner, member, group, bot, laptop, gate, strangers_token
):
    token = json.loads((laptop.data / "machine/binding.json").read_text())["token"]
    file, elsewhere = owner.upload(group, "a.txt", b"sample")["id"], owner.create_group()
    foreign = owner.upload(elsewhere, "b.txt", b"another group's")["id"]
    owner.send(elsewhere, "see this", attachments=[foreign])
    laptop.stop()
    run = owner.ask(group, "@dev hello", attachments=[file])

    with dialled(server, token) as own, dialled(server, strangers_token) as other:
        ((_, order),) = heard(own, "orders")["orders"]
        assert order["run"] == run
        machine, stranger, files = server.client(token), server.client(strangers_token), f"/machine/runs/{run}/files"
        assert machine.http.get(f"{files}/{file}").content == b"sample"
        assert machine.http.get(f"{files}/{foreign}").is_client_error
        assert stranger.http.get(f"{files}/{file}").is_client_error
        assert stranger.post(f"/machine/runs/{run}/tools", type="history")["code"] == "tool_run_over"
        assert stranger.http.post(f"{files}?name=a", content=b"a").json()["code"] == "tool_run_over"
        assert owner.refusal("POST", f"/machine/runs/{run}/tools", type="history") == (401, "machine_unknown")
        parcel = machine.http.post("/machine/parcels", content=b"{}").json()["id"]
        assert stranger.refusal("GET", f"/machine/parcels/{parcel}") == (404, "not_found")
        assert machine.http.post("/machine/parcels", content=b"x" * (link.MAX_PARCEL + 1)).status_code == 413
        report(other, run, {1: text("forged"), 2: {"type": "ended", "state": "completed"}})

        report(own, run, {1: text("kept")})
        assert owner.run(run)["reply"] == "kept", "acknowledged only once it is committed"
        bad = [text("x" * MAX_REPLY, 4), text("\0"), text("x", -1), {"type": "session", "session": "s" * 5000}, {}]
        notices = [{"type": "notice", "notice": {"code": f"sample_{number}"}} for number in range(60)]
        report(own, run, {1: text("a repeat"), **dict(enumerate([*bad, *notices, text(" on", 4)], 2))})
        card = owner.run(run)
        assert (card["state"], card["reply"], len(card["notices"])) == ("running", "kept on", 50)
        assert card["notices"][0]["code"] == "report_dropped"
        other.send("no frame")
        assert heard(other, "refused")["code"] == "bad_request"

        with dialled(server, token, working=[run, "forgotten"]) as newer:
            assert heard(own, "refused")["code"] == "machine_replaced"
            assert [order["type"] for _, order in heard(newer, "orders")["orders"]] == ["start_run", "stop_run"]
            assert laptop.seen()["online"], "the older connection's end is not the newer one's"
    eventually(lambda: not laptop.seen()["online"])


def test_a_run_takes_no_more_steps_or_open_requests_than_its_limits(server, owner, group, bot, laptop):
    def step(key):
        return {"type": "step", "step": {"key": key, "kind": "read", "status": "completed"}}

    token = json.loads((laptop.data / "machine/binding.json").read_text())["token"]
    laptop.stop()
    run = owner.ask(group, "@dev hello")
    with dialled(server, token) as machine:
        heard(machine, "orders")
        report(machine, run, {9999: step("first")})
        server.sql(COPY_STEP, 9998, run)  # since reporting each would take a minute
        report(machine, run, {10_000: step("edge")})
        assert owner.run(run)["notices"] == []
        report(machine, run, {10_001: step("past")})
        assert server.sql("SELECT count(*) FROM runs_step WHERE run_id = %s", run) == [(10_000,)]
        assert [notice["code"] for notice in owner.run(run)["notices"]] == ["report_dropped"]

        asked = {"type": "permission_asked", "kind": "execute", "title": "ls", "preview": "ls"}
        report(machine, run, {10_002 + number: asked | {"key": str(number)} for number in range(101)})
        assert len(owner.all(f"/runs/{run}/approvals")) == 100
        report(machine, run, {11_000: {"type": "ended", "state": "completed"}})


def test_a_mismatch_says_which_side_to_upgrade(server, strangers_token):
    for protocol, advice in ((VERSION - 1, "Upgrade the machine"), (VERSION + 1, "upgrade the server")):
        with dialled(server, strangers_token, protocol=protocol, working="of another shape") as socket:
            assert advice in heard(socket, "refused")["message"]
