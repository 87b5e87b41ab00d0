"""A bot on the fake QQ, connected to a server.

bridge = QQBridge(server, platforms["qq"])
team = bridge.linked_chat(owner, group)     # a QQ group, linked with the owner's code
bridge.person(member, team).say("@dev hello", at=True)
"""

from tests.harness.waiting import eventually

QUICK = {"GONGGONG_QQ_PAUSE_SECONDS": "0"}


class QQBridge:
    def __init__(self, server, fake, **settings):
        self.server, self.bot, self._linked = server, fake.bot(), {}
        self.bot.limits.lift_rates()
        self.bot.limits.click_seconds = 60  # a loaded machine is no fault of the product's
        credentials = {"app_id": self.bot.id, "app_secret": self.bot.secret}
        self.id = server.admin.post("/connections", platform="qq", **credentials, **settings)["id"]
        self.route = f"/connections/{self.id}"
        self.reach("online")

    def connection(self):
        return self.server.admin.get(self.route)

    def reach(self, state, reason=None):
        def reached():
            found = self.connection()
            return found["state"] == state and reason in (None, found["reason"]) and found

        return eventually(reached)

    def unbind(self):
        self.server.admin.delete(self.route)

    def person(self, user, chat, group=None):
        """The user in that chat, linked to their account. With a group, the code links the chat too."""
        if (user.id, chat.id) not in self._linked:
            person = self._linked[user.id, chat.id] = chat.person(f"QQ {user.username}")
            code = user.post("/link-codes", group=group)["code"]
            chat.wait_for("Linked", after=person.say(f"/link {code}", at=True))
        return self._linked[user.id, chat.id]

    def linked_chat(self, user, group, kind="group", **switches):
        chat = getattr(self.bot, kind)(**switches)
        self.person(user, chat, group)
        return chat
