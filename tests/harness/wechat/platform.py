"""The fake itself, and everything that exists on it."""

from itertools import count

from tests.harness.loopback import FakePlatform
from tests.harness.wechat.limits import Limits
from tests.harness.wechat.phones import Phone
from tests.harness.wechat.server import application


class WeChat(FakePlatform):
    def __init__(self):
        super().__init__("wechat")
        self.limits, self.calls = Limits(), []
        self.token_owners, self.codes, self.blobs, self.uploads = {}, {}, {}, {}
        self.ids = count(2**64 - 10**9 + 1)  # past a signed column, and neighbours are one float

    def application(self):
        return application(self)

    def phone(self, name="Sample Person"):
        return Phone(self, name)

    def expire(self, qr_url):
        self.codes[qr_url].move_to("expired")
