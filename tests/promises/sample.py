"""A server's whole life in small: it leaves a row of every model, and sends every event."""

from contextlib import ExitStack, contextmanager

from tests.harness.client import PASSWORD
from tests.harness.feishu import Feishu
from tests.harness.receiver import Receiver
from tests.harness.sample_team import SampleTeam
from tests.harness.server import Server
from tests.harness.waiting import eventually
from tests.harness.wechat import WeChat
from tests.harness.wechat_bridge import QUICK, WeChatBinding


@contextmanager
def lived_in(folder, **options):
    """Gives the running server, its team, and the events that the team's owner has had."""
    with ExitStack() as running:
        feishu, wechat, receiver = map(running.enter_context, (Feishu(), WeChat(), Receiver()))
        env = feishu.env | wechat.env | QUICK | {"GONGGONG_WEBHOOK_TARGETS": receiver.url}
        server = running.enter_context(Server(folder, env=env, **options))
        server.set_up("sample-admin")
        owner, member = server.person("sample-owner"), server.person("sample-member")
        with owner.socket() as socket:
            team = SampleTeam(server, owner, feishu, receiver, member)
            work(team, member)
            administer(server, team, member)
            WeChatBinding(owner, wechat, team.ids["group"])

            left = member.create_group(owner)
            member.send(left, "@sample-owner a sample mention")
            mention = socket.until("message.created", text="@sample-owner a sample mention")
            owner.post(f"/groups/{left}/read", seq=mention["seq"])
            member.delete(f"/groups/{left}/members/{owner.id}")
            socket.until("group.left")
            socket.send(type="resume", after={team.ids["group"]: 10**6})
            socket.until("reset")
            socket.send(type="nonsense")
            socket.until("error")
            if not any(event["type"] == "ping" for event in socket.seen):
                socket.until("ping")
        yield server, team, socket.seen


def work(team, member):
    owner, group, bot = team.owner, team.ids["group"], team.ids["bot"]
    owner.add_bot(group, "helper")
    lists = dict.fromkeys(["trigger_list", "approvers", "project_users"], (member.id,))
    owner.patch(f"/bots/{bot}", **lists, trusted_bots=[member.add_bot(group, "neighbour")])
    owner.patch(f"/groups/{group}", name="Sample group 示例")

    run = owner.ask(group, "@dev [[sleep 60]]")
    owner.reach(run, "running")
    handoff = '[[mcp handoff {"bot": "helper", "task": "sample"}]]'
    owner.send(group, f"[[tokens 100 20]] [[cost 0.01]] {handoff}", append_to=run)
    owner.finish(run, decision="once")
    team.bridge.twin(owner).say(team.chat, "@helper [[say from Feishu]]")
    eventually(lambda: [run["state"] for run in owner.all(f"/groups/{group}/runs")] == ["completed"] * 4)
    owner.put(f"/messages/{team.ids['message']}/reactions/👍")


def administer(server, team, member):
    admin, owner, anyone = server.admin, team.owner, server.client()
    admin.patch("/parameters", background_messages=21)
    owner.patch(f"/groups/{team.ids['group']}/parameters", background_messages=22)
    anyone.post("/session", username=member.username, password=PASSWORD)
    anyone.refusal("POST", "/tokens", username=member.username, password="wrong")
    server.client("wrong").refusal("POST", "/machine/binding", name="sample-laptop")
    owner.post("/link-codes")
    token = server.client(owner.post("/machine-codes")["code"]).post("/machine/binding", name="sample-laptop")["token"]
    server.client(token).post("/machine/parcels", text="sample")
