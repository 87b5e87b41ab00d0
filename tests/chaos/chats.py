"""A linked chat on each fake platform: what is said there, what the bot has shown there, and what can go wrong."""

from contextlib import contextmanager

from tests.harness.feishu_bridge import FeishuBridge
from tests.harness.qq_bridge import QQBridge
from tests.harness.wechat_bridge import WeChatBinding

OPENING_OF_A_FILE = "The whole text is in the file"


class Chat:
    """`account` is the fake's app, bot or phone, and `sends` names the calls by which it shows something."""

    direct = False

    def __init__(self, name, owner, group):
        self.name, self.group, self.spoken = name, group, []
        known = {link["chat"] for link in owner.all(f"/groups/{group}/links")}
        self.link(owner)
        (self.id,) = {link["chat"] for link in owner.all(f"/groups/{group}/links")} - known

    def send(self, said):
        self.spoken.append(self.say(f"/say {said.text}" if self.direct and not said.reply else said.text))

    def shown(self):
        """A long text goes as its opening and then whole, in a file. That counts as once."""
        texts = [each.text for each in self.received() if OPENING_OF_A_FILE not in each.text]
        return texts + [file.data.decode() for each in self.received() for file in each.files]

    def unfinished(self):
        return []

    def error(self, dice):
        kinds, how = dice.choice(self.errors)
        return self.account.fail(kinds, **how)

    def lost_answer(self):
        return self.account.lose_answer(self.sends)

    def stall(self):
        return self.account.hang(self.sends, times=1)


class FeishuChat(Chat):
    sends = "send card.create card.stream card.settings card.replace patch"
    errors = (
        (sends, {"times": 2}),  # 502
        (sends, {"code": 99991400}),  # too fast
        (sends, {"code": 99991663}),  # a bad token
        ("send", {"code": 230035}),  # muted
    )

    def __init__(self, name, server, fake, owner, group):
        self.bridge = FeishuBridge(server, fake, name)
        self.account = self.bridge.app
        super().__init__(name, owner, group)

    def link(self, owner):
        self.chat, self.person = self.bridge.linked_chat(owner, self.group), self.bridge.twin(owner)

    def say(self, text):
        return self.person.say(self.chat, text)

    def received(self):
        return self.chat.sent_by(self.account)

    def unfinished(self):
        return [each.text for each in self.received() if each.streaming or "Stop" in each.buttons]

    def connected(self):
        return self.account.reachable

    def outage(self):
        return self.account.gap()

    def repeat(self, message, dice):
        message.event.redeliver(new_event_id=dice.random() < 0.5)


class WeChatChat(Chat):
    direct, sends = True, "send"
    errors = (("send", {}), ("send", {"status": 503}), ("send", {"code": -2}), ("send", {"code": -1}), ("poll", {}))

    def __init__(self, name, fake, owner, group):
        self.fake = fake
        super().__init__(name, owner, group)

    def link(self, owner):
        self.account = WeChatBinding(owner, self.fake, self.group).phone

    def say(self, text):
        return self.account.say(text)

    def received(self):
        return self.account.received

    def connected(self):
        return any(call.is_open for call in self.account.calls_of("poll"))

    def outage(self):
        return self.account.lose_answer("poll")

    def repeat(self, message, dice):
        self.account.redeliver(message)


class QQChat(Chat):
    sends = "send stream"
    errors = (
        (sends, {}),  # 502
        (sends, {"code": 40034100}),  # too fast
        (sends, {"code": 11244, "status": 401}),  # a bad token
        ("send", {"code": 40054002}),  # muted
    )

    def __init__(self, name, server, fake, owner, group, *, direct):
        self.bridge, self.direct = QQBridge(server, fake), direct
        self.account = self.bridge.bot
        super().__init__(name, owner, group)

    def link(self, owner):
        how = {"kind": "direct"} if self.direct else {"receive_all": True}
        self.chat = self.bridge.linked_chat(owner, self.group, **how)
        self.person = self.bridge.person(owner, self.chat)

    def say(self, text):
        return self.person.say(text)

    def received(self):
        return self.chat.received

    def connected(self):
        return bool(self.account.gateway.socket)

    @contextmanager
    def outage(self):
        with self.account.qq.changing():
            if self.connected():
                self.account.gateway.drop()
        yield

    def repeat(self, message, dice):
        self.account.redeliver(message.frame)
