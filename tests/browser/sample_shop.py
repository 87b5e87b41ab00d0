"""A team in the middle of its work, so that every screen has something to show. What its people wrote is Chinese."""

import io

from PIL import Image

from tests.harness.feishu_bridge import FeishuBridge

CODE = "def total(items):\n    return sum(item.price * item.quantity for item in items)\n"
ANSWER = f"""`total()` **没有乘以数量**，已经修好：

```python
{CODE}```

| 用例 | 之前 | 现在 |
|---|---|---|
| 三件，每件 5 元 | 5 | 15 |

- [x] 修复
- [ ] 补充[文档](https://example.com)"""


def picture():
    Image.linear_gradient("L").resize((480, 240)).save(content := io.BytesIO(), "PNG")
    return content.getvalue()


class SampleShop:
    """The server must allow webhooks to the `receiver`. The newcomer is in no chat, and may not host."""

    def __init__(self, server, feishu, receiver):
        self.server, self.admin = server, server.set_up("sample-admin")
        self.owner, self.member = server.person("sample-owner"), server.person("sample-member")
        self.newcomer = server.person("sample-newcomer", can_host=False)
        self.group = self.owner.create_group(self.admin, self.member, name="示例商店")
        self.bot = self.owner.add_bot(self.group, "后端", avatar="🦊", role="你负责后端。", publishes_card=True)
        self.owner.add_bot(self.group, "评审", avatar="🦉", approval_mode="auto")
        self.talk()
        self.wait_for_people()
        self.connect(feishu, receiver)

    def talk(self):
        owner, member, group = self.owner, self.member, self.group
        files = [
            member.upload(group, "截图.png", picture()),
            member.upload(group, "日志", "示例".encode()),
        ]
        report = member.send(group, "@sample-owner 购物车的总价不对", attachments=[file["id"] for file in files])
        self.report = report["id"]
        owner.put(f"/messages/{report['id']}/reactions/👀")
        work = f"[[think 先复现。]][[run echo 通过]][[write cart.py {CODE}]][[say {ANSWER}]]"
        run = owner.ask(group, f"@后端 {work}[[usage 92000]][[tokens 8200 640]][[cost 0.07]]", quote=report["id"])
        owner.finish(run, "always")
        owner.finish(owner.ask(group, "@评审 [[error 示例错误]]"))
        owner.send(group, "/status")

    def wait_for_people(self):
        owner, admin = self.owner, self.admin
        self.busy = busy = owner.create_group(admin, name="示例官网改版")
        owner.add_bot(busy, "前端", avatar="🎨")
        owner.add_bot(busy, "测试", avatar="🔍")
        owner.post(f"/groups/{busy}/members", bot=owner.create_bot("新来的"))
        owner.question(owner.ask(busy, "@测试 [[question 先测哪个浏览器？ | 桌面 | 手机]]"))
        owner.approval(owner.ask(busy, "@前端 [[plan +复现 | >修改 | 测试]][[usage 190000]][[write index.html 示例]]"))
        admin.ask(busy, "@前端 然后更新文档")
        admin.create_bot("文档", owner=self.member.id)

    def connect(self, feishu, receiver):
        owner, admin, inside = self.owner, self.admin, f"/groups/{self.group}"
        owner.post(f"{inside}/schedules", bot=self.bot, task="总结昨天的提交", cron="0 9 1 7 *")
        owner.post(f"{inside}/incoming-webhooks", name="每夜构建")
        owner.post(f"{inside}/outgoing-webhooks", name="看板", url=f"{receiver.url}/sample/200")
        owner.post("/tokens", name="看板", groups=[self.group], read_only=True)
        self.invitation = admin.post("/invitations")["code"]
        bridge = FeishuBridge(self.server, feishu, name="示例应用")
        bridge.linked_chat(owner, self.group, name="示例飞书群")
        bridge.pairing_code(feishu.person("示例访客"))
        admin.post("/routes", connection=bridge.id, chat_kind="direct", bot=self.bot)
