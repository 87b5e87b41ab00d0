"""An app: its credentials, scopes and connections, and what can go wrong for it."""

import asyncio
import math
import time
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import urlsplit

from tests.harness.feishu import webhooks
from tests.harness.feishu.errors import Refused
from tests.harness.feishu.events import Event
from tests.harness.feishu.faults import Fault
from tests.harness.feishu.ids import Member, new_id
from tests.harness.feishu.server import KINDS

GROUP_MESSAGES = "im:message.group_msg"
SCOPES = frozenset(
    {
        "im:message.p2p_msg:readonly",
        "im:message.group_at_msg:readonly",
        GROUP_MESSAGES,
        "im:message:send_as_bot",
        "im:message:readonly",
        "im:message:update",
        "im:resource",
        "im:chat:read",
        "im:chat.members:read",
        "cardkit:card:write",
        "im:message.reactions:read",
        "im:message.reactions:write_only",
    }
)


class App(Member):
    def __init__(self, feishu, name, scopes, subscriptions):
        super().__init__(feishu, name)
        self.id, self.secret = new_id("cli_", 8), new_id("")
        self.verification_token, self.encrypt_key, self.webhook = new_id(""), new_id(""), None
        self.scopes, self.subscriptions, self.limits = set(scopes), set(subscriptions), replace(feishu.limits)
        self.bot_enabled, self.losing_events, self.handshake_status = True, False, None
        self.acquaintances, self.tokens, self.uploads, self.sent_by_uuid = {}, {}, {}, {}
        self.calls, self.events, self.faults, self.violations, self.sockets = [], [], [], [], []
        self.connections_made = self.pings = self.metered_calls = 0
        self.connected = asyncio.Event()
        self.open_id(self)

    @property
    def reachable(self):
        return bool(self.webhook or self.sockets)

    @property
    def refusals(self):
        """The calls that broke a rule of the platform."""
        return [call for call in self.calls if call.code and not call.injected]

    def calls_of(self, kind):
        return [call for call in self.calls if call.kind == kind]

    def violate(self, what):
        with self.feishu.changing():
            self.violations.append(what)

    def raise_event(self, kind, body):
        if kind not in self.subscriptions:
            return None
        self.events.append(event := Event(self, kind, body))
        if self.losing_events or not self.reachable:
            event.problem = "missed"
        else:
            self.feishu.start(event.deliver())
        return event

    def wait_online(self, connections_made=1):
        self.feishu.wait(
            lambda: self.connections_made >= connections_made and any(not each.silent for each in self.sockets),
            about=self.calls,
        )

    def use_webhook(self, url):
        """As the console does, it keeps the address only if the challenge is answered, and says whether it was."""
        assert urlsplit(url).hostname in ("127.0.0.1", "localhost"), "the fake calls loopback only"
        challenge = {"type": "url_verification", "token": self.verification_token, "challenge": new_id("")}
        status, answer = self.feishu.start(webhooks.post(self, url, challenge)).result()
        if passed := status == 200 and isinstance(answer, dict) and answer.get("challenge") == challenge["challenge"]:
            self.webhook = url
        return passed

    def go_silent(self):
        for socket in list(self.sockets):
            socket.silent = True

    def drop_sockets(self):
        async def drop():
            for socket in list(self.sockets):
                socket.drop()

        self.feishu.start(drop()).result()

    @contextmanager
    def missing_events(self):
        self.losing_events = True
        try:
            yield
        finally:
            self.losing_events = False

    @contextmanager
    def gap(self):
        """No connection lasts or is made in here, and its events are lost."""
        with self.missing_events(), self.fail("endpoint", 1, times=math.inf):
            self.drop_sockets()
            yield

    def age_tokens(self, seconds):
        with self.feishu.changing():
            self.tokens = {token: expiry - seconds for token, expiry in self.tokens.items()}

    def expire_tokens(self):
        with self.feishu.changing():
            self.tokens = dict.fromkeys(self.tokens, time.time())

    def reset_secret(self):
        self.secret = new_id("")
        self.expire_tokens()

    def lay(self, action, kind, times, chat, **details):
        kinds = None if kind is None else set(kind.split())
        assert (kinds or set()) <= KINDS, f"the kinds of call are {sorted(KINDS)}"
        self.faults.append(fault := Fault(self, action, kinds, times, chat, **details))
        return fault

    def fail(self, kind, code=None, *, times=1, chat=None, status=None, reset=1):
        refusal = Refused(code or -1, status=status or (None if code else 502), reset=reset)
        return self.lay("fail", kind, times, chat, refusal=refusal)

    def hang(self, kind, *, times=1, chat=None):
        return self.lay("hang", kind, times, chat)

    def lose_answer(self, kind="send", *, times=1, chat=None):
        return self.lay("lose", kind, times, chat)

    def reject_cards(self, *, times=1, chat=None):
        refusal = Refused(230099, "ext=ErrCode: 11310; ErrMsg: card table number over limit")
        return self.lay("fail", None, times, chat, refusal=refusal, only_cards=True)
