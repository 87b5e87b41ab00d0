"""A group with one of everything. What only its members may read holds the word PRIVATE."""

from tests.harness.feishu.samples import png
from tests.harness.feishu_bridge import FeishuBridge
from tests.harness.waiting import eventually

PRIVATE = "sample-private"


class SampleTeam:
    """`ids` has each thing's id, by its name in routes. The server must allow webhooks to the `receiver`."""

    def __init__(self, server, owner, feishu, receiver, *members):
        admin, self.owner = server.admin, owner
        group = owner.create_group(*members, name=f"{PRIVATE} group")
        bot = owner.add_bot(group, "dev", role=PRIVATE, publishes_card=True)
        self.ids = ids = {"group": group, "bot": bot, "user": owner.id, "member": owner.id}
        self.bridge = bridge = FeishuBridge(server, feishu)
        self.chat = bridge.linked_chat(owner, group, name=f"{PRIVATE} chat")

        ids["attachment"] = ids["file"] = owner.upload(group, f"{PRIVATE}.png", png(), "image/png")["id"]
        script = f"[[write {PRIVATE}.txt a]] [[question {PRIVATE}? | A | B]] [[say {PRIVATE} answer]]"
        message = owner.send(group, f"@dev {script}", attachments=[ids["file"]])
        ids["message"], (ids["run"],) = message["id"], message["runs"]
        ids["approval"] = owner.approval(ids["run"])["id"]
        owner.post(f"/approvals/{ids['approval']}/decision", decision="always")
        ids["question"] = owner.question(ids["run"])["id"]
        owner.post(f"/questions/{ids['question']}/answer", answers=[["A"]])
        owner.reach(ids["run"], "completed")
        ids["grant"] = owner.all(f"/bots/{bot}/grants")[0]["id"]

        inside = f"/groups/{group}"
        ids["schedule"] = owner.post(f"{inside}/schedules", bot=bot, task=PRIVATE, cron="0 9 1 7 *")["id"]
        owner.patch(f"/schedules/{ids['schedule']}", paused=True)
        self.incoming = owner.post(f"{inside}/incoming-webhooks", name=PRIVATE)
        self.outgoing = owner.post(f"{inside}/outgoing-webhooks", name=PRIVATE, url=f"{receiver.url}/sample/200")
        ids["project"] = owner.all(f"{inside}/bots/{bot}/projects")[0]["id"]
        ids["token"] = owner.post("/tokens", name=PRIVATE, groups=[group])["id"]
        ids["invitation"] = admin.post("/invitations")["id"]

        ids["connection"] = bridge.id
        ids["link"] = owner.all(f"{inside}/links")[0]["id"]
        ids["identity"] = owner.all("/me/identities")[0]["id"]
        ids["delivery"] = eventually(lambda: owner.all(f"{inside}/deliveries"))[0]["id"]
        ids["route"] = admin.post("/routes", connection=bridge.id, chat="sample-chat", bot=bot)["id"]
        ids["target"] = owner.all("/control/targets")[0]["id"]
        ids["send"] = owner.post("/control/send", target=ids["target"], text=PRIVATE, wait=60)["id"]
