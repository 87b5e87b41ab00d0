"""The fake itself, and everything that exists on it."""

from tests.harness.loopback import FakePlatform
from tests.harness.qq.bots import Bot
from tests.harness.qq.limits import Limits
from tests.harness.qq.server import application


class QQ(FakePlatform):
    def __init__(self):
        super().__init__("qq")
        self.limits, self.calls = Limits(), []
        self.bots, self.token_owners, self.bind_tasks, self.transfers = {}, {}, {}, {}

    def application(self):
        return application(self)

    def bot(self, name="Sample bot"):
        bot = Bot(self, name)
        self.bots[bot.id] = bot
        return bot

    def expire(self, qr_url):
        self.bind_tasks[qr_url].result = {"status": 3}
