"""`gonggong mcp`, as the official client meets it."""

import json
import subprocess
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters

from tests.harness.feishu_bridge import FeishuBridge
from tests.harness.manual import examples
from tests.harness.wechat_bridge import WeChatBinding


@asynccontextmanager
async def tools(server, token, folder):
    """Set up as the manual says. A call gives its JSON, or the words of its refusal."""
    (example,) = examples("mcp-and-a2a.md", "json")
    for sample, own in {"/home/ann/reports": folder, "https://chat.example.com": server.url, "gg_...": token}.items():
        example = example.replace(sample, str(own))
    entry = json.loads(example)["mcpServers"]["gonggong"]
    program, *arguments = map(str, [*server.program, *entry["args"]])
    async with Client(StdioServerParameters(command=program, args=arguments, env=entry["env"])) as client:
        listed = {tool.name for tool in (await client.list_tools()).tools}

        async def call(tool, **given):
            assert tool in listed
            result = await client.call_tool(tool, given)
            text = result.content[0].text
            answer = json.loads(text) if text.startswith("{") else text
            assert result.is_error == (isinstance(answer, str) or answer.get("result") == "failed")
            return answer

        yield call


async def test_it_sends_to_the_chats_that_its_token_reaches(server, platforms, owner, group, tmp_path):
    bridge, wechat = FeishuBridge(server, platforms["feishu"]), WeChatBinding(owner, platforms["wechat"], group)
    team, hidden = bridge.linked_chat(owner, group), owner.create_group()
    bridge.linked_chat(owner, hidden, "Hidden chat")
    (beyond,) = (each["id"] for each in owner.all("/control/targets") if each["group"] == hidden)
    (folder := tmp_path / "reports").mkdir()
    (folder / "报告.txt").write_text("all green")
    (tmp_path / "private.txt").write_text("not for the chat")
    (folder / "link.txt").symlink_to(tmp_path / "private.txt")

    async with tools(server, owner.post("/tokens", groups=[group])["token"], folder) as call:
        listed = (await call("list_channel_targets"))["targets"]
        targets = {each["platform"]: each["id"] for each in listed}
        assert (len(listed), set(targets)) == (2, {"feishu", "wechat"})

        async def result(tool, platform, **given):
            return (await call(f"send_channel_{tool}", target=targets[platform], **given))["result"]

        assert await result("message", "feishu", kind="markdown", text="Checks complete") == "accepted"
        assert "Checks complete" in team.messages[-1].text
        assert await result("file", "wechat", path=str(folder / "报告.txt")) == "accepted"
        assert [(file.name, file.data) for file in wechat.phone.received[-1].files] == [("报告.txt", b"all green")]
        assert not [message for message in wechat.phone.received if "Checks complete" in message.text]
        wechat.phone.age(86400)
        team.muted = True
        assert [await result("message", platform, text="later") for platform in ("wechat", "feishu")] == [
            "held",
            "failed",
        ]

        assert "target_unknown" in await call("send_channel_message", target=beyond, text="hi")
        assert "not_found" in await call("read_group", group=hidden)
        assert "--files" in await call("send_channel_file", target=targets["feishu"], path=str(folder / "link.txt"))
        assert "is not a file" in await call("send_channel_file", target=targets["feishu"], path=str(folder))
        assert "txet" in await call("send_channel_message", target=targets["feishu"], txet="hi")
    wechat.unbind()
    bridge.unbind()


async def test_it_asks_a_bot_and_waits_but_cannot_approve(server, owner, group, tmp_path):
    bot = owner.add_bot(group, "dev", approval_mode="yolo")
    async with tools(server, owner.token, tmp_path) as call:
        (listed,) = (await call("list_groups"))["groups"]
        assert (listed["id"], listed["bots"]) == (group, [{"id": bot, "name": "dev"}])
        assert "dev" in await call("ask_bot", group=group, bot="nobody", text="hi")

        asked = {"group": group, "bot": "@Dev", "text": "[[run touch made]] [[say done]]", "client_id": "once"}
        run = (await call("ask_bot", **asked))["run"]
        assert (await call("ask_bot", **asked))["run"] == run
        approval = owner.approval(run)
        approving = await call("ask_bot", group=group, bot=bot, text=f"/approve {approval['number']}")
        assert await call("wait_for_run", run=run, seconds=0) == {
            "run": run,
            "ended": False,
            "state": "waiting_approval",
        }
        assert [each["id"] for each in owner.get("/control/status")["runs"]] == [run, approving["run"]]

        owner.post(f"/approvals/{approval['id']}/decision", decision="once")
        ended = await call("wait_for_run", run=run)
        assert (ended["ended"], ended["reply"], owner.run(run)["door"]) == (True, "done", "mcp")
        latest = await call("read_group", group=group, limit=2)
        request, answer = (await call("read_group", group=group, limit=2, before=latest["earlier"]))["messages"]
        assert (request["text"], answer["author"], answer["text"]) == (asked["text"], "dev", "done")
        assert (request["via"], "via" in answer) == ("mcp", False)


async def test_waiting_follows_a_stand_in_through_its_pause(server, owner, group, gate, tmp_path):
    owner.add_bot(group, "dev", stand_in=owner.add_bot(group, "spare"))
    async with tools(server, owner.token, tmp_path) as call:
        text = f"[[limit {gate} Usage limit. Try again in 1 hour.]] [[say end]]"
        asked = {"group": group, "bot": "dev", "text": text, "client_id": "once"}
        run = (await call("ask_bot", **asked))["run"]
        heir = owner.reach(owner.finish(run)["handoffs"][0]["run"], "paused")
        paused = await call("wait_for_run", run=run, seconds=0)
        assert (paused["ended"], paused["stand_in"], paused["resumes_at"]) == (False, "spare", heir["resumes_at"])
        assert await call("ask_bot", **asked) == paused

        gate.touch()
        server.end_pause(heir["id"])
        ended = await call("wait_for_run", run=run)
        assert (ended["run"], ended["state"], ended["reply"]) == (heir["id"], "completed", "end")


@pytest.mark.parametrize(
    ("env", "said"), [({}, "GONGGONG_TOKEN"), ({"GONGGONG_TOKEN": "gg_sample", "GONGGONG_URL": "chat"}, "address")]
)
def test_it_says_what_it_lacks(server, env, said):
    ended = subprocess.run([*server.program, "mcp"], env=env, input="", capture_output=True, text=True)
    assert (ended.returncode != 0, ended.stdout, said in ended.stderr) == (True, "", True)
