"""A chat: who is in it, what it shows, and which apps hear of what happens there."""

from tests.harness.feishu.apps import GROUP_MESSAGES, App
from tests.harness.feishu.events import ADDED, RECEIVED, REMOVED
from tests.harness.feishu.ids import ALL, TENANT, new_id
from tests.harness.feishu.messages import Message
from tests.harness.feishu.wire import as_event


class Chat:
    def __init__(self, feishu, kind, name, members):
        self.feishu, self.type, self.name, self.members = feishu, kind, name, list(members)
        self.id, self.log = new_id("oc_"), []
        self.dissolved = self.muted = self.screens_addresses = False
        self.allows_threads = True
        feishu.chats[self.id] = self

    def __repr__(self):
        return f"<Chat {self.name or self.members}>"

    @property
    def apps(self):
        return [member for member in self.members if isinstance(member, App)]

    @property
    def people(self):
        return [member for member in self.members if not isinstance(member, App)]

    @property
    def messages(self):
        return [message for message in self.log if not message.recalled]

    def sent_by(self, member):
        return [message for message in self.messages if message.sender is member]

    def wait_for(self, text="", *, button=None, after=None, where=None, timeout=60):
        """The first message from an app that shows all that is asked for."""

        def fits(message):
            return (
                isinstance(message.sender, App)
                and not message.recalled
                and text in message.text
                and (button is None or button in message.buttons)
                and (where is None or where(message))
            )

        start = self.log.index(after) + 1 if after else 0
        return self.feishu.wait(lambda: next(filter(fits, self.log[start:]), None), timeout, about=self.log)

    def add(self, member, by=None):
        with self.feishu.changing():
            self.members.append(member)
            return self.tell_of_membership(member, ADDED, by)

    def remove(self, member, by=None):
        with self.feishu.changing():
            self.members.remove(member)
            return self.tell_of_membership(member, REMOVED, by)

    def tell_of_membership(self, member, kind, by):
        if not isinstance(member, App):
            return None
        operator = {"operator_id": (by or self.people[0]).ids(member), "operator_tenant_key": TENANT}
        return member.raise_event(kind, {"chat_id": self.id, "external": False, "name": self.name} | operator)

    def append(self, sender, kind, content, **details):
        with self.feishu.changing():
            assert sender in self.members, f"{sender} is not in {self}"
            message = Message(self, sender, kind, content, **details)
            self.log.append(message)
            self.feishu.messages[message.id] = message
            for app in self.apps:
                if self.shows(message, app) and (event := app.raise_event(RECEIVED, as_event(message, app))):
                    message.events[app] = event
            return message

    def shows(self, message, app):
        if message.sender is app or not app.bot_enabled:
            return False
        if self.type == "p2p":
            return "im:message.p2p_msg:readonly" in app.scopes
        everything, addressed = (
            {"im:message.group_msg.include_bot:read"},
            {"im:message.group_at_msg.include_bot:readonly"},
        )
        if not isinstance(message.sender, App):
            everything.add(GROUP_MESSAGES)
            addressed.add("im:message.group_at_msg:readonly")
        return bool(app.scopes & everything or (app.scopes & addressed and {app, ALL} & set(message.mentions)))
