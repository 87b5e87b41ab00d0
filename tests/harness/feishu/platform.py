"""The fake itself, and everything that exists on it."""

from tests.harness.feishu.apps import SCOPES, App
from tests.harness.feishu.chats import Chat
from tests.harness.feishu.events import EVENT_TYPES
from tests.harness.feishu.limits import Limits, Rates
from tests.harness.feishu.people import Person
from tests.harness.feishu.server import application
from tests.harness.loopback import FakePlatform


class Feishu(FakePlatform):
    def __init__(self, brand="feishu"):
        assert brand in ("feishu", "lark")
        super().__init__(brand)
        self.limits, self.rates = Limits(), Rates()
        self.apps, self.people, self.chats, self.directs = {}, {}, {}, {}
        self.messages, self.threads, self.cards, self.token_owners, self.tickets = {}, {}, {}, {}, {}

    def application(self):
        return application(self)

    def app(self, name="Sample App", *, scopes=SCOPES, without=(), subscriptions=EVENT_TYPES):
        app = App(self, name, set(scopes) - set(without), subscriptions)
        self.apps[app.id] = app
        return app

    def person(self, name="Sample Person"):
        person = Person(self, name)
        self.people[person.union_id] = person
        return person

    def group(self, *members, name="Sample Group"):
        return Chat(self, "group", name, members)

    def direct(self, person, app):
        with self.changing():
            if (person, app) not in self.directs:
                self.directs[person, app] = Chat(self, "p2p", "", (person, app))
            return self.directs[person, app]
