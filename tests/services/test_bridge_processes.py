"""IM connections in processes of their own."""

import signal
from contextlib import ExitStack

from tests.harness.feishu_bridge import FeishuBridge
from tests.harness.server import Server


def test_one_process_holds_a_connection_and_another_takes_over_when_it_dies(platforms, platforms_env, tmp_path):
    server = Server(tmp_path, env=platforms_env)
    server.own_command = [*server.command, "--channels", "none"]
    with server, ExitStack() as running:

        def bridge_process(times_said):
            process = server.spawn([*server.program, "bridge", "start", "--data", str(server.data)])
            running.callback(process.wait)
            running.callback(process.kill)
            server.said(process, rf"(?s)(is bridging.*){{{times_said}}}")
            return process

        admin = server.set_up()
        group = admin.create_group()
        admin.add_bot(group, "dev")
        first = bridge_process(1)
        bridge = FeishuBridge(server, platforms["feishu"])
        second = bridge_process(2)
        team, ann = bridge.linked_chat(admin, group), bridge.twin(admin)
        team.wait_for("xxx", after=ann.say(team, "@dev [[big 3]] before"))
        assert bridge.app.connections_made == 1

        first.kill()
        team.wait_for("xxxx", after=ann.say(team, "@dev [[big 4]] meanwhile"))

        assert [server.times_prompted(words) for words in ("before", "meanwhile")] == [1, 1]
        assert sum("xxx" in message.text for message in team.sent_by(bridge.app)) == 2
        second.send_signal(signal.SIGTERM)
        assert second.wait(60) == 0
