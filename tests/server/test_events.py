import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus


def head(client, group):
    return client.get(f"/groups/{group}")["seq"]


def test_the_socket_needs_credentials(server):
    with pytest.raises(InvalidStatus):
        server.client("wrong").socket()


def test_concurrent_senders_make_one_gapless_order_for_everyone(owner, member, group):
    with owner.socket() as one, member.socket() as other, ThreadPoolExecutor(6) as threads:
        start = head(owner, group)
        assert (one.ready["type"], one.ready["data"]["heads"][group]) == ("ready", start)

        sent = list(threads.map(lambda number: (owner, member)[number % 2].send(group, f"n{number}"), range(60)))

        sent.sort(key=lambda message: message["seq"])
        for socket in (one, other):
            assert [socket.until("message.created")["data"] for _ in sent] == sent
            assert socket.seqs(group) == list(range(start + 1, start + 61))


def test_replaying_the_log_gives_the_state_that_http_gives(owner, member, group, bot):
    owner.finish(member.ask(group, "@dev [[plan +a | b]] [[usage 10]] [[write a.txt x]] [[say done]]"), "once")
    owner.patch(f"/bots/{bot}", name="renamed")
    owner.patch(f"/groups/{group}/members/{member.id}", is_admin=True)
    failed = member.finish(member.ask(group, "@renamed [[error sample]]"))
    member.finish(member.post(f"/runs/{failed['id']}/retry")["id"])
    last = member.send(group, "the end")

    with member.socket() as socket:
        socket.send(type="resume", after={group: 0, "somebodyelses": 0})
        socket.until("message.created", id=last["id"])

    assert socket.seqs(group) == list(range(1, last["seq"] + 1))
    for subject, route, key in [
        ("message", "messages", "id"),
        ("run", "runs", "id"),
        ("seat", "bots", "bot"),
        ("member", "members", "id"),
    ]:
        replayed = {event["data"][key]: event["data"] for event in socket.seen if event["type"].startswith(subject)}
        assert replayed == {entry[key]: entry for entry in member.all(f"/groups/{group}/{route}")}


def test_live_events_alone_keep_a_client_current(owner, member, group, bot, gate):
    with member.socket() as socket:
        first = member.ask(group, f"@dev [[wait {gate}]] [[run touch asked]] [[say done]]")
        second, third = (member.ask(group, "@dev [[error sample]]") for _ in range(2))
        member.post(f"/runs/{second}/stop")
        socket.until("run.updated", id=third, position=1, waiting_for="seat")
        gate.touch()
        owner.finish(first, "once")
        member.finish(third)
        socket.until("message.created", id=member.send(group, "the end")["id"])

    latest = {event["data"]["id"]: event["data"] for event in socket.seen if "seq" in event and "id" in event["data"]}
    for route in (f"/groups/{group}/messages", f"/groups/{group}/runs", f"/runs/{first}/approvals"):
        assert [latest[entry["id"]] for entry in member.all(route)] == member.all(route)


def test_streamed_text_adds_up_to_the_reply(owner, group, bot):
    with owner.socket() as socket:
        run = owner.ask(group, "@dev [[say first]] [[read absent.txt]] [[say 😀你好 ]] [[slow 5 0.06]]")
        reply = socket.until("run.updated", id=run, state="completed")["data"]["reply"]
        socket.until("message.created", id=owner.send(group, "the end")["id"])

    text, versions = "", []
    for piece in (event["data"] for event in socket.seen if event["type"] == "run.text"):
        assert piece["offset"] in (0, len(text))
        versions.append(text := text[: piece["offset"]] + piece["text"])
    assert (versions[0], versions[-1]) == ("first", reply)
    assert reply == "😀你好 word0 word1 word2 word3 word4 "


def test_each_reader_gets_reasons_in_their_own_language(owner, member, group):
    owner.post(f"/groups/{group}/members", bot=owner.create_bot())
    with owner.socket() as english, member.socket() as chinese:
        member.patch("/me", language="zh")
        owner.send(group, "@dev hello")
        assert "has no workspace" in english.until("run.updated")["data"]["reason_text"]
        assert "还没有工作区" in chinese.until("run.updated")["data"]["reason_text"]


def test_an_open_socket_follows_joining_and_removal(owner, member):
    group = owner.create_group()
    with member.socket() as socket:
        owner.post(f"/groups/{group}/members", user=member.id)
        owner.send(group, "welcome")
        after = socket.until("group.joined")["data"]["after"]
        socket.until("message.created", text="welcome")
        assert socket.seqs(group) == [after + 1, after + 2]

        owner.delete(f"/groups/{group}/members/{member.id}")
        owner.send(group, "private")
        socket.until("group.left")
        socket.send(type="resume", after={group: 0})
        socket.send(type="nonsense")
        socket.until("error")

    assert "private" not in json.dumps(socket.seen)
    assert member.refusal("GET", f"/groups/{group}/messages")[0] == 404


def test_bad_frames_are_answered_and_the_socket_lives_on(owner, group):
    with owner.socket() as socket:
        for frame in ["{", "[" * 100_000, b"\xff", "[]", '{"type": "resume", "after": {"a": "b"}}', '{"type": "pong"}']:
            socket.connection.send(frame)
            assert socket.next()["type"] in ("error", "ping")
        assert socket.until("message.created", id=owner.send(group, "still here")["id"])


def test_a_client_that_does_not_keep_up_is_dropped_and_then_reset(owner, member, group):
    start = head(owner, group)
    never_reading = member.socket(max_queue=1, close_timeout=0)
    with owner.socket() as attentive, member.socket(max_queue=None) as silent, never_reading:
        silent.send = lambda **pong: None
        for _ in range(75):  # 9.6 MB
            attentive.until("message.created", id=owner.send(group, "😀" * 32_000)["id"])
        with pytest.raises(ConnectionClosed) as closed:
            silent.until("never")
        assert closed.value.rcvd.code == 4408
        assert attentive.seqs(group) == list(range(start + 1, start + 76))

    with member.socket() as socket:
        socket.send(type="resume", after={group: silent.seqs(group)[-1]})
        socket.until("message.created", seq=start + 75)
        for impossible in (start, start + 1000):
            socket.send(type="resume", after={group: impossible})
            assert socket.until("reset")["data"] == {"head": start + 75}


def test_sockets_that_come_and_go_cost_the_others_nothing(owner, member, group):
    done = threading.Event()

    def come_and_go():
        while not done.is_set():
            with member.socket(max_queue=None):
                pass

    with ExitStack() as stack, ThreadPoolExecutor(3) as threads:
        steady = [stack.enter_context(owner.socket(max_queue=None)) for _ in range(4)]
        visitors = [threads.submit(come_and_go) for _ in range(3)]
        try:
            sent = [owner.send(group, f"n{number}") for number in range(110)]
        finally:
            done.set()
        for visitor in visitors:
            visitor.result()
        for socket in steady:
            socket.until("message.created", id=sent[-1]["id"])
            assert socket.seqs(group) == [message["seq"] for message in sent]
