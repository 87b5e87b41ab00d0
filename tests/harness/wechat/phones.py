"""A person's phone: their binding, their one chat, and all that a test does there."""

import asyncio
import copy
import hashlib
import math
import secrets
import time

from tests.harness.faults import Fault
from tests.harness.wechat import cdn
from tests.harness.wechat.calls import OVERTAKEN, Refused
from tests.harness.wechat.messages import FILE, IMAGE, TEXT, VIDEO, VOICE, Message, reference
from tests.harness.wechat.server import KINDS


class Phone:
    def __init__(self, wechat, name):
        self.wechat, self.name, self.limits = wechat, name, copy.copy(wechat.limits)
        self.user_id = f"{secrets.token_hex(8)}@im.wechat"
        self.messages, self.calls, self.faults, self.violations = [], [], [], []
        self.token = self.bot_id = None
        self.typing, self.typing_ticket = False, secrets.token_urlsafe()
        self.news = asyncio.Event()

    def __repr__(self):
        return f"<{self.name}'s phone: {[message.text[:200] for message in self.messages[-12:]]} {self.refusals}>"

    def bind(self):
        with self.wechat.changing():
            self.token, self.bot_id = f"sample-{secrets.token_hex(16)}", f"{secrets.token_hex(6)}@im.bot"
            self.wechat.token_owners[self.token] = self
            self.updates, self.read, self.context_token, self.spoke_at, self.sends = [], 0, None, -math.inf, 0
        self.wake()
        return {"bot_token": self.token, "bot_id": self.bot_id, "user_id": self.user_id}

    def scan(self, qr_url, **how):
        self.wechat.codes[qr_url].scan(self, **how)

    def wake(self):
        self.wechat.loop.call_soon_threadsafe(self.news.set)

    def push(self, update):
        with self.wechat.changing():
            self.updates.append(update)
        self.wake()

    def send(self, *items, quote=None, embed=False, part="", relative=False, **fields):
        if quote:
            items = (items[0] | {"ref_msg": reference(quote, embed, part, relative)}, *items[1:])
        with self.wechat.changing():
            self.context_token, self.spoke_at, self.sends = f"ctx-{secrets.token_urlsafe()}", time.monotonic(), 0
            wire = {
                "seq": len(self.updates) + 1,
                "message_id": (number := next(self.wechat.ids)),
                "from_user_id": self.user_id,
                "to_user_id": self.bot_id,
                "create_time_ms": time.time_ns() // 10**6,
                "message_type": 1,
                "message_state": 2,
                "context_token": self.context_token,
                "item_list": list(items),
            } | fields
            text = "".join(str(item["text_item"].get("text")) for item in items if "text_item" in item)
            self.messages.append(message := Message(number, text, False, wire))
            self.push(wire)
        return message

    def text_item(self, text):
        return {"type": TEXT, "text_item": {"text": text}}

    def file_item(self, name, data, key="hex", url=None):
        described = {"file_name": name, "md5": hashlib.md5(data).hexdigest(), "len": str(len(data))}
        return {"type": FILE, "file_item": cdn.put(self, data, key, url) | described}

    def image_item(self, data, key="field", url=None):
        return {"type": IMAGE, "image_item": cdn.put(self, data, key, url) | {"mid_size": cdn.padded(len(data))}}

    def say(self, text, **more):
        return self.send(self.text_item(text), **more)

    def send_file(self, name, data, key="hex", url=None, **more):
        return self.send(self.file_item(name, data, key, url), **more)

    def send_image(self, data, key="field", url=None, **more):
        return self.send(self.image_item(data, key, url), **more)

    def send_video(self, data, key="hex", url=None, **more):
        described = {"video_size": cdn.padded(len(data)), "play_length": 3}
        return self.send({"type": VIDEO, "video_item": cdn.put(self, data, key, url) | described}, **more)

    def send_voice(self, data, transcript="", key="hex", url=None, **more):
        described = {"encode_type": 6, "sample_rate": 24000, "playtime": 2000} | (
            {"text": transcript} if transcript else {}
        )
        return self.send({"type": VOICE, "voice_item": cdn.put(self, data, key, url) | described}, **more)

    @property
    def received(self):
        return [message for message in self.messages if message.from_bot]

    @property
    def sends_left(self):
        return self.limits.sends_per_message - self.sends

    @property
    def refusals(self):
        return [call for call in self.calls if call.code and not call.injected and call.reason != OVERTAKEN]

    def calls_of(self, kind):
        return [call for call in self.calls if call.kind == kind]

    def wait_for(self, text="", *, after=None, where=lambda message: True):
        def found():
            later = self.messages[self.messages.index(after) + 1 :] if after else self.messages
            return next((each for each in later if each.from_bot and text in each.text and where(each)), None)

        return self.wechat.wait(found, about=(text, self))

    def wait_polling(self):
        self.wechat.wait(lambda: any(call.is_open for call in self.calls_of("poll")), about=self)

    def wait_read(self):
        self.wechat.wait(lambda: self.read == len(self.updates), about=self)

    def age(self, seconds):
        self.spoke_at -= seconds

    def expire_token(self):
        self.token = None
        self.wake()

    def redeliver(self, message):
        self.push(message.wire)

    def fail(self, kind, code=None, times=1, status=None, errmsg=""):
        refusal = Refused(code, "injected", status=status or (200 if code else 502), errmsg=errmsg)
        return self._fault("fail", kind, times, refusal)

    def hang(self, kind, times=math.inf):
        return self._fault("hang", kind, times)

    def lose_answer(self, kind="send", times=1):
        return self._fault("lose", kind, times)

    def _fault(self, action, kind, times, refusal=None):
        kinds = kind and set(kind.split())
        assert not kinds or kinds <= KINDS, kinds
        self.faults.append(fault := Fault(self.wechat, action, kinds, times, refusal))
        return fault
