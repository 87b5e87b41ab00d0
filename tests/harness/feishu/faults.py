"""Calls as they are logged, and the faults that a test lays in their way."""

import asyncio
import time
from dataclasses import dataclass, field

from tests.harness.feishu.errors import Refused


@dataclass
class Call:
    kind: str
    path: dict
    query: dict
    body: dict
    size: int = 0
    app: object = None
    chat: object = None
    code: int | None = None  # None until it is answered
    reason: str = ""
    injected: bool = False
    at: float = field(default_factory=time.monotonic)

    @property
    def carries_card(self):
        return self.body.get("msg_type") == "interactive" or self.kind in ("patch", "card.create", "card.replace")


@dataclass
class Fault:
    app: object
    action: str
    kinds: set | None
    times: float
    chat: object = None
    refusal: Refused | None = None
    only_cards: bool = False
    hits: int = 0
    released: asyncio.Event = field(default_factory=asyncio.Event)

    def catches(self, call):
        return (
            self.hits < self.times
            and (self.kinds is None or call.kind in self.kinds)
            and self.chat in (None, call.chat)
            and (call.carries_card or not self.only_cards)
        )

    def wait_hit(self, times=1):
        self.app.feishu.wait(lambda: self.hits >= times, about=self)

    def clear(self):
        """It catches no more calls, and those that hang go on."""
        self.times = 0
        self.app.feishu.loop.call_soon_threadsafe(self.released.set)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.clear()
