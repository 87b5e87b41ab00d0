"""The hot paths make a fixed number of queries, however much they return."""

import json
import subprocess
import sys
from pathlib import Path

PINNED = {"send": 17, "request a run": 34, "open a group": 8, "list its runs": 4, "list groups": 8, "replay events": 12}


def counted(server, group):
    server.stop()
    command = [sys.executable, Path(__file__).with_name("count.py"), server.admin.token, group]
    return json.loads(subprocess.check_output(command, env=server.django_env))


def live_a_little(admin, group):
    file = admin.upload(group, "notes.txt", b"sample")["id"]
    quoted = admin.send(group, "sample", attachments=[file])["id"]
    admin.send(group, "a reply", quote=admin.send(group, "a text")["id"])
    admin.send(group, "a reply to a file", quote=quoted)
    admin.finish(admin.ask(group, "@dev [[write a.txt a]]"), decision="once")
    admin.send(admin.create_group(), "elsewhere")


def test_query_counts(own_server):
    admin = own_server.admin
    admin.add_bot(group := admin.create_group(), "dev")
    live_a_little(admin, group)
    assert counted(own_server, group) == PINNED

    own_server.start()
    for _ in range(3):
        live_a_little(admin, group)
    assert counted(own_server, group) == PINNED
