"""A bot: its credentials, its chats, how events reach it, and the faults in its way."""

import copy
import math
import secrets

from tests.harness.faults import Fault
from tests.harness.qq import webhooks
from tests.harness.qq.calls import Refused, openid
from tests.harness.qq.chats import Chat
from tests.harness.qq.gateway import Gateway
from tests.harness.qq.server import KINDS


class Bot:
    def __init__(self, qq, name):
        self.qq, self.name, self.limits = qq, name, copy.copy(qq.limits)
        self.id, self.secret = str(10**9 + secrets.randbelow(10**9)), f"sample-{secrets.token_hex(8)}"
        self.openid, self.gateway, self.webhook = openid(), Gateway(self), None
        self.share_url = f"https://qun.qq.com/qunpro/robot/qunshare?robot_uin=1&robot_appid={self.id}&biz_type=0"
        self.tokens, self.chats, self.clicks, self.uploads, self.files = {}, {}, {}, {}, {}
        self.calls, self.faults, self.violations = [], [], []

    def group(self, *, receive_all=False, proactive=True):
        return Chat(self, "group", receive_all, proactive)

    def direct(self, *, proactive=True):
        return Chat(self, "direct", True, proactive)

    def frame(self, name, data):
        return {"op": 0, "t": name, "id": f"{name}:{secrets.token_hex(8)}", "d": data}

    def emit(self, name, data):
        self.redeliver(self.frame(name, data))

    def redeliver(self, frame):
        if self.webhook:
            assert self.post(frame) == (200, {"op": 12})
        else:
            self.gateway.dispatch(frame)

    def use_webhook(self, url):
        self.webhook = url
        webhooks.check_address(self)

    def post(self, frame, **how):
        return webhooks.post(self, frame, **how)

    def scan(self, qr_url, chat):
        self.qq.bind_tasks[qr_url].confirm(self, chat.id)

    @property
    def refusals(self):
        return [call for call in self.calls if call.code and not call.injected]

    def calls_of(self, kind):
        return [call for call in self.calls if call.kind == kind]

    def expire_tokens(self):
        self.tokens.clear()

    def fail(self, kind, code=None, times=1, status=None):
        return self._fault("fail", kind, times, Refused(code, "injected", status or (400 if code else 502)))

    def hang(self, kind, times=math.inf):
        return self._fault("hang", kind, times)

    def lose_answer(self, kind="send", times=1):
        return self._fault("lose", kind, times)

    def _fault(self, action, kind, times, refusal=None):
        assert set(kind.split()) <= KINDS, kind
        self.faults.append(fault := Fault(self.qq, action, set(kind.split()), times, refusal))
        return fault
