"""`gonggong bridge start`, and what the doctor says of connections."""

import httpx
import pytest

from tests.harness.commands import operate
from tests.harness.feishu_bridge import FeishuBridge
from tests.harness.server import Server


@pytest.mark.one_process
def test_it_runs_the_chosen_platforms_without_the_page(platforms, platforms_env, tmp_path):
    server = Server(tmp_path, env=platforms_env)
    server.own_command = [
        *server.program,
        "bridge",
        "start",
        "--channels",
        "Lark",
        "--port",
        "0",
        "--data",
        server.data,
    ]
    with server:
        admin, left_out = server.set_up(), platforms["feishu"].app()
        credentials = {"app_id": left_out.id, "app_secret": left_out.secret}
        idle = admin.post("/connections", platform="feishu", name="Left out", **credentials)["id"]
        bridge, group = FeishuBridge(server, platforms["lark"], "lark", name="Chosen"), admin.create_group()
        admin.add_bot(group, "dev")
        team = bridge.linked_chat(admin, group)

        team.wait_for("xxx", after=bridge.twin(admin).say(team, "@dev [[big 3]]"))

        assert admin.get(f"/connections/{idle}")["state"] == "connecting"
        assert httpx.get(server.url, trust_env=False).status_code == 404
        bridge.app.scopes.remove("im:resource")
        report = operate(server, "doctor", "--deep", status=1)
        assert all(words in report for words in ("Chosen: online", "Left out: connecting", "im:resource")), report
        assert bridge.app.secret not in report + server.log.read_text()
