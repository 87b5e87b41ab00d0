"""A server on a small disk of its own: a tmpfs in a mount namespace, which takes Linux. The database is SQLite."""

import os
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.harness.commands import operate
from tests.harness.server import Server
from tests.harness.waiting import eventually, is_alive


@pytest.fixture
def cramped(tmp_path):
    """Its data and its temporary files share 8 MiB, which this process sees at `disk`."""
    (mount := tmp_path / "disk").mkdir()
    script = f"mount -t tmpfs -o size=8m small {shlex.quote(str(mount))} && echo mounted && exec cat"
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as keeper:
        assert keeper.stdout.readline() == b"mounted\n", "this test needs unshare and user namespaces"
        inside = ["nsenter", f"--target={keeper.pid}", "--user", "--mount", "--preserve-credentials"]
        server = Server(
            tmp_path, env={"TMPDIR": str(mount)}, program=(*inside, sys.executable, "-m", "gonggong"), head_start=False
        )
        for shared in ("GONGGONG_DATABASE_URL", "GONGGONG_REDIS_URL"):
            server.env.pop(shared, None)
        server.disk = Path(f"/proc/{keeper.pid}/root{mount}")
        (server.disk / "data").mkdir()
        (server.disk / "data/machine.toml").write_text((server.data / "machine.toml").read_text())
        server.data = mount / "data"
        with server:
            yield server


def fill(disk):
    with (disk / "filler").open("ab", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(4096))


def test_it_says_so_keeps_what_it_had_and_recovers(cramped, gate):
    server, admin = cramped, cramped.set_up()
    admin.patch("/parameters", messages_per_minute=100_000)
    group = admin.create_group()
    admin.add_bot(group, "dev")
    run = admin.ask(group, f"@dev [[say working]] [[wait {gate}]] [[say answered]]")
    eventually(lambda: admin.run(run)["reply"])
    fill(server.disk)

    saved = []
    for number in range(2000):
        body = {"text": f"{number} {os.urandom(4000).hex()}", "client_id": str(number)}
        if (answer := admin.http.post(f"/groups/{group}/messages", json=body)).is_error:
            break
        saved.append(body["text"])
    uploads = [admin.http.post(f"/groups/{group}/attachments", files={"file": bytes(size)}) for size in (9000, 900_000)]

    assert {(each.status_code, each.json()["code"]) for each in (answer, *uploads)} == {(507, "disk_full")}
    assert not list(server.disk.glob("data/server/attachments/*"))
    assert admin.all(f"/groups/{group}/messages")
    assert "FAIL  disk" in operate(server, "doctor", status=1)
    assert "The disk is full" in operate(server, "backup", server.data, status=1)
    gate.touch()

    (server.disk / "filler").unlink()

    assert admin.finish(run)["reply"].endswith("answered")
    assert admin.post(f"/groups/{group}/messages", **body)
    texts = [message["text"] for message in admin.all(f"/groups/{group}/messages") if message["text"][:1].isdigit()]
    assert texts[::-1] == [*saved, body["text"]]

    cut = admin.ask(group, "@dev [[pid]] [[deaf]] [[run touch asked]]")
    agent = int(eventually(lambda: admin.run(cut)["reply"]))
    fill(server.disk)
    eventually(lambda: admin.http.post("/groups", json={"name": "Sample"}).status_code == 507)
    server.stop()
    assert not is_alive(agent)
    fill(server.disk)
    assert "The disk is full" in operate(server, "serve", "--port", "0", status=1)
    (server.disk / "filler").unlink()
    assert "SQLite is intact" in operate(server, "doctor", "--deep", status=1)
