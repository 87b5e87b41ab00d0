"""What a test lays in the way of a fake platform's calls."""

import asyncio
from dataclasses import dataclass, field


@dataclass
class Fault:
    fake: object
    action: str
    kinds: set | None
    times: float
    refusal: Exception | None = None
    hits: int = 0
    released: asyncio.Event = field(default_factory=asyncio.Event)

    def catches(self, call):
        return self.hits < self.times and (self.kinds is None or call.kind in self.kinds)

    def wait_hit(self, times=1):
        self.fake.wait(lambda: self.hits >= times, about=self)

    def clear(self):
        """It catches no more calls, and those that hang go on."""
        self.times = 0
        self.fake.loop.call_soon_threadsafe(self.released.set)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.clear()
