"""Or a chat's backlog would take time by the square of its length."""

import subprocess
import sys
from pathlib import Path

from tests.harness.qq_bridge import QQBridge


def counted_after(answers, server, group):
    for _ in range(answers):
        server.admin.finish(server.admin.ask(group, "@dev [[say sample]]"))
    server.stop()
    return int(
        subprocess.check_output([sys.executable, Path(__file__).with_name("count_next_send.py")], env=server.django_env)
    )


def test_choosing_a_send_costs_the_same_behind_a_longer_backlog(own_server, platforms):
    admin, bridge = own_server.admin, QQBridge(own_server, platforms["qq"])
    admin.add_bot(group := admin.create_group(), "dev")
    bridge.linked_chat(admin, group)
    admin.post(f"{bridge.route}/stop")
    bridge.reach("stopped")

    assert counted_after(3, own_server, group) == counted_after(6, own_server.start(), group)
