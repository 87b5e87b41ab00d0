"""An app on the fake Feishu or Lark, connected to a server.

bridge = FeishuBridge(server, platforms["feishu"])
team = bridge.linked_chat(owner, group)     # an IM group, linked with the owner's code
bridge.person(member, team).say(team, "@dev hello")
"""

import re

from tests.harness.waiting import eventually


class FeishuBridge:
    def __init__(self, server, fake, platform="feishu", **settings):
        self.server, self.fake, self.app, self._people = server, fake, fake.app(), {}
        self.app.limits.lift_rates()
        self.app.limits.ack_seconds = 60  # a loaded machine must not turn into redeliveries
        credentials = {"app_id": self.app.id, "app_secret": self.app.secret}
        self.id = server.admin.post("/connections", platform=platform, **credentials, **settings)["id"]
        self.route = f"/connections/{self.id}"
        self.reach("online")

    def connection(self):
        return self.server.admin.get(self.route)

    def reach(self, state):
        return eventually(lambda: (found := self.connection())["state"] == state and found)

    def unbind(self):
        self.server.admin.delete(self.route)

    def link(self, user, chat, group=None, *, expect="Linked"):
        """The user's person on the platform sends a code in the chat. Gives the answer."""
        code = user.post("/link-codes", group=group)["code"]
        return chat.wait_for(expect, after=self.twin(user).say(chat, f"/link {code}"))

    def twin(self, user):
        """The person on the platform who stands for this user, linked or not."""
        if user.id not in self._people:
            self._people[user.id] = self.fake.person(f"IM {user.username}")
        return self._people[user.id]

    def person(self, user, *chats):
        """Linked to their account, and in these chats."""
        if user.id not in self._people:
            self.link(user, self.direct(user))
        for chat in chats:
            if self.twin(user) not in chat.members:
                chat.add(self.twin(user))
        return self.twin(user)

    def direct(self, user):
        return self.fake.direct(self.twin(user), self.app)

    def pairing_code(self, person):
        """An unknown person says hello. Gives their direct chat, and the code that they are told."""
        direct = self.fake.direct(person, self.app)
        answer = direct.wait_for("pairing code", after=person.say(direct, "hi"))
        return direct, re.search(r"code is (\w+)", answer.text)[1]

    def linked_chat(self, admin, group, name="Sample chat"):
        chat = self.fake.group(self.twin(admin), self.app, name=name)
        self.link(admin, chat, group)
        return chat
