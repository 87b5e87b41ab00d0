"""One person's phone on the fake WeChat, bound to a server.

binding = WeChatBinding(member, platforms["wechat"], group)     # the chat is linked to the group
binding.phone.say("@dev hello")
"""

from tests.harness.waiting import eventually

QUICK = {"GONGGONG_WECHAT_PAUSE_SECONDS": "0"}


class WeChatBinding:
    def __init__(self, user, fake, group=None, *, paced=False):
        self.user, self.group, self.phone = user, group, fake.phone(user.username)
        if not paced:
            self.phone.limits.lift_rates()
        self.id = user.post("/connections", platform="wechat", **self.phone.bind())["id"]
        self.route = f"/connections/{self.id}"
        if group:
            self.told(f"/link {user.post('/link-codes', group=group)['code']}", "Linked")

    def connection(self):
        return self.user.get(self.route)

    def reach(self, state):
        return eventually(lambda: (found := self.connection())["state"] == state and found)

    def unbind(self):
        self.user.delete(self.route)

    def told(self, text, expected="", **how):
        """The first message after `text` that has the expected words."""
        return self.phone.wait_for(expected, after=self.phone.say(text, **how))

    def spend_down_to(self, left):
        """With test sends, one by one, so that none are merged."""
        (chat,) = self.user.all(f"{self.route}/chats")
        while (before := self.phone.sends_left) > left:
            self.user.post(f"{self.route}/test", chat=chat["id"])
            self.phone.wechat.wait(lambda before=before: self.phone.sends_left < before)

    def deliveries(self, **query):
        """To this chat, oldest first."""
        (chat,) = self.user.all(f"{self.route}/chats")
        found = self.user.all(f"/groups/{self.group}/deliveries", **query)
        return [delivery for delivery in reversed(found) if delivery["chat"] == chat["id"]]

    def wait_held(self, count):
        eventually(lambda: len(self.deliveries(state="held")) == count)
        return self.deliveries(state="held")
