import socket
import threading
from contextlib import suppress

import httpx

from tests.harness.waiting import eventually, is_alive


def test_kill_9_loses_no_message_repeats_no_run_and_leaves_no_agent(own_server, tmp_path):
    server, admin = own_server, own_server.admin
    admin.patch("/parameters", messages_per_minute=100_000)
    group, chatter = admin.create_group(), admin.create_group()
    admin.add_bot(group, "dev")
    agent = int(admin.finish(admin.ask(group, "@dev remember pineapple [[pid]]"))["reply"])
    orphan = tmp_path / "orphan"
    cut = admin.ask(group, f"@dev cut short [[orphan {orphan}]] [[deaf]] [[run touch asked]]")
    approval = admin.approval(cut)
    queued = admin.ask(group, "@dev [[recall pineapple]]")
    acknowledged = []

    def keep_sending():
        with suppress(httpx.TransportError):
            for number in range(100_000):
                acknowledged.append(admin.send(chatter, f"message {number}"))

    with admin.socket() as tab:
        sender = threading.Thread(target=keep_sending)
        sender.start()
        tab.until("message.created", text="message 5")
        eventually(lambda: len(acknowledged) > 20)
        server.kill()
        sender.join()
    assert is_alive(agent)
    server.start()

    assert not is_alive(agent)
    assert not is_alive(int(orphan.read_text()))
    stored = admin.all(f"/groups/{chatter}/messages")[::-1]
    assert stored[: len(acknowledged)] == acknowledged
    assert (admin.run(cut)["state"], admin.run(cut)["reason"]) == ("failed", "interrupted")
    assert admin.refusal("POST", f"/approvals/{approval['id']}/decision", decision="once")[0] == 409
    assert admin.finish(queued)["reply"] == "recall=yes"
    assert server.times_prompted("cut short") == 1

    with admin.socket() as same_tab:
        same_tab.send(type="resume", after={chatter: tab.seqs(chatter)[-1]})
        same_tab.until("message.created", id=stored[-1]["id"])
    assert tab.seqs(chatter) + same_tab.seqs(chatter) == [message["seq"] for message in stored]
    assert admin.finish(admin.post(f"/runs/{cut}/retry")["id"], "once")["state"] == "completed"


def test_a_clean_stop_ends_agents_and_keeps_what_was_said(own_server, gate):
    server, admin = own_server, own_server.admin
    group = admin.create_group()
    admin.add_bot(group, "dev")
    live = admin.ask(group, f"@dev [[pid]] [[wait {gate}]]")
    queued = admin.ask(group, "@dev [[say next]]")
    agent = eventually(lambda: admin.run(live)["reply"])

    assert server.stop() == 0

    assert not is_alive(int(agent))
    assert "Traceback" not in server.log.read_text()
    server.start()
    assert [admin.run(live)[field] for field in ("state", "reason", "reply")] == ["failed", "machine_stopped", agent]
    assert admin.finish(queued)["reply"] == "next"


def test_a_clone_that_was_cut_starts_again(own_server):
    server, admin = own_server, own_server.admin
    group = admin.create_group()
    bot = admin.add_bot(group, "dev")
    with socket.create_server(("127.0.0.1", 0)) as mute:
        mute.settimeout(60)
        url = f"http://127.0.0.1:{mute.getsockname()[1]}/repository.git"
        admin.put(f"/groups/{group}/bots/{bot}/workspace", kind="clone", url=url)
        with mute.accept()[0]:
            server.kill()
            server.start()
        mute.accept()[0].close()
    eventually(lambda: admin.seat(group, bot)["workspace"]["state"] == "failed")
